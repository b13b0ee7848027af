"""Finds the earlier threads that are like a post."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.diagnosis import RankedCause, SimilarThread
from classifiers.likeness import LikenessIndex, Rarity, Sketch, sketch
from classifiers.study import Study

MAX_SIMILAR = 3

# The more threads there are, the more alike the best of the unrelated ones looks.
_THREADS_LOG10 = (1, 4.5)
_ALIKE = (0.15, 0.27)
_SAME_CAUSE_BONUS = 0.12
_SAME_KNOB_BONUS = 0.06
_SHARE_OF_BEST = 0.6
_CANDIDATES = 20


@dataclass(frozen=True, slots=True)
class PublicThread:
    """An answered thread that anyone may be shown."""

    key: str
    link: SimilarThread
    cause: str
    sketch: Sketch


class SimilarThreads:
    def __init__(self, threads: Sequence[PublicThread], rarity: Rarity) -> None:
        self._keys = [thread.key for thread in threads]
        self._links = [thread.link for thread in threads]
        self._numbers = {"": 0}
        self._causes = np.array([self._numbers.setdefault(each.cause, len(self._numbers)) for each in threads], int)
        self._by_knob: dict[str, list[int]] = {}
        for number, link in enumerate(self._links):
            for knob in link.knobs:
                self._by_knob.setdefault(knob.lower(), []).append(number)
        self._index = LikenessIndex([thread.sketch for thread in threads], rarity)

    def like(self, study: Study, answer: RankedCause | None, own_key: str) -> tuple[SimilarThread, ...]:
        """Words mislead, so a thread with another cause than the answer's is left out, unless its cure was the same."""
        if not self._links:
            return ()
        scores = self._index.likeness(sketch(study))
        if answer:
            bonus = np.where(self._causes == 0, 0.0, -1.0)
            for knob in answer.knobs[:1]:
                bonus[self._by_knob.get(knob.name.lower(), [])] = _SAME_KNOB_BONUS
            bonus[self._causes == self._numbers.get(answer.id, -1)] = _SAME_CAUSE_BONUS
            scores += bonus
        alike = np.flatnonzero(scores >= np.interp(np.log10(len(scores)), _THREADS_LOG10, _ALIKE))
        best = [each for each in alike[np.argsort(-scores[alike])][:_CANDIDATES] if self._keys[each] != own_key]
        links: dict[str, SimilarThread] = {}
        for each in best:
            # A thread may be here both as a ticket and from the list's archive.
            if scores[each] >= _SHARE_OF_BEST * scores[best[0]]:
                links.setdefault(self._links[each].title.casefold(), self._links[each])
        return tuple(links.values())[:MAX_SIMILAR]
