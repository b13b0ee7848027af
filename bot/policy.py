"""The reply policy: the first rule that applies decides what becomes of a diagnosed ticket."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from bot.settings import PolicySettings, VenuePolicy
from bot.store.records import Mark, Message, Priority, Ticket
from classifiers.diagnosis import Diagnosis

Outcome = Literal["ignore", "leave", "hand-over", "draft", "delay", "send"]
"""leave: to the people in the thread. hand-over: to staff, with no draft. draft: to staff, with one."""

OPT_OUT = "[nobot]"
MAX_REPLIES_PER_THREAD = 4
HOUR = 3600
DAY = 24 * HOUR


@dataclass(frozen=True, slots=True)
class Case:
    ticket: Ticket
    thread: Sequence[Message]
    diagnosis: Diagnosis
    venue: VenuePolicy
    caps: PolicySettings
    now: float
    sent_within: Callable[[float, str | None], int]
    """The bot's unbidden replies in so many past seconds, to one asker or to all."""

    @property
    def latest(self) -> Message:
        """The last message that a person wrote, or else the last of all."""
        written = [message for message in self.thread if message.role in ("asker", "person")]
        return (written or self.thread)[-1]

    @property
    def replies(self) -> list[Message]:
        return [message for message in self.thread if message.role in ("bot", "staff")]

    @property
    def send_at(self) -> float:
        return self.latest.created_at + 60 * self.venue.delay_minutes


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    outcome: Outcome
    applies: Callable[[Case], bool]
    reason: str
    """For staff."""


def _marked(mark: Mark) -> Callable[[Case], bool]:
    return lambda case: case.latest.mark == mark


def _unanswered_summons(case: Case) -> bool:
    """In a chat, another message can come between a summons and its answer."""
    last_reply = max((reply.id for reply in case.replies), default=0)
    summoned = any(each.summons and each.scope == case.ticket.scope for each in case.thread if each.id > last_reply)
    return summoned and case.latest.scope == case.ticket.scope


def _opted_out(case: Case) -> bool:
    return any(OPT_OUT in message.post.subject.lower() for message in case.thread)


def _has_had_its_turn(case: Case) -> bool:
    """A further reply needs a question in the last one, and a follow-up that moved the diagnosis on."""
    if not (replies := case.replies):
        return False
    last = replies[-1]
    if last.id > case.latest.id or not last.diagnosis or last.diagnosis.verdict != "ask":
        return True
    asked = {question for reply in replies if reply.diagnosis for question in reply.diagnosis.questions}
    moved_on = case.diagnosis.verdict == "answer" or not asked.issuperset(case.diagnosis.questions)
    return not moved_on or len(replies) >= MAX_REPLIES_PER_THREAD


def _staff_have_it(case: Case) -> bool:
    ticket = case.ticket
    answered = any(reply.role == "staff" for reply in case.replies)
    return bool(answered or ticket.assignee or ticket.staff_verdict or ticket.priority > Priority.NORMAL)


def _unsure(case: Case) -> bool:
    if case.diagnosis.verdict == "ask":
        return not case.venue.send_questions
    return case.diagnosis.causes[0].confidence < case.venue.threshold


def _person_has_answered(case: Case) -> bool:
    return any(message.role == "person" for message in case.thread)


def _sender_at_cap(case: Case) -> bool:
    return case.sent_within(DAY, case.latest.author) >= case.caps.per_sender_per_day


def _hour_at_cap(case: Case) -> bool:
    return case.sent_within(HOUR, None) >= case.caps.per_hour


RULES = (
    # Answering a machine is how loops start.
    Rule("own-message", "ignore", _marked("own"), "The bot sent this itself."),
    Rule("bounce", "ignore", _marked("bounce"), "It is a bounce."),
    Rule("auto-reply", "ignore", _marked("auto-reply"), "A program sent it."),
    Rule("digest", "ignore", _marked("digest"), "It is a list's digest."),
    Rule("list-notice", "ignore", _marked("list-notice"), "It is a notice from the list server."),
    Rule("list-copy", "ignore", _marked("list-copy"), "It is a direct copy of a post that the list delivers too."),
    Rule("unreadable", "hand-over", _marked("unreadable"), "The bot could not read it."),
    Rule("summoned", "send", _unanswered_summons, "Its author called on the bot."),
    # These hold in every mode.
    Rule("person-answered", "leave", lambda case: case.latest.role == "person", "Someone else has answered."),
    Rule("people-talking", "hand-over", _person_has_answered, "The asker wrote again after someone else answered."),
    Rule("opted-out", "hand-over", _opted_out, f"The subject says {OPT_OUT}."),
    Rule("already-answered", "hand-over", _has_had_its_turn, "The thread has had its reply."),
    Rule("no-question", "ignore", lambda case: case.diagnosis.verdict == "ignore", "It is no HTCondor question."),
    # The draft may be good, but a person must say so.
    Rule("draft-mode", "draft", lambda case: case.venue.mode == "draft", "Replies here wait for approval."),
    Rule("staff-have-it", "draft", _staff_have_it, "Staff are working on it, or have been asked for."),
    Rule("mid-thread", "draft", lambda case: case.thread[0].is_reply, "The bot has not seen the thread's start."),
    Rule("late", "draft", lambda case: case.now > case.send_at + 2 * DAY, "It has lain unread for over two days."),
    Rule("unsure", "draft", _unsure, "The bot is not sure enough to answer by itself."),
    Rule("people-first", "delay", lambda case: case.now < case.send_at, "People get the first turn."),
    Rule("sender-cap", "draft", _sender_at_cap, "This sender has had a day's automatic replies."),
    Rule("hourly-cap", "draft", _hour_at_cap, "The bot has sent an hour's automatic replies."),
    Rule("auto", "send", lambda case: True, "The bot may answer here by itself."),
)
REASONS = {rule.name: rule.reason for rule in RULES}


def decide(case: Case) -> Rule:
    return next(rule for rule in RULES if rule.applies(case))
