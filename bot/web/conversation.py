"""A ticket's thread as its page shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.drafting import asked_messages, asked_post
from bot.engines import EngineHolder
from bot.loops import log_failure
from bot.store.records import Message, Ticket
from bot.web.folding import FoldedPart, fold_post
from knowledge.parsers.timeline import Moment
from knowledge.posts.line import Line
from knowledge.posts.post import Post


@dataclass(frozen=True, slots=True)
class ShownMessage:
    message: Message
    parts: Sequence[FoldedPart]

    @property
    def created_at(self) -> float:
        return self.message.created_at


def shown_thread(engines: EngineHolder, ticket: Ticket, thread: Sequence[Message]) -> list[ShownMessage]:
    first_parts, parts_before = {}, 0
    for message in asked_messages(ticket, thread):
        first_parts[message.id] = parts_before
        parts_before += len(message.post.parts)
    shown = []
    for message in thread:
        parts = []
        if message.role not in ("bot", "staff"):
            lines, _ = _read(engines, ticket, message.post)
            parts = fold_post(message.post, lines, ticket.diagnosis, first_parts.get(message.id))
        shown.append(ShownMessage(message, parts))
    return shown


def job_timeline(engines: EngineHolder, ticket: Ticket, thread: Sequence[Message]) -> Sequence[Moment]:
    return _read(engines, ticket, asked_post(ticket, thread))[1]


def _read(engines: EngineHolder, ticket: Ticket, post: Post) -> tuple[Sequence[Line], Sequence[Moment]]:
    """Nothing for a post that crashes a parser: that is the very ticket that a person has to read."""
    if ticket.rule == "unreadable":
        return (), ()
    try:
        study = engines.current.study(post)
        return study.lines, study.facts.timeline
    except Exception as error:
        log_failure(f"laying out ticket {ticket.id} failed", error)
        return (), ()
