"""Looks up a knob, submit command, cause or code by name, for the command line and for Slack."""

import difflib
import re
from dataclasses import dataclass

from bot.replies.rendering import render
from classifiers.advice import advise, knob_advice
from classifiers.diagnosis import RankedCause
from classifiers.ranking import Candidate, Features
from classifiers.signatures import Suspect
from classifiers.study import Study
from knowledge.catalogue import Catalogue, Cause
from knowledge.catalogue.cause import Knob
from knowledge.reference import Code, load_reference

_NUMBERED_CODE = re.compile(r"(?i)(hold|vacate|shadow|exit|status|event)?[a-z\s:_/=-]{0,30}?(\d{1,5})")
_FAMILIES = {"shadow": "shadow-exit", "exit": "shadow-exit", "status": "shadow-exit"}
_MAX_NAME_LENGTH = 200
_MAX_RELATED = 6


@dataclass(frozen=True)
class Explanation:
    found: bool
    text: str
    """What the name means or, if it was not found, the names that may have been meant."""


def explain(name: str, catalogue: Catalogue) -> Explanation:
    name = " ".join(name.split())[:_MAX_NAME_LENGTH]
    text = _cause(name, catalogue) or _setting(name, catalogue) or _codes(name, catalogue)
    return Explanation(
        bool(text), text or render("explain-unknown.txt", name=name, meant=_close_names(name, catalogue))
    )


def general_advice(cause: Cause) -> RankedCause:
    """A cause as it reads with no post to draw on."""
    return advise(Study([]), Candidate(Suspect(cause), Features(), 1), ())


def _cause(name: str, catalogue: Catalogue) -> str:
    cause = next(
        (cause for cause in catalogue.causes.values() if name.lower() in (cause.id, cause.id.split("/")[1])), None
    )
    if not cause:
        return ""
    return render("explain-cause.txt", cause=general_advice(cause))


def _setting(name: str, catalogue: Catalogue) -> str:
    setting = load_reference().setting(name)
    if not setting or _is_misspelt(name):
        return ""
    uses = sorted(
        (
            (position, cause, knob)
            for cause in catalogue.causes.values()
            for position, knob in enumerate(cause.knobs)
            if knob.name.lower() == setting.name.lower()
        ),
        key=lambda use: (use[0], use[1].kind != "how-to"),
    )
    knob = knob_advice(uses[0][2] if uses else Knob(name=setting.name))
    related = [cause for _, cause, _ in uses[:_MAX_RELATED]]
    return render("explain-setting.txt", setting=setting, knob=knob, related=related)


def _is_misspelt(name: str) -> bool:
    """request_memroy fits the template request_<name>, but nobody has such a resource."""
    requests = [each for each in load_reference().names("submit") if each.startswith("request_")]
    return difflib.get_close_matches(name.lower(), requests, n=1, cutoff=0.9) not in ([], [name.lower()])


def _codes(name: str, catalogue: Catalogue) -> str:
    codes = load_reference().codes
    if numbered := _NUMBERED_CODE.fullmatch(name):
        word = (numbered[1] or "").lower()
        found = [
            code for code in codes if code.number == int(numbered[2]) and _FAMILIES.get(word, word) in ("", code.family)
        ]
    else:
        found = [code for code in codes if code.name.lower() == name.lower().removeprefix("ulog_")]
    return render("explain-codes.txt", codes=[(code, _causes_with(code, catalogue)) for code in found]) if found else ""


def _causes_with(code: Code, catalogue: Catalogue) -> list[Cause]:
    """Those whose examples show the code. A retired meaning has none, since examples do not say their version."""
    shown = {"hold": rf"Code {code.number} Subcode", "shadow-exit": rf"(?i)(?:shadow.*) status {code.number}\b"}
    if code.family not in shown or code.until:
        return []
    causes = catalogue.causes.values()
    return [cause for cause in causes if re.search(shown[code.family], "\n".join(cause.examples))][:_MAX_RELATED]


def _close_names(name: str, catalogue: Catalogue) -> list[str]:
    reference = load_reference()
    names = {
        each.lower(): each for each in (*reference.names(), *catalogue.causes, *(code.name for code in reference.codes))
    }
    wanted = name.lower().replace(" ", "_")
    close = difflib.get_close_matches(wanted, names, n=4, cutoff=0.75) or sorted(
        (each for each in names if wanted in each), key=len
    )
    return [names[each] for each in close[:_MAX_RELATED]]
