"""Lines joined into one string, since one search over it is far quicker than one a line."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from knowledge.posts.line import Line


class Text(list[Line]):
    """The lines themselves, with two joined forms that share their offsets."""

    @classmethod
    def of(cls, lines: Sequence[Line]) -> "Text":
        return lines if isinstance(lines, cls) else cls(lines)

    @cached_property
    def joined(self) -> str:
        """With a newline before and after every line."""
        return "\n" + "\n".join([line.text for line in self]) + "\n"

    @cached_property
    def flat(self) -> str:
        """With spaces for the newlines, so that it is the same however the lines were wrapped or run together."""
        return self.joined.replace("\n", " ")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate([len(line.text) + 1 for line in self], initial=0))

    def index_at(self, offset: int) -> int:
        """The newline before a line counts as part of it."""
        return min(bisect_right(self._starts, offset), len(self)) - 1

    def line_at(self, offset: int) -> Line:
        return self[self.index_at(offset)]

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return dict(zip(map(id, self), range(len(self)), strict=True))

    def index_of(self, line: Line) -> int | None:
        return self._indexes.get(id(line))

    def end_of(self, index: int) -> int:
        return self._starts[index + 1]

    def lines_with(self, *phrases: str) -> list[Line]:
        """The lines that hold any of the phrases, in order."""
        return self.lines_where(self.joined, phrases)

    def lines_where(self, form: str, phrases: Sequence[str]) -> list[Line]:
        """Likewise in another form of the joined text, such as its lower case."""
        indexes = set()
        for phrase in phrases:
            offset = form.find(phrase)
            while offset >= 0:
                indexes.add(index := self.index_at(offset))
                offset = form.find(phrase, self.end_of(index))
        return [self[index] for index in sorted(indexes)]
