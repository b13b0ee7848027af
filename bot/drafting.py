"""From a ticket's thread to a draft, and from a draft into the outbox. The worker and staff share both steps."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from bot.engines import EngineHolder
from bot.replies import render_text
from bot.store import history, incidents, leases, messages, outbox, tickets
from bot.store.learned import ticket_key
from bot.store.records import Message, Priority, Ticket
from classifiers.diagnosis import Diagnosis
from knowledge.posts.post import Excerpt, Part, Post, join_posts

# The question and the latest follow-ups. Each message diagnoses the thread anew, so a long one must not count whole.
_MAX_FOLLOW_UPS = 10


@dataclass(frozen=True, slots=True)
class Draft:
    diagnosis: Diagnosis
    text: str


def asked_messages(ticket: Ticket, thread: Sequence[Message]) -> list[Message]:
    """The messages that a reply answers and may quote. Evidence.part counts through their parts, in this order."""
    asked = [message for message in thread if message.role == "asker" and message.scope == ticket.scope]
    return asked[:1] + asked[1:][-_MAX_FOLLOW_UPS:]


def asked_post(ticket: Ticket, thread: Sequence[Message]) -> Post:
    return join_posts(message.post for message in asked_messages(ticket, thread))


def write_draft(
    engines: EngineHolder, ticket: Ticket, thread: Sequence[Message], *, chosen: str | None = None
) -> Draft:
    diagnosis = engines.current.diagnose(asked_post(ticket, thread), chosen=chosen, own_thread=ticket_key(ticket.id))
    if diagnosis.verdict == "ignore":
        return Draft(diagnosis, "")
    return Draft(diagnosis, render_text(diagnosis, automatic=False, templates=engines.templates))


def answered_cause(diagnosis: Diagnosis) -> str:
    return diagnosis.causes[0].id if diagnosis.verdict == "answer" else ""


def save_draft(connection: Connection, ticket: Ticket, draft: Draft, **changes: Any) -> None:
    diagnosis = draft.diagnosis
    tickets.update(
        connection,
        ticket.id,
        diagnosis=diagnosis,
        draft=draft.text,
        verdict=diagnosis.verdict,
        cause=answered_cause(diagnosis),
        confidence=diagnosis.causes[0].confidence if diagnosis.causes else 0,
        version=ticket.version + (draft.text != ticket.draft),
        **changes,
    )
    incidents.record(connection, ticket.id, diagnosis, ticket.created_at)


def send_reply(
    connection: Connection,
    ticket: Ticket,
    answering: Message,
    text: str,
    diagnosis: Diagnosis | None,
    *,
    staff: str = "",
    edited: bool = False,
) -> None:
    """Queue a reply, add it to the thread and use up the draft."""
    now = time.time()
    key = outbox.enqueue(
        connection,
        ticket.channel,
        answering.route,
        text,
        ticket_id=ticket.id,
        asker=answering.author,
        staff=staff,
        capped=not staff and not answering.summons,
        diagnosis=None if edited else diagnosis,
    )
    messages.add_keys(connection, ticket.id, ticket.scope, [key])
    messages.add(
        connection,
        ticket.id,
        post=Post("", (Part("", (Excerpt(1, text),)),)),
        author=staff,
        author_name=staff,
        role="staff" if staff else "bot",
        scope=ticket.scope,
        route={},
        diagnosis=diagnosis,
        created_at=now,
    )
    # The bot's reply does not stand in for a person who was asked for.
    still_open = not staff and ticket.priority > Priority.NORMAL
    asks = diagnosis is not None and diagnosis.verdict == "ask"
    tickets.update(
        connection,
        ticket.id,
        state="open" if still_open else "waiting" if asks else "answered",
        priority=ticket.priority if still_open else Priority.NORMAL,
        trouble=ticket.trouble if still_open else "",
        draft="",
        version=ticket.version + 1,
        first_reply_at=ticket.first_reply_at or now,
        **leases.DONE,
    )
    history.record(connection, ticket.id, "sent", "edited" if edited else "", actor=staff)
