"""Lays a post out for reading: its words in full, and its logs folded down to the lines that matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from classifiers.diagnosis import Diagnosis
from knowledge.posts.line import Line
from knowledge.posts.post import Excerpt, Post

Highlight = Literal["", "evidence", "unexplained", "harmless"]
Kind = Literal["prose", "log", "quoted"]

CONTEXT_LINES = 2
_SHORTEST_FOLD = 4
_LONGEST_PROSE = 60
_MAX_WRAPPED_LINES = 12
_MAX_LINE_CHARACTERS = 4000
# What is past these is not put on the page at all, but left to the part's plain text.
_MAX_FOLDED_LINES = 1500
_MAX_RUNS = 200


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    text: str
    kind: Kind
    highlight: Highlight


@dataclass(frozen=True, slots=True)
class Fold:
    size: int
    rows: Sequence[Row]
    """Empty if there are too many for the page."""


@dataclass(frozen=True, slots=True)
class Run:
    """Neighbouring lines of one kind."""

    kind: Kind
    items: Sequence[Row | Fold]


@dataclass(frozen=True, slots=True)
class FoldedPart:
    name: str
    index: int | None
    """Its place in the diagnosed post, by which evidence links to it. None if it was not diagnosed."""
    runs: Sequence[Run]


def fold_post(
    post: Post, lines: Sequence[Line], diagnosis: Diagnosis | None = None, first_part: int | None = None
) -> list[FoldedPart]:
    """`lines` are the post's repaired lines. `first_part` is where its parts start among those that were diagnosed."""
    folded = []
    for position, part in enumerate(post.parts):
        index = None if first_part is None else first_part + position
        repaired = {line.number: line for line in reversed(lines) if line.part == position}
        cited = _cited(diagnosis, index) if diagnosis else {}
        rows = [row for excerpt in part.excerpts for row in _rows(excerpt, repaired, cited)]
        folded.append(
            FoldedPart(part.name, index, _runs([replace(row, kind="log") for row in rows] if part.name else rows))
        )
    return folded


def _cited(diagnosis: Diagnosis, part: int | None) -> dict[int, tuple[Highlight, str]]:
    answered = diagnosis.verdict == "answer"
    evidence, unexplained = (diagnosis.causes[0].evidence, ()) if answered else ((), diagnosis.unexplained)
    cited: dict[int, tuple[Highlight, str]] = {}
    cited |= {each.line: ("harmless", each.text) for each in diagnosis.harmless if each.part == part}
    cited |= {each.line: ("unexplained", each.text) for each in unexplained if each.part == part}
    cited |= {each.line: ("evidence", each.text) for each in evidence if each.part == part}
    return cited


def _rows(excerpt: Excerpt, repaired: dict[int, Line], cited: dict[int, tuple[Highlight, str]]) -> Iterator[Row]:
    """The lines as they were sent. One that a mailer wrapped off takes after the line that it belongs to."""
    kind: Kind = "log"
    highlight: Highlight = ""
    quotation, cited_at, within_block = "", 0, False
    for number, text in enumerate(excerpt.text.rstrip().split("\n"), excerpt.first_line):
        line = repaired.get(number)
        if number in cited:
            (highlight, quotation), cited_at = cited[number], number
        elif number > cited_at + _MAX_WRAPPED_LINES or (line and line.text not in quotation):
            highlight = ""
        # The body of a job event can read like a sentence, but it is indented under its header.
        if line and not (kind == "log" and within_block and text[:1].isspace()):
            kind = "log" if line.kind == "paste" else "prose" if line.kind == "prose" and not line.quoted else "quoted"
        within_block = bool(text.strip())
        if len(text) > _MAX_LINE_CHARACTERS:
            text = f"{text[:_MAX_LINE_CHARACTERS]} […]"
        yield Row(number, text, kind, highlight if text.strip() else "")


def _runs(rows: Sequence[Row]) -> list[Run]:
    groups = [(kind, list(group)) for kind, group in groupby(rows, lambda row: row.kind)]
    if len(groups) > _MAX_RUNS:
        groups[_MAX_RUNS:] = [("log", [row for _, group in groups[_MAX_RUNS:] for row in group])]
    runs = []
    room = _MAX_FOLDED_LINES
    for kind, group in groups:
        written = [position for position, row in enumerate(group) if row.text.strip()]
        if not written:
            continue
        items: list[Row | Fold] = []
        for shown, stretch in _stretches(kind, group[written[0] : written[-1] + 1]):
            if shown or len(stretch) < _SHORTEST_FOLD:
                items += stretch
            elif len(stretch) <= room:
                items.append(Fold(len(stretch), stretch))
                room -= len(stretch)
            else:
                items.append(Fold(len(stretch), ()))
        runs.append(Run(kind, items))
    return runs


def _stretches(kind: Kind, rows: Sequence[Row]) -> Iterator[tuple[bool, list[Row]]]:
    shown = {
        position + offset
        for position, row in enumerate(rows)
        if row.highlight
        for offset in range(-CONTEXT_LINES, CONTEXT_LINES + 1)
    }
    if kind == "prose":
        shown.update(range(_LONGEST_PROSE))
    elif kind == "log" and not shown:
        shown.update(range(3), range(len(rows) - 3, len(rows)))
    for is_shown, stretch in groupby(enumerate(rows), lambda each: each[0] in shown):
        yield is_shown, [row for _, row in stretch]
