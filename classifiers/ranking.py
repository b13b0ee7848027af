"""Puts the four sources of evidence into one ranking, with a calibrated confidence for each cause."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from operator import mul
from typing import Literal, NamedTuple, get_args

import numpy as np

from classifiers.composition import Composer
from classifiers.model import Floats, Model
from classifiers.signatures import STRENGTHS, SignatureIndex, Suspect, cue_fires
from classifiers.study import Study
from knowledge.catalogue import Catalogue
from knowledge.catalogue.cause import HarmlessLine
from knowledge.posts.line import Line
from knowledge.threads import OTHER, UNCLEAR

Source = Literal["signature", "pattern", "composition", "classifier"]
ALL_SOURCES: frozenset[Source] = frozenset(get_args(Source))

_CLASSIFIER_CANDIDATES = 3
_HTCONDOR_WORDS = (
    r"condor|schedd|startd\b|dagman|classad|(?:Shadow|Starter|Start|Sched|Master|Negotiator|Collector|Proc)Log\b"
    r"|\bprocd\b|submit (?:description|file)|transfer_(?:in|out)put|request_(?:memory|cpus|disk|gpus)|\bslot\d[\d_]*@"
    r"|hold ?reason|(?:vanilla|docker|container|parallel|grid) universe|\b0\d\d \(\d+\.\d+\.\d+\)|\bospool\b|glidein"
)
_OTHER_SYSTEMS = (
    r"\b(?:slurm\w*|sbatch|srun|squeue|qsub|qstat|bsub|bjobs|pbs|torque|lsf|sge|grid ?engine|kubectl|kubernetes|k8s"
    r"|airflow|spark|yarn|hadoop|jenkins|github actions|gitlab)\b"
)


class Features(NamedTuple):
    """What is known for and against one candidate. The calibration has a weight for each."""

    bias: float = 1
    sure: float = 0
    likely: float = 0
    hint: float = 0
    composed: float = 0
    catch_all: float = 0
    symptom: float = 0
    outranked: float = 0
    overshadowed: float = 0
    rival: float = 0
    """Another cause has a firm signature that nothing outranks."""
    corroborated: float = 0
    cue: float = 0
    score: float = 0
    lead: float = 0
    """The classifier's score less that of the best other label."""
    signed_score: float = 0
    signed_lead: float = 0
    """The same two, where a firm signature matched, since they then matter less."""
    message_missing: float = 0
    """The post has error lines, and none is one that this cause is known by."""
    off_topic: float = 0


PRIOR = Features(
    bias=-2.6,
    sure=5.2,
    likely=3.8,
    hint=1.5,
    composed=1.5,
    catch_all=-0.5,
    symptom=-1.2,
    outranked=-5,
    overshadowed=-2.5,
    rival=-1.2,
    corroborated=0.5,
    cue=1.2,
    score=4,
    lead=6,
    signed_score=3,
    signed_lead=2,
    message_missing=-0.6,
    off_topic=-1.5,
)
"""The weights that `sure`, `likely` and `hint` imply. Calibration corrects them from held-out threads."""


@dataclass(frozen=True, slots=True)
class Candidate:
    suspect: Suspect
    features: Features
    confidence: float


@dataclass(frozen=True, slots=True)
class Ranking:
    candidates: list[Candidate]
    harmless: list[tuple[HarmlessLine, Line]]
    off_topic: bool
    topic: str
    """The kind of question to ask if the post shows too little."""


class Ranker:
    def __init__(self, catalogue: Catalogue) -> None:
        self._causes = catalogue.causes
        self.signatures = SignatureIndex(catalogue)
        self._composer = Composer(catalogue.composition)

    def rank(self, study: Study, model: Model, sources: Collection[Source] = ALL_SOURCES) -> Ranking:
        matches = self.signatures.match(study)
        suspects = [suspect for suspect in matches.suspects if source_of(suspect) in sources]
        if "composition" in sources and not any(each.firm and each.cause.kind == "fault" for each in suspects):
            composed = self._composer.compose(study, {id(line) for _, line in matches.harmless})
            suspects += [composed] if composed else []
        scores = model.scores(model.vocabulary.of_post(study))
        opinion = _Opinion(model, scores if "classifier" in sources else np.zeros_like(scores))
        if "classifier" in sources:
            suspects += self._suggested(study, opinion, {suspect.cause.id for suspect in suspects})

        names_htcondor = bool(study.passages.first_match(_HTCONDOR_WORDS))
        foreign = not names_htcondor and bool(study.passages.first_match(_OTHER_SYSTEMS))
        seems_other = opinion.best[0] == OTHER
        candidates = []
        for suspect in suspects:
            features = _features(study, suspect, suspects, opinion, off_topic=seems_other and not names_htcondor)
            candidates.append(Candidate(suspect, features, probability(features, model.calibration)))
        candidates.sort(key=lambda each: (bool(each.suspect.outranked_by), -each.confidence))
        shows_error = names_htcondor and bool(study.facts.error_lines)
        return Ranking(
            candidates,
            matches.harmless,
            off_topic=foreign or (seems_other and not shows_error and not any(each.firm for each in suspects)),
            topic=opinion.topic(),
        )

    def _suggested(self, study: Study, opinion: "_Opinion", known: set[str]) -> list[Suspect]:
        causes = [self._causes[label] for label in opinion.best if label in self._causes and opinion.score(label) > 0]
        return [
            Suspect(cause)
            for cause in causes[:_CLASSIFIER_CANDIDATES]
            if cause.id not in known and cause.applies(study.facts.version, study.facts.platform)
        ]


class _Opinion:
    """The classifier's scores for one post."""

    def __init__(self, model: Model, scores: Floats) -> None:
        self._scores = dict(zip(model.labels, scores.tolist(), strict=True))
        self.best = [model.labels[index] for index in np.argsort(-scores)[: 2 * _CLASSIFIER_CANDIDATES]]

    def score(self, label: str) -> float:
        return self._scores.get(label, 0.0)

    def lead(self, label: str) -> float:
        return self.score(label) - self.score(self.best[label == self.best[0]])

    def topic(self) -> str:
        topics = [label for label in self._scores if label.startswith(UNCLEAR)]
        return max(topics, key=self.score, default="").removeprefix(UNCLEAR)


def source_of(suspect: Suspect) -> Source:
    if not suspect.hits:
        return "classifier"
    return "composition" if suspect.composed else "pattern" if suspect.hits[0].signature.finding else "signature"


def probability(features: Features, weights: Sequence[float]) -> float:
    logit: float = sum(map(mul, features, weights))
    return 1 / (1 + math.exp(-logit))


def _features(
    study: Study, suspect: Suspect, suspects: list[Suspect], opinion: _Opinion, *, off_topic: bool
) -> Features:
    cause, firm = suspect.cause, suspect.firm
    score, lead = (0.0, 0.0) if suspect.composed else (opinion.score(cause.id), opinion.lead(cause.id))
    rivals = [
        each for each in suspects if each is not suspect and each.firm and not (each.outranked_by or each.overshadowed)
    ]
    return Features(
        sure=suspect.strength == STRENGTHS["sure"],
        likely=suspect.strength == STRENGTHS["likely"],
        hint=suspect.strength == STRENGTHS["hint"],
        composed=suspect.composed,
        catch_all=firm and cause.kind == "general",
        symptom=cause.kind == "symptom",
        outranked=bool(suspect.outranked_by),
        overshadowed=suspect.overshadowed,
        rival=any(each.cause.kind == "fault" and each.strength >= suspect.strength for each in rivals),
        corroborated=len({id(place[0]) for hit in suspect.hits for place in hit.places[:1]}) > 1,
        cue=cue_fires(study, cause),
        score=0 if firm else score,
        lead=0 if firm else lead,
        signed_score=score if firm else 0,
        signed_lead=lead if firm else 0,
        message_missing=not suspect.hits and bool(cause.signatures) and bool(study.facts.error_lines),
        off_topic=off_topic,
    )
