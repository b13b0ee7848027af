"""Checks the catalogue's files: their facts against the reference, and their examples against the signatures."""

import re
from collections.abc import Iterator
from pathlib import Path

from classifiers.patterns import FINDING_NAMES
from classifiers.signatures import SignatureIndex, Suspect
from classifiers.study import Study
from knowledge.catalogue import Catalogue, Cause
from knowledge.catalogue.cause import PLACEHOLDER, HarmlessLine, fill
from knowledge.catalogue.loading import read_cause, read_harmless
from knowledge.matching import PatternFilter, compile_pattern
from knowledge.reference import MANUAL_URL, load_reference
from knowledge.threads import OTHER, UNCLEAR, UNKNOWN, Thread, read_threads

MAX_EXPLANATION_WORDS = 100

_ESCAPE_OR_CLASS = re.compile(r"\\[^nAz]|\[(?:\\.|[^\]\\])*\]")
_LINE_ANCHOR = re.compile(r"[$^]|\\[nAz]")
_KNOB_ASSIGNMENT = re.compile(r"(?<![\w$.+<>*-])([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+) = ")
_WEAKER_SECURITY = re.compile(
    r"ALLOW_(?:WRITE|DAEMON|ADMINISTRATOR|CONFIG|ADVERTISE\w*) *= *\*(?![.@/\w])"
    r"|SEC_\w+_AUTHENTICATION *= *(?:NEVER|OPTIONAL)|METHODS *=[\w, ]*CLAIMTOBE|chmod (?:-R )?777|setenforce 0"
)


class Checker:
    """Each method yields one message for each problem, starting with the field."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._index = SignatureIndex(catalogue)
        self._reference = load_reference()

    def file(self, path: Path) -> Iterator[str]:
        """Raises CatalogueError if the file does not have the right fields."""
        if path.parent.name == "harmless":
            for line in read_harmless(path):
                yield from self.harmless(line)
        elif path.parent.name == "threads":
            for thread in read_threads(path):
                yield from self.thread(thread)
        else:
            yield from self.cause(read_cause(path))

    def cause(self, cause: Cause) -> Iterator[str]:
        broken = [
            f"{field}: {problem}" for field, pattern in cause.patterns() for problem in _pattern_problems(pattern)
        ]
        yield from broken
        yield from self._wording(cause)
        yield from self._references(cause)
        if not broken:
            yield from self._signatures(cause)
            yield from self._examples(cause)

    def harmless(self, line: HarmlessLine) -> Iterator[str]:
        yield from (f"{line.match}: {problem}" for problem in _pattern_problems(line.match))
        study = Study.of_text(line.example)
        if not study.passages.first_match(line.match):
            yield f"{line.match}: does not match its example"
        if answer := self.answer(study):
            yield f"{line.match}: its example is answered by {answer.cause.id}"

    def thread(self, thread: Thread) -> Iterator[str]:
        topic = thread.cause.removeprefix(UNCLEAR) if thread.cause.startswith(UNCLEAR) else None
        names_cause = thread.cause not in (OTHER, UNKNOWN) and topic not in self._catalogue.questions
        for cause in (thread.cause, *thread.also) if names_cause else thread.also:
            if cause not in self._catalogue.causes:
                yield f"cause: there is no {cause}"
        if re.search(r"github\.com/.*/(?:issues|pull)/\d*[13579]\b", thread.url):
            yield f"url: {thread.url} has an odd number, and those are reserved for evaluation"

    def answer(self, study: Study) -> Suspect | None:
        """The cause that the signatures alone would give."""
        return next((suspect for suspect in self._index.match(study).suspects[:1] if suspect.firm), None)

    def _wording(self, cause: Cause) -> Iterator[str]:
        if (words := len(fill(cause.explanation, {}).split())) > MAX_EXPLANATION_WORDS:
            yield f"explanation: has {words} words, and may have {MAX_EXPLANATION_WORDS}"
        steps = [step.text for step in cause.all_steps()]
        advice = " ".join([cause.explanation, cause.question, *steps])
        if not any(signature.finding for signature in cause.signatures):
            captured = {name for _, pattern in cause.patterns() for name in re.findall(r"\(\?P<(\w+)>", pattern)}
            for name in {name for name, _ in PLACEHOLDER.findall(advice)} - captured - {"job"}:
                yield f"{{{name}|...}}: no signature captures it"
        for step in steps:
            if (found := _WEAKER_SECURITY.search(step)) and not re.search(r"(?i)\b(not|never|remove|replace)\b", step):
                yield f"steps: `{found[0]}` weakens security"
        for name in set(_KNOB_ASSIGNMENT.findall(advice)):
            # A name that the advice also expands is a macro of its own.
            if not self._reference.setting(name) and f"$({name})" not in advice:
                yield f"steps: sets {name}, which is not in the reference"

    def _references(self, cause: Cause) -> Iterator[str]:
        for knob in cause.knobs:
            if not self._reference.setting(knob.name):
                yield f"knobs: {knob.name} is not in the reference"
        for link in cause.links:
            page = link.url.removeprefix(MANUAL_URL)
            if not page.startswith(("https://", "http://")) and not self._reference.has_link(page):
                yield f"links: the manual has no {page}"
        for other in cause.refines + cause.explains:
            if other not in self._catalogue.causes or other == cause.id:
                yield f"refines, explains: there is no other cause {other}"

    def _signatures(self, cause: Cause) -> Iterator[str]:
        for index, signature in enumerate(cause.signatures):
            if signature.finding and signature.finding not in FINDING_NAMES:
                yield f"signatures[{index}].finding: there is no {signature.finding}"
            if not signature.finding and PatternFilter([signature.match]).candidates(b""):
                yield f"signatures[{index}].match: an alternative has no literal text to look for"

    def _examples(self, cause: Cause) -> Iterator[str]:
        unexercised = set(cause.signatures)
        for index, example in enumerate(cause.examples):
            suspects = self._index.match(Study.of_text(example)).suspects
            own = next((suspect for suspect in suspects if suspect.cause.id == cause.id), None)
            if not own:
                yield f"examples[{index}]: no signature of this cause matches"
                continue
            unexercised -= {hit.signature for hit in own.hits}
            # A hint is shared by definition, so it need not come first.
            if own is not (first := suspects[0]) and own.firm:
                yield f"examples[{index}]: {first.cause.id} ranks first, on `{first.hits[0].signature.match}`"
        for signature in unexercised:
            yield f"signatures[{cause.signatures.index(signature)}]: no example matches it"
        for index, near_miss in enumerate(cause.near_misses):
            if (answer := self.answer(Study.of_text(near_miss))) and answer.cause.id == cause.id:
                yield f"near_misses[{index}]: is answered by this cause"


def _pattern_problems(pattern: str) -> Iterator[str]:
    try:
        compile_pattern(pattern)
    except ValueError as error:
        yield str(error)
    if _LINE_ANCHOR.search(_ESCAPE_OR_CLASS.sub("", pattern)):
        yield "`^`, `$` and `\\n` do not work on repaired text; try `\\b` or a space"
