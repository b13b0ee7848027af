"""Composes a true answer from the failed operation, its side and the errno, for when no cause fits exactly."""

import re
from collections.abc import Iterator, Sequence

from classifiers.signatures import Hit, Suspect
from classifiers.study import Study
from knowledge.catalogue import Cause
from knowledge.catalogue.cause import Signature, fill
from knowledge.catalogue.composition import Composition, Operation, SystemFailure
from knowledge.matching import PatternSet
from knowledge.posts.line import Line

COMPOSED_AREA = "composed/"

_ERRNO = re.compile(r"errno\W{1,4}(\d{1,5})\b", re.IGNORECASE)
_HOLD_CODES = re.compile(
    r"\b(?:hold ?reason ?)?code\W{1,4}(\d{1,2})\b.{0,30}?sub ?code\W{1,4}(\d{1,5})\b", re.IGNORECASE
)
_MAX_LINES_READ = 40


class Composer:
    def __init__(self, parts: Composition) -> None:
        self._parts = parts
        self._operations = {operation.match: operation for operation in parts.operations}
        self._operation_set = PatternSet(list(self._operations))
        self._by_words = {words.lower(): failure for failure in parts.failures for words in failure.words}

    def compose(self, study: Study, harmless: set[int]) -> Suspect | None:
        quoting = [line for line in study.lines if line.kind == "prose" and "errno" in line.text]
        lines = [line for line in (*study.facts.error_lines, *quoting) if id(line) not in harmless][:_MAX_LINES_READ]
        for line, operation, failure in (*self._from_messages(study, lines), *self._from_hold_codes(study)):
            if failure.family in operation.families:
                return self._suspect(study, line, operation, failure)
        return None

    def _from_messages(self, study: Study, lines: Sequence[Line]) -> Iterator[tuple[Line, Operation, SystemFailure]]:
        for line in lines:
            text = line.text.lower()
            failure = next((failure for words, failure in self._by_words.items() if words in text), None)
            if not failure and (errno := _ERRNO.search(text)):
                failure = self._by_number(int(errno[1]), study.facts.platform)
            if failure:
                for pattern in self._operation_set.matching(text.encode(errors="replace")):
                    yield line, self._operations[pattern], failure

    def _from_hold_codes(self, study: Study) -> Iterator[tuple[Line, Operation, SystemFailure]]:
        """For these holds the subcode is the errno."""
        if not (match := study.passages.first_match(_HOLD_CODES.pattern)):
            return
        if failure := self._by_number(int(match.group(2)), study.facts.platform):
            for operation in self._parts.operations:
                if int(match.group(1)) in operation.hold_codes:
                    yield study.passages.lines_of(match)[0], operation, failure

    def _by_number(self, errno: int, platform: str) -> SystemFailure | None:
        """Numbers up to 34 mean the same everywhere, and Windows' socket errors start at 10000."""
        portable = errno <= 34 or platform != "windows"
        known = (each for each in self._parts.failures if errno == each.windows or (portable and errno == each.linux))
        return next(known, None) if errno else None

    def _suspect(self, study: Study, line: Line, operation: Operation, failure: SystemFailure) -> Suspect:
        log = study.facts.log_of(line).partition(".slot")[0]
        values = {
            "doing": operation.doing,
            "side": operation.side or self._parts.sides.get(log, ""),
            "summary": failure.summary,
            "name": failure.name,
            "meaning": failure.meaning,
        }
        cause = Cause(
            id=COMPOSED_AREA + failure.name.split()[0].lower(),
            title=fill(self._parts.title, values),
            explanation=fill(self._parts.explanation, values),
            question=self._parts.question,
            steps=failure.steps,
            links=(operation.link,),
        )
        hit = Hit(Signature(match=operation.match, strength="hint"), ((line,),), (), {}, 0)
        return Suspect(cause, [hit], composed=True)
