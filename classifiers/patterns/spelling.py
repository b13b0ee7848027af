"""The real knob or submit command that a name narrowly misses."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from knowledge.reference import SettingKind, load_reference

_END = 3
# From this many letters, a name with two slips is still plainly the same name. Knobs are more alike.
_LONG = {"submit": 13, "knob": 16}
_SHORTEST = 4


@lru_cache(maxsize=4096)
def near_miss(name: str, kind: SettingKind) -> str:
    """Empty if the name is real, or is like none."""
    real, by_end = _index(kind)
    if name.lower() in real or re.sub(r"\d", "", name.lower()) in real:
        return ""
    letters = _letters(name)
    if len(letters) < _SHORTEST:
        return ""
    candidates = {**by_end.get(letters[:_END] + "-", {}), **by_end.get("-" + letters[-_END:], {})}
    for slips in range(3 if len(letters) >= _LONG[kind] else 2):
        for other, meant in candidates.items():
            if _within(letters, other, slips) and not _is_variant(letters, other):
                return meant
    return ""


@cache
def _index(kind: SettingKind) -> tuple[frozenset[str], dict[str, dict[str, str]]]:
    """A slip or two seldom spoil both ends of a name, so names are filed under each."""
    reference = load_reference()
    by_end: dict[str, dict[str, str]] = defaultdict(dict)
    settings = filter(None, (reference.setting(name, kind) for name in reference.names(kind)))
    # Documented names are suggested before their aliases.
    for setting in sorted(settings, key=lambda each: not each.url.endswith("#" + each.name)):
        if not setting.until and (setting.name.islower() or kind == "knob"):
            letters = _letters(setting.name)
            by_end[letters[:_END] + "-"].setdefault(letters, setting.name)
            by_end["-" + letters[-_END:]].setdefault(letters, setting.name)
    return frozenset(name.lower() for name in reference.names(kind)), by_end


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _is_variant(letters: str, real: str) -> bool:
    """People name their own macros `output2` and `logs`, and pools have resources such as TPUs."""
    numbered = re.sub(r"\d", "", letters) == re.sub(r"\d", "", real) and letters != real
    short = len(real) < 7 and (real in letters or letters[0] != real[0] or len(real) < 5)
    return numbered or short or (letters != real and bool(re.fullmatch("request[^cg]pus?", letters)))


def _within(one: str, other: str, slips: int) -> bool:
    """A slip is a letter added, dropped, changed, or swapped with the next."""
    if abs(len(one) - len(other)) > slips:
        return False
    if one == other or not slips:
        return one == other
    same = next(
        (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )
    one, other = one[same:], other[same:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(*rest, slips - 1) for rest in rests)
