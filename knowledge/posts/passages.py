"""A post's lines as the one text that signatures run over."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from knowledge.matching import Match, find_matches
from knowledge.posts.line import Line


class Passages:
    """Only a new record starts a new line here, so a match does not depend on how well wrapping was undone."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = [line for line in lines if line.kind != "boilerplate"]
        pieces = [
            (("\n" if line.starts_record or line.part != before.part else " ") + line.text).encode(errors="replace")
            for before, line in zip(self.lines[:1] + self.lines, self.lines, strict=False)
        ]
        self.text = b"".join(pieces) + b" "
        self._ends = list(accumulate(map(len, pieces)))
        self._first_matches: dict[str, Match | None] = {}

    def first_match(self, pattern: str) -> Match | None:
        if pattern not in self._first_matches:
            self._first_matches[pattern] = next(find_matches(pattern, self.text), None)
        return self._first_matches[pattern]

    def lines_of(self, match: Match) -> tuple[Line, ...]:
        start, end = match.span()
        first = min(bisect_right(self._ends, start), len(self.lines) - 1)
        return tuple(self.lines[first : max(first, bisect_right(self._ends, end - 2)) + 1])
