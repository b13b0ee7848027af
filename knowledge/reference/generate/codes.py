"""Hold, vacate, shadow exit and event codes, with the series in which each had its meaning."""

import re
from collections.abc import Iterator

from knowledge.reference.generate.checkout import HEAD, Checkout, without_comments

_PAGES = {
    "hold": "codes-other-values/hold-reason-codes.html",
    "vacate": "codes-other-values/vacate-reason-codes.html",
    "shadow-exit": "codes-other-values/condor_shadow-exit-codes.html",
    "event": "codes-other-values/job-event-log-codes.html",
}
_RANGE_MARKERS = {"VacateBase", "EP_FIRST", "EP_LAST"}
_FIRST_VACATE_CODE = 1000
_SHADOW_EXIT_OFFSET = 100


def read_codes(checkout: Checkout) -> list[tuple[str, int, str, str, str, str]]:
    major, minor = list(checkout.series)[-1].split(".")
    # From 9.1 a series is one feature release, and its later tags can hold the next one's changes.
    revisions = {
        series: checkout.first_releases[series] if int(series.split(".")[0]) >= 9 else last_release
        for series, last_release in checkout.series.items()
    }
    revisions[f"{major}.{int(minor) + 1}"] = HEAD
    codes_by_series = {series: _first_names(_codes(checkout, revision)) for series, revision in revisions.items()}
    oldest, *_, newest = revisions
    rows = []
    for code in sorted(set().union(*codes_by_series.values())):
        present = [series for series, codes in codes_by_series.items() if code in codes]
        since = "" if present[0] == oldest else present[0]
        until = "" if present[-1] == newest else present[-1]
        rows.append((*code, since, until, _PAGES[code[0]]))
    return rows


def _first_names(codes: Iterator[tuple[str, int, str]]) -> set[tuple[str, int, str]]:
    """Headers keep old names as aliases after the new one."""
    names: dict[tuple[str, int], str] = {}
    for family, number, name in codes:
        if name not in _RANGE_MARKERS:
            names.setdefault((family, number), name)
    return {(*code, name) for code, name in names.items()}


def _codes(checkout: Checkout, revision: str) -> Iterator[tuple[str, int, str]]:
    holds = without_comments(checkout.text(revision, r"/condor_holdcodes\.h$"))
    # Later enumerations in the file list subcodes.
    holds = re.split(r"(?m)^\s*[)}]", holds)[0]
    for name, number in re.findall(r"(?:CONDOR_HOLD_CODE_|^\s*)([A-Z]\w+)\s*=\s*(\d+)", holds, re.MULTILINE):
        yield "vacate" if int(number) >= _FIRST_VACATE_CODE else "hold", int(number), name
    exits = without_comments(checkout.text(revision, r"^src/(h|condor_includes)/exit\.h$"))
    for name, number, offset in re.findall(r"#define\s+(JOB_\w+|DPRINTF_ERROR)\s+\(?(\d+)( *\+)?", exits):
        yield "shadow-exit", int(number) + (_SHADOW_EXIT_OFFSET if offset else 0), name
    events = without_comments(checkout.text(revision, r"_utils?/condor_event\.h$"))
    for enumeration in re.findall(r"enum ULogEventNumber[^{;]*\{([^}]*)", events):
        for name, number in re.findall(r"ULOG_(\w+)\s*=\s*(\d+)", enumeration):
            yield "event", int(number), name
