"""The parts from which an answer is composed when no cause fits: what failed, where, and with which error."""

from typing import Literal

from knowledge.catalogue.cause import ManualLink, Record, Text

Family = Literal["file", "network", "process"]


class Operation(Record, frozen=True, kw_only=True):
    match: Text
    doing: Text
    families: tuple[Family, ...]
    side: str = ""
    hold_codes: tuple[int, ...] = ()
    link: ManualLink


class SystemFailure(Record, frozen=True, kw_only=True):
    name: Text
    family: Family
    words: tuple[Text, ...]
    linux: int = 0
    windows: int = 0
    summary: Text
    meaning: Text
    steps: tuple[Text, ...]


class Composition(Record, frozen=True, kw_only=True):
    title: Text
    explanation: Text
    question: Text
    sides: dict[str, str]
    operations: tuple[Operation, ...]
    failures: tuple[SystemFailure, ...]
