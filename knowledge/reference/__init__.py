"""HTCondor's knobs, submit and DAG commands, codes, and the links into its manual."""

import json
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote, unquote

from knowledge.reference.templates import BLANK, template_pattern

MANUAL_URL = "https://htcondor.readthedocs.io/en/latest/"
DATA = Path(__file__).parent / "data"

SettingKind = Literal["knob", "submit", "dag"]
CodeFamily = Literal["hold", "vacate", "shadow-exit", "event"]


@dataclass(frozen=True, slots=True)
class Setting:
    name: str
    kind: SettingKind
    type: str
    """bool, int, float, path, string or expression. Empty where HTCondor declares none."""
    default: str
    """In the newest version that has it. Empty where there is none, or none is declared."""
    url: str
    section: str
    """A knob's page in the manual, such as "startd". For a command, its kind."""
    until: str = ""
    """The last series that had it, if it is retired."""


@dataclass(frozen=True, slots=True)
class Code:
    family: CodeFamily
    number: int
    name: str
    since: str
    """The first series with this meaning. Empty if it is as old as 6.6."""
    until: str
    """The last series with this meaning. Empty if it still holds."""
    url: str


class Reference:
    """Each data file is read when it is first needed."""

    def __init__(self, folder: Path = DATA) -> None:
        self._folder = folder

    def setting(self, name: str, kind: SettingKind | None = None) -> Setting | None:
        """Look a name up in any case. Where it is of several kinds, LOG is the knob and log the submit command."""
        order: tuple[SettingKind, ...] = ("knob", "dag", "submit") if name.isupper() else ("submit", "knob", "dag")
        kinds = (kind,) if kind else order
        for each in kinds:
            if row := self._rows[each].get(name.lower()):
                return _setting(row[0], each, row)
        for each in kinds:
            if found := self._derived_setting(name, each):
                return found
        return None

    def names(self, kind: SettingKind | None = None) -> list[str]:
        """Every name that can be typed as it stands, so no templates."""
        tables = [self._rows[kind]] if kind else self._rows.values()
        return [row[0] for table in tables for row in table.values() if not _is_template(row[0])]

    @cached_property
    def codes(self) -> tuple[Code, ...]:
        return tuple(
            Code(family, number, name, since, until, MANUAL_URL + link)
            for family, number, name, since, until, link in self._read("codes")
        )

    def has_link(self, link: str) -> bool:
        """Whether the manual has this page and anchor. The address may be relative or start with MANUAL_URL."""
        page, _, anchor = link.removeprefix(MANUAL_URL).partition("#")
        anchors = self._anchors.get(page)
        return anchors is not None and (not anchor or unquote(anchor) in anchors)

    def _derived_setting(self, name: str, kind: SettingKind) -> Setting | None:
        prefix, _, bare = name.rpartition(".")
        if prefix:
            row = self._rows["knob"].get(bare.lower()) if kind == "knob" else None
            if row:
                return _setting(name.upper(), kind, row)
        wanted = (bare if kind == "knob" else name).lower()
        for words, row in self._templates[kind]:
            if words in wanted and re.fullmatch(template_pattern(row[0]), wanted, re.IGNORECASE):
                return _setting(name.upper() if kind == "knob" else name.lower(), kind, row)
        return None

    @cached_property
    def _templates(self) -> dict[SettingKind, list[tuple[str, list[str]]]]:
        """Each with its longest fixed piece, which spares compiling those that cannot fit."""
        return {
            kind: [
                (max(BLANK.split(row[0])[::2], key=len).lower(), row)
                for row in sorted((row for row in table.values() if _is_template(row[0])), key=_most_specific_first)
            ]
            for kind, table in self._rows.items()
        }

    @cached_property
    def _rows(self) -> dict[SettingKind, dict[str, list[str]]]:
        kinds: tuple[SettingKind, ...] = ("knob", "submit", "dag")
        return {kind: {row[0].lower(): row for row in self._read(kind)} for kind in kinds}

    @cached_property
    def _anchors(self) -> dict[str, list[str]]:
        return dict(self._read("manual"))

    def _read(self, name: str) -> Any:
        return json.loads((self._folder / f"{name}.json").read_bytes())


@cache
def load_reference() -> Reference:
    return Reference()


def _is_template(name: str) -> bool:
    return "<" in name or "*" in name


def _most_specific_first(row: list[str]) -> int:
    return -len(re.sub("<[^>]*>", "", row[0]))


def _setting(name: str, kind: SettingKind, row: list[str]) -> Setting:
    _, type_, default, link, section, until = row
    return Setting(name, kind, type_, default, MANUAL_URL + quote(link, safe="/#:*"), section, until)
