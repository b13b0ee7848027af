"""What people do to tickets. The web queue, Slack and the command line all come through here."""

import time
from typing import Any

from sqlalchemy import Connection

from bot.drafting import asked_messages, save_draft, send_reply, write_draft
from bot.engines import EngineHolder
from bot.store import history, leases, messages, outbox, tickets
from bot.store.database import Database
from bot.store.records import Priority, Ticket
from knowledge.posts.masking import mask_secrets

MAX_TEXT_CHARACTERS = 100_000


class ActionError(Exception):
    """The action was refused and nothing changed. The message is for whoever tried it."""


class NoSuchTicketError(ActionError):
    pass


class StaleTicketError(ActionError):
    """The ticket has changed since its sender saw it."""


def get_ticket(connection: Connection, ticket_id: int) -> Ticket:
    if ticket := tickets.get(connection, ticket_id):
        return ticket
    raise NoSuchTicketError(f"There is no ticket {ticket_id}.")


def send_draft(database: Database, ticket_id: int, *, staff: str, version: int, text: str | None = None) -> None:
    """Send the draft, or `text` in its place. Of all who saw the same `version`, only the first sends."""
    typed = None if text is None else _typed(text)
    with database.write() as connection:
        ticket = _unmerged(connection, ticket_id)
        _check_version(ticket, version)
        draft = _tidy(ticket.draft)
        reply = draft if typed is None else typed
        if not reply:
            raise ActionError(f"Ticket {ticket.id} has no draft to send." if typed is None else "The reply is empty.")
        asked = asked_messages(ticket, messages.thread(connection, ticket.id))
        if not asked or not asked[-1].route:
            raise ActionError(f"Ticket {ticket.id} has no address to reply to.")
        edited = reply != draft and reply != mask_secrets(draft)
        # A reply that was rewritten to say something else neither rests on the diagnosis nor confirms it.
        diagnosis = ticket.diagnosis if draft and _keeps_most_of(draft, reply) else None
        outbox.cancel_unbidden(connection, ticket.id)
        send_reply(connection, ticket, asked[-1], reply, diagnosis, staff=staff, edited=edited)
        changes = _confirmation(ticket) if diagnosis else {}
        if ticket.sent_unchanged is None and draft:
            changes["sent_unchanged"] = not edited and ticket.staff_verdict != "corrected"
        tickets.update(connection, ticket.id, **changes)


def choose_cause(database: Database, engines: EngineHolder, ticket_id: int, cause: str, *, staff: str) -> None:
    """Record the staff's cause and draft the reply for it."""
    if cause not in engines.current.catalogue.causes:
        raise ActionError(f"There is no cause {cause}.")
    with database.read() as connection:
        seen = _unmerged(connection, ticket_id)
        thread = messages.thread(connection, ticket_id)
    draft = write_draft(engines, seen, thread, chosen=cause)
    with database.write() as connection:
        ticket = _unmerged(connection, ticket_id)
        _check_version(ticket, seen.version)
        verdict = "confirmed" if cause == ticket.bot_cause else "corrected"
        save_draft(connection, ticket, draft, staff_verdict=verdict, judged_at=time.time(), **_opened())
        history.record(connection, ticket.id, "cause", cause, actor=staff)


def assign(database: Database, ticket_id: int, assignee: str, *, staff: str) -> None:
    """An empty assignee hands the ticket back."""
    with database.write() as connection:
        tickets.update(connection, _unmerged(connection, ticket_id).id, assignee=assignee)
        history.record(connection, ticket_id, "assigned", assignee, actor=staff)


def add_note(database: Database, ticket_id: int, text: str, *, staff: str) -> None:
    if not (note := _typed(text)):
        raise ActionError("The note is empty.")
    with database.write() as connection:
        history.record(connection, _unmerged(connection, ticket_id).id, "note", note, actor=staff)


def merge(database: Database, ticket_id: int, *, into: int, staff: str) -> None:
    """Move a ticket's thread into another. Replies go to the other's asker, and quote only what they may see."""
    if ticket_id == into:
        raise ActionError("A ticket cannot be merged into itself.")
    with database.write() as connection:
        source, target = _unmerged(connection, ticket_id), _unmerged(connection, into)
        outbox.cancel_unbidden(connection, source.id)
        tickets.move_thread(connection, source.id, target.id)
        for ticket in (source, target):
            messages.reindex(connection, ticket.id)
        _close(connection, source, state="merged", merged_into=target.id, draft="", staff_verdict="", judged_at=None)
        # The worker diagnoses the joined thread; the assignee keeps it from answering by itself.
        tickets.update(
            connection,
            target.id,
            version=target.version + 1,
            priority=max(source.priority, target.priority),
            assignee=target.assignee or source.assignee or staff,
            visibility=target.visibility if source.visibility == "public" else "private",
            **leases.due(time.time()),
        )
        history.record(connection, source.id, "merged-into", str(target.id), actor=staff)
        history.record(connection, target.id, "merged-from", str(source.id), actor=staff)


def resolve(database: Database, ticket_id: int, *, staff: str) -> None:
    """Close a ticket. That confirms its cause, unless staff have judged it or answered in other words."""
    with database.write() as connection:
        ticket = _unmerged(connection, ticket_id)
        if ticket.state == "resolved":
            return
        confirmation = {} if ticket.sent_unchanged is False else _confirmation(ticket)
        _close(connection, ticket, state="resolved", resolved_at=time.time(), **confirmation)
        history.record(connection, ticket.id, "resolved", actor=staff)


def dismiss(database: Database, ticket_id: int, *, staff: str) -> None:
    """Close a ticket as no HTCondor question."""
    with database.write() as connection:
        ticket = _unmerged(connection, ticket_id)
        outbox.cancel_unbidden(connection, ticket.id)
        verdict = {"staff_verdict": "no-question", "judged_at": time.time()}
        _close(connection, ticket, state="ignored", cause="", draft="", **verdict)
        history.record(connection, ticket.id, "dismissed", actor=staff)


def reopen(database: Database, ticket_id: int, *, staff: str) -> None:
    with database.write() as connection:
        ticket = _unmerged(connection, ticket_id)
        undone = {"staff_verdict": "", "judged_at": None} if ticket.staff_verdict == "no-question" else {}
        tickets.update(connection, ticket.id, **_opened(), **undone)
        history.record(connection, ticket.id, "reopened", actor=staff)


def retry_delivery(database: Database, ticket_id: int, *, staff: str) -> None:
    with database.write() as connection:
        ticket = _unmerged(connection, ticket_id)
        if not outbox.retry_failed(connection, ticket.id):
            raise ActionError(f"Ticket {ticket.id} has no failed reply.")
        tickets.update(connection, ticket.id, state="answered", trouble="", priority=Priority.NORMAL)
        history.record(connection, ticket.id, "retried", actor=staff)


def ask_for_person(database: Database, ticket_id: int, *, asker: str) -> None:
    """An asker wants a person: the ticket goes to the top of the queue."""
    with database.write() as connection:
        ticket = get_ticket(connection, ticket_id)
        while ticket.merged_into:
            ticket = get_ticket(connection, ticket.merged_into)
        if ticket.state != "open" or ticket.priority != Priority.PERSON_WANTED:
            tickets.update(connection, ticket.id, state="open", resolved_at=None, priority=Priority.PERSON_WANTED)
            history.record(connection, ticket.id, "person-wanted", actor=asker)


def _unmerged(connection: Connection, ticket_id: int) -> Ticket:
    ticket = get_ticket(connection, ticket_id)
    if ticket.merged_into:
        raise ActionError(f"Ticket {ticket.id} was merged into ticket {ticket.merged_into}.")
    return ticket


def _check_version(ticket: Ticket, version: int) -> None:
    if ticket.version != version:
        raise StaleTicketError(f"Ticket {ticket.id} has a new reply, message or draft. Look at it again first.")


def _opened() -> dict[str, Any]:
    return {"state": "open", "resolved_at": None, **leases.DONE}


def _close(connection: Connection, ticket: Ticket, **changes: Any) -> None:
    tickets.update(
        connection, ticket.id, priority=Priority.NORMAL, version=ticket.version + 1, **leases.DONE, **changes
    )


def _confirmation(ticket: Ticket) -> dict[str, Any]:
    if ticket.staff_verdict or not ticket.cause:
        return {}
    return {"staff_verdict": "confirmed", "judged_at": time.time()}


def _keeps_most_of(draft: str, reply: str) -> bool:
    drafted = set(draft.split())
    return 2 * len(drafted & set(reply.split())) >= len(drafted)


def _typed(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise ActionError(f"The text is longer than {MAX_TEXT_CHARACTERS:,} characters.")
    return mask_secrets(_tidy(text))


def _tidy(text: str) -> str:
    """Without the differences that a browser's text box or an editor makes."""
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")
