"""Scores diagnoses against cases: NAME.txt is a post, and NAME.toml what is expected of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct

from classifiers.diagnosis import Diagnosis, RankedCause
from knowledge.catalogue.files import read_toml

_CITED_LINES_READ = 5
_KNOBS_READ = 5
_LOST_IN_REPAIR = re.compile(r"[\s\\>]")


class Expectation(Struct, frozen=True):
    kind: Literal["log", "prose", "unclear", "other"]
    cause: str = ""
    says: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    knobs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.needs_answer and not self.says:
            raise ValueError("a `log` or `prose` case needs `says`, or any answer would pass")
        for pattern in self.says:
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"`says`: {error}") from None

    @property
    def needs_answer(self) -> bool:
        return self.kind in ("log", "prose")

    def is_met_by(self, cause: RankedCause) -> bool:
        wording = f"{cause.title}. {cause.explanation}"
        cited = [_comparable(line.text) for line in cause.evidence[:_CITED_LINES_READ]]
        return (
            self.needs_answer
            and all(re.search(pattern, wording, re.IGNORECASE) for pattern in self.says)
            and (not self.evidence or any(_comparable(clue) in line for clue in self.evidence for line in cited))
        )

    def knob_is_named_by(self, cause: RankedCause) -> bool:
        return not {knob.name.lower() for knob in cause.knobs[:_KNOBS_READ]}.isdisjoint(map(str.lower, self.knobs))


@dataclass(frozen=True)
class Outcome:
    expected: Expectation
    diagnosis: Diagnosis

    def answered(self, threshold: float | None = None) -> bool:
        """By the verdict, or as it would be with another threshold."""
        if threshold is None:
            return self.diagnosis.verdict == "answer"
        return any(cause.confidence >= threshold for cause in self.diagnosis.causes[:1])

    def right(self, threshold: float | None = None) -> bool:
        return self.answered(threshold) and self.expected.is_met_by(self.diagnosis.causes[0])


@dataclass(frozen=True)
class Share:
    part: int
    whole: int

    @classmethod
    def of(cls, truths: Sequence[bool]) -> "Share":
        return cls(sum(truths), len(truths))

    @property
    def fraction(self) -> float:
        return self.part / self.whole if self.whole else 0.0

    def __str__(self) -> str:
        return f"{self.part}/{self.whole} ({self.fraction:.0%})" if self.whole else "none"


def read_cases(folder: Path) -> dict[Path, Expectation]:
    return {post: read_toml(post.with_suffix(".toml"), Expectation) for post in sorted(folder.glob("*.txt"))}


def figures(outcomes: Sequence[Outcome], threshold: float | None = None) -> dict[str, Share]:
    due = [each for each in outcomes if each.expected.needs_answer]
    with_knobs = [each for each in due if each.expected.knobs and each.right(threshold)]
    return {
        "right": Share.of([each.right(threshold) for each in due]),
        "log": Share.of([each.right(threshold) for each in due if each.expected.kind == "log"]),
        "prose": Share.of([each.right(threshold) for each in due if each.expected.kind == "prose"]),
        "precision": Share.of([each.right(threshold) for each in outcomes if each.answered(threshold)]),
        "quiet": Share.of([not each.answered(threshold) for each in outcomes if not each.expected.needs_answer]),
        "knob": Share.of([each.expected.knob_is_named_by(each.diagnosis.causes[0]) for each in with_knobs]),
        "coverage": Share.of([each.answered(threshold) for each in due]),
    }


def _comparable(text: str) -> str:
    return _LOST_IN_REPAIR.sub("", text).lower()
