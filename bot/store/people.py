"""Removes a person from the tickets."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from sqlalchemy import Connection, func, select

from bot.store import learned, leases, messages, tables, tickets
from bot.store.archive import batches
from bot.store.records import Message, Ticket
from knowledge.posts.post import Post

Scrubber = Callable[[Sequence[Post]], Callable[[str], str]]
"""Given a person's posts, makes a function that takes their words out of another's text."""


def remove_from_tickets(connection: Connection, identities: Collection[str], scrubber: Scrubber) -> tuple[int, int]:
    """`identities` are in lower case. Returns the number of their messages, and of the tickets deleted with them."""
    theirs = func.lower(tables.messages.c.author).in_(identities)
    ids = connection.scalars(select(tables.messages.c.ticket_id).where(theirs).distinct()).all()
    # A ticket that was merged away keeps its subject and its asker.
    doomed = set(
        connection.scalars(select(tables.tickets.c.id).where(func.lower(tables.tickets.c.asker).in_(identities)))
    )
    removed = 0
    for ticket_id in ids:
        thread = messages.thread(connection, ticket_id)
        own = [each for each in thread if each.author.lower() in identities]
        rest = [each for each in thread if each.author.lower() not in identities]
        removed += len(own)
        ticket = tickets.get(connection, ticket_id)
        if ticket and any(each.role == "asker" for each in rest):
            doomed.discard(ticket_id)
            _cut_out(connection, ticket, own, rest, scrubber([each.post for each in own]))
        else:
            doomed.add(ticket_id)
    for batch in batches(list(doomed)):
        connection.execute(tables.tickets.delete().where(tables.tickets.c.merged_into.in_(batch)))
        tickets.delete(connection, batch)
    for table, column in ((tables.outbox, "asker"), (tables.votes, "voter"), (tables.events, "actor")):
        connection.execute(table.delete().where(func.lower(table.c[column]).in_(identities)))
    return removed, len(doomed)


def _cut_out(
    connection: Connection, ticket: Ticket, own: Sequence[Message], rest: Sequence[Message], scrub: Callable[[str], str]
) -> None:
    """From a ticket that someone else has asked in. The worker then diagnoses what is left."""
    has_asked = any(each.role == "asker" for each in own)
    # The bot's replies cite the asker's lines and fill in their values.
    gone = [*own, *(each for each in rest if has_asked and each.diagnosis is not None)]
    connection.execute(tables.messages.delete().where(tables.messages.c.id.in_([each.id for each in gone])))
    asker = next(each for each in rest if each.role == "asker")
    was_asker = any(each.author == ticket.asker for each in own)
    for message in rest:
        parts = tuple(
            replace(part, excerpts=tuple(replace(each, text=scrub(each.text)) for each in part.excerpts))
            for part in message.post.parts
        )
        post = replace(message.post, parts=parts)
        connection.execute(tables.messages.update().filter_by(id=message.id), {"post": post})
    for entry in connection.execute(
        select(tables.outbox.c.id, tables.outbox.c.text).filter_by(ticket_id=ticket.id)
    ).all():
        diagnosis = {"diagnosis": None} if has_asked else {}
        connection.execute(tables.outbox.update().filter_by(id=entry.id), {"text": scrub(entry.text), **diagnosis})
    for note in connection.execute(select(tables.events).filter_by(ticket_id=ticket.id, kind="note")).all():
        connection.execute(tables.events.update().filter_by(id=note.id), {"detail": scrub(note.detail)})
    scopes = {each.scope for each in own} - {each.scope for each in rest}
    keys = tables.thread_keys
    connection.execute(keys.delete().where(keys.c.ticket_id == ticket.id, keys.c.scope.in_(scopes)))
    learned.remove(connection, [learned.ticket_key(ticket.id)])
    messages.reindex(connection, ticket.id)
    if not has_asked:
        return
    connection.execute(tables.symptoms.delete().filter_by(ticket_id=ticket.id))
    changes: dict[str, object] = {"diagnosis": None, "draft": "", "version": ticket.version + 1, "trouble": ""}
    if was_asker:
        subject = asker.post.subject or scrub(asker.post.body).strip().partition("\n")[0][:200]
        changes |= {"asker": asker.author, "asker_name": asker.author_name, "subject": subject}
        changes |= {"scope": asker.scope, "visibility": "private", "archive_url": ""}
    if ticket.state in ("new", "open", "scheduled"):
        changes |= leases.due(ticket.updated_at)
    tickets.update(connection, ticket.id, **changes)
