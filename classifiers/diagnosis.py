"""The result of a diagnosis. Its JSON form is what `condorbot diagnose --json` prints."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["answer", "ask", "ignore"]


@dataclass(frozen=True, slots=True)
class Evidence:
    line: int
    text: str
    part: int = 0
    """The index in Post.parts; `line` counts from that part's start."""
    log: str = ""
    """The log or file that the line came from, where that can be told."""


@dataclass(frozen=True, slots=True)
class Link:
    title: str
    url: str


@dataclass(frozen=True, slots=True)
class KnobAdvice:
    name: str
    url: str
    where: str = ""
    default: str = ""
    note: str = ""
    risk: str = ""


@dataclass(frozen=True, slots=True)
class RankedCause:
    id: str
    title: str
    explanation: str
    confidence: float
    evidence: tuple[Evidence, ...] = ()
    steps: tuple[str, ...] = ()
    knobs: tuple[KnobAdvice, ...] = ()
    links: tuple[Link, ...] = ()
    actor: str = "user"
    sources: tuple[str, ...] = ()
    """Why it is ranked: any of signature, pattern, composition, classifier and staff."""
    admin_steps: tuple[int, ...] = ()
    """The indexes of the steps that only an administrator can take."""
    how_to: bool = False


@dataclass(frozen=True, slots=True)
class Harmless:
    """An alarming line that is not the cause."""

    line: int
    text: str
    reason: str
    part: int = 0
    words: str = ""
    """The alarming words in the line."""


@dataclass(frozen=True, slots=True)
class SimilarThread:
    title: str
    url: str
    knobs: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Diagnosis:
    verdict: Verdict
    causes: tuple[RankedCause, ...] = ()
    questions: tuple[str, ...] = ()
    harmless: tuple[Harmless, ...] = ()
    similar: tuple[SimilarThread, ...] = ()
    version: str = ""
    platform: str = ""
    hosts: tuple[str, ...] = ()
    """The machines named in the top cause's evidence, or in the unexplained lines."""
    unexplained: tuple[Evidence, ...] = ()
    """Error lines that no cause and no harmless line accounts for."""
    unread: tuple[str, ...] = ()
