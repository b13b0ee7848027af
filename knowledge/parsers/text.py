"""Lines joined into one string, since one search over it is far quicker than one a line."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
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

    def end_of(self, index: int) -> int:
        return self._starts[index + 1]

    def lines_with(self, words: str) -> Iterator[Line]:
        offset = self.joined.find(words)
        while offset >= 0:
            index = self.index_at(offset)
            yield self[index]
            offset = self.joined.find(words, self.end_of(index))
