"""Rebuilds threads from their messages, and tells the question from the answers and the thanks."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from knowledge.archives.quoting import first_question
from knowledge.reference import load_reference

Outcome = Literal["", "solved", "unsolved"]

_PREFIXES = re.compile(r"(?i)(?:\s*(?:\[[^\]]{0,60}\]|(?:re|aw|sv|antw|fwd?|wg)(?:\[\d+\])? ?:))*\s*")
_REPLY_PREFIX = re.compile(r"(?i)\b(?:re|aw|sv|antw)(?:\[\d+\])? ?:")
_SUBJECT_SECONDS = 30 * 86400
_UNSOLVED = re.compile(
    r"(?i)(?:\bnot|n['’]?t|never) (?:\w+ ){0,2}(?:help|work|fix|solve)|\bno (?:luck|change|difference|effect)\b"
    r"|\bstill (?:\w+ )?(?:fail|get|see|hav|happen|held|idle|stuck|not|the same|broken)|\bsame (?:error|problem)"
)
_SOLVED = re.compile(
    r"(?i)\b(?:(?:that|this|it|which) (?:has |have )?(?:fixed|solved|worked|works|was it|did it|helped)"
    r"|did the trick|(?:works?|working|running|runs?|fine) (?:\w+ ){0,2}(?:now|again)\b|now (?:\w+ ){0,2}work"
    r"|(?:problem|issue) (?:is |was )?(?:solved|fixed|gone|resolved)|(?:solved|fixed|figured) (?:it|the)\b"
    r"|found (?:it|the (?:problem|cause|solution))|work(?:ed|s) (?:perfectly|great|like a charm))"
)
_THANKS = re.compile(r"(?i)\b(?:thanks?|thx|cheers)\b")
_ME_TOO = re.compile(r"(?i)\bsame (?:\w+ )?(?:here|problem|issue|error)\b|\bme too\b|^\+1\b|\bany (?:news|update)")
_SHORT_WORDS = 25
_NAME = re.compile(r"\b[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+\b|\b[A-Za-z]{3,20}(?= *=[^=?!])")
_MAX_KNOBS = 5
_MAX_NAMES_READ = 100
_MAX_TITLE = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Heading:
    """What places a message in its thread."""

    key: str
    parents: tuple[str, ...] = ()
    """The keys of the messages that it follows, oldest first."""
    subject: str = ""
    sent_at: float = 0
    public: bool = False
    forgotten: bool = False
    url: str = ""

    @property
    def is_reply(self) -> bool:
        return bool(self.parents) or has_reply_prefix(self.subject)


@dataclass(frozen=True, slots=True, kw_only=True)
class Message(Heading):
    author: str = ""
    account: str = ""
    """The author's ID in a chat."""
    author_name: str = ""
    text: str = ""
    """Its own words and attachments."""
    quoted: str = ""
    attribution: str = ""

    @property
    def person(self) -> str:
        return self.account or self.author or self.author_name


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    title: str
    opening: str
    additions: tuple[str, ...] = ()
    """What the asker added later."""
    answers: tuple[str, ...]
    outcome: Outcome
    asked_at: float
    public: bool
    url: str

    @property
    def question(self) -> str:
        return "\n\n".join([self.opening, *self.additions])

    @property
    def knobs(self) -> tuple[str, ...]:
        """Those of a later answer first, if it is the one that worked."""
        return knobs_named(reversed(self.answers) if self.outcome == "solved" else self.answers)


H = TypeVar("H", bound=Heading)


def bare_subject(subject: str) -> str:
    return _PREFIXES.sub("", subject, count=1).strip()


def has_reply_prefix(subject: str) -> bool:
    return bool(_REPLY_PREFIX.search(subject[: len(subject) - len(bare_subject(subject))]))


def group_threads(headings: Iterable[H], *, by_visibility: bool = True) -> list[list[H]]:
    """Each thread's messages, the question first. By default a private message never joins a public one."""
    ordered = sorted(headings, key=lambda each: (each.sent_at, each.key))
    subjects = {each.key: bare_subject(each.subject).casefold() for each in ordered}
    leaders: dict[tuple[bool, str], tuple[bool, str]] = {}

    def leader(heading: Heading, key: str) -> tuple[bool, str]:
        node = (heading.public and by_visibility, key)
        while (above := leaders.get(node, node)) != node:
            leaders[node] = node = leaders.get(above, above)
        return node

    by_subject: dict[tuple[bool, str], list[H]] = defaultdict(list)
    for heading in ordered:
        if subjects[heading.key] and not heading.is_reply:
            by_subject[heading.public and by_visibility, subjects[heading.key]].append(heading)
    for heading in ordered:
        parents = list(heading.parents)
        if heading.is_reply and not any(parent in subjects for parent in parents):
            # Some mailers send no references, and some archives drop them.
            namesakes = by_subject.get((heading.public and by_visibility, subjects[heading.key]), [])
            earlier = bisect_right(namesakes, heading.sent_at, key=lambda each: each.sent_at)
            if earlier and heading.sent_at - namesakes[earlier - 1].sent_at < _SUBJECT_SECONDS:
                parents.append(namesakes[earlier - 1].key)
        for parent in parents:
            leaders[leader(heading, heading.key)] = leader(heading, parent)

    threads = defaultdict(list)
    for heading in ordered:
        threads[leader(heading, heading.key)].append(heading)
    return [part for thread in threads.values() for part in _by_topic(thread, subjects)]


def _by_topic(thread: list[H], subjects: dict[str, str]) -> Iterable[list[H]]:
    """People start a new question by replying to any old mail and replacing its subject."""
    thread.sort(key=lambda each: each.is_reply)  # a sender's clock may be wrong
    main = subjects[thread[0].key]
    fresh = {subjects[each.key] for each in thread if not has_reply_prefix(each.subject)}
    fresh = {subject for subject in fresh if main not in subject and subject not in main}
    topics = defaultdict(list)
    for heading in thread:
        topics[subjects[heading.key] if subjects[heading.key] in fresh else main].append(heading)
    return topics.values()


def read_conversation(thread: Sequence[Message]) -> Conversation | None:
    """None if the question is neither there nor quoted."""
    first, replies = thread[0], [each for each in thread[1:] if not each.forgotten]
    asker, question = first.person, first.text
    if has_reply_prefix(first.subject) or (first.parents and not first.subject):
        replies.insert(0, first)
        question = first_question(next((each.quoted for each in replies if each.quoted), ""))
        asker = next((each.person for each in replies if _is_quoted(each, first.attribution)), "")
    if first.forgotten or not question.strip():
        return None

    additions, answers = list[str](), list[str]()
    outcome: Outcome = ""
    for reply in replies:
        is_short = len(reply.text.split()) <= _SHORT_WORDS
        if asker and reply.person == asker:
            outcome = _outcome(reply.text) or outcome
            if _outcome(reply.text) == "solved":
                # It may well say what the cure was.
                answers += [reply.text] if not is_short or (not answers and knobs_named([reply.text])) else []
            elif not (is_short and _THANKS.search(reply.text)):
                additions.append(reply.text)
        elif is_short and _THANKS.search(reply.text) and _outcome(reply.text) == "solved":
            outcome = "solved"
        elif reply.text and not (is_short and _ME_TOO.search(reply.text) and not knobs_named([reply.text])):
            answers.append(reply.text)
    return Conversation(
        title=(bare_subject(first.subject) or question.strip().partition("\n")[0])[:_MAX_TITLE].strip(),
        opening=question,
        additions=tuple(additions),
        answers=tuple(answers),
        outcome=outcome,
        asked_at=first.sent_at,
        public=all(each.public for each in thread),
        url=next((each.url for each in thread if each.url), ""),
    )


def knobs_named(texts: Iterable[str]) -> tuple[str, ...]:
    """Knobs and submit commands. A name of one word, such as `log`, counts only where it is given a value."""
    names = list(dict.fromkeys(name for text in texts for name in _NAME.findall(text)))[:_MAX_NAMES_READ]
    settings = (load_reference().setting(name) for name in names if not name.startswith("condor_"))
    return tuple(dict.fromkeys(setting.name for setting in settings if setting))[:_MAX_KNOBS]


def _outcome(text: str) -> Outcome:
    return "unsolved" if _UNSOLVED.search(text) else "solved" if _SOLVED.search(text) else ""


def _is_quoted(message: Message, attribution: str) -> bool:
    sender = attribution.casefold().partition("\nto:")[0]
    return any(len(name) > 2 and name.casefold() in sender for name in (message.author, message.author_name))
