"""Makes learned threads of the imported messages and of the tickets that staff have worked on."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from bot.drafting import asked_post
from bot.loops import log_failure
from bot.replies import render_text
from bot.store import archive, learned, messages, records, tickets
from bot.store.database import Database
from bot.store.learned import LearnedThread
from classifiers.engine import Engine
from classifiers.labelling import as_post, label
from classifiers.likeness import sketch
from knowledge.archives.quoting import shortened, split_reply
from knowledge.archives.threads import Conversation, Heading, Message, bare_subject, group_threads, read_conversation
from knowledge.threads import OTHER

_BATCH = 200
_NEWEST_LABELLED = 10_000
"""A model learns only recent threads, so older ones are just indexed, in a quarter of the time."""
_NOTHING = Conversation(title="", opening="", answers=(), outcome="", asked_at=0, public=False, url="")


def learn_from_archive(
    database: Database, engine: Engine, edition: str, progress: Callable[[float], None] = lambda done: None
) -> None:
    """Bring the threads up to date with the messages. A thread's key is a digest of them, so only the changed are read.

    `engine` labels them. It has the bundled model, so that a learned model does not teach its successor.
    """
    with database.read() as connection:
        wanted = {key_of(thread): thread for thread in group_threads(archive.headings(connection))}
        known = learned.archive_editions(connection)
    with database.write() as connection:
        learned.remove(connection, [key for key in known if key not in wanted])
    newest = set(sorted(wanted, key=lambda key: wanted[key][0].sent_at)[-_NEWEST_LABELLED:])
    missing = [key for key in wanted if known.get(key) != edition]
    for number, batch in enumerate(archive.batches(missing, _BATCH)):
        with database.read() as connection:
            found = archive.get_many(connection, [heading.key for key in batch for heading in wanted[key]])
        threads = {key: [found[heading.key] for heading in wanted[key]] for key in batch}
        read = [_from_messages(engine, key, thread, edition, key in newest) for key, thread in threads.items()]
        with database.write() as connection:
            # Someone may have been forgotten meanwhile, or a list made private.
            now = archive.get_many(connection, list(found))
            current = [each for each in read if all(now[message.key] == message for message in threads[each.key])]
            learned.save(connection, current)
            for thread in threads.values():
                clear_traces(connection, [now[message.key] for message in thread])
        progress(min(1, (number + 1) * _BATCH / len(missing)))


def clear_traces(connection: Connection, thread: Sequence[Message]) -> None:
    """Replies repeat a forgotten person's words. A thread goes with its question, and else only the quotes go."""
    if thread[0].forgotten:
        archive.erase(connection, [message.key for message in thread if not message.forgotten])
    elif any(message.forgotten for message in thread):
        for message in thread:
            if message.quoted or message.attribution:
                archive.unquote(connection, message.key, message.text)


def key_of(thread: Sequence[Heading]) -> str:
    members = " ".join(f"{each.key}{each.public:d}{each.forgotten:d}{each.url}" for each in thread)
    return hashlib.blake2b(members.encode(), digest_size=12).hexdigest()


def _from_messages(engine: Engine, key: str, thread: Sequence[Message], edition: str, to_label: bool) -> LearnedThread:
    if any(message.forgotten for message in thread):
        thread = [replace(message, quoted="") for message in thread]
    return _learned(engine, key, read_conversation(thread) or _NOTHING, edition, to_label=to_label)


def _learned(
    engine: Engine, key: str, conversation: Conversation, edition: str, cause: str = "", *, to_label: bool = True
) -> LearnedThread:
    """A thread that teaches nothing gets an empty row, so that it is not read again."""
    question = shortened(conversation.question)
    post = as_post(conversation.title, question)
    terms, by_staff = b"", bool(cause)
    try:
        if question:
            terms = sketch(engine.study(post))
        if question and to_label:
            cause = cause or label(engine, conversation, engine.diagnose(post))
    except Exception as error:
        log_failure(f"labelling thread {key} failed", error)
    return LearnedThread(
        key=key,
        edition=edition,
        cause=cause,
        by_staff=by_staff,
        linkable=conversation.public and bool(conversation.answers) and cause != OTHER,
        asked_at=conversation.asked_at,
        title=conversation.title,
        url=conversation.url,
        knobs=conversation.knobs,
        sketch=terms,
        question=question,
    )


def learn_from_tickets(database: Database, engine: Engine, edition: str = "") -> None:
    """Learn the tickets that have changed. With an edition, also those that were read with another."""
    while True:
        with database.read() as connection:
            ids = learned.tickets_to_learn(connection, edition=edition or None, limit=_BATCH)
            found, threads = tickets.get_many(connection, ids), messages.threads(connection, ids)
        if not ids:
            return
        read = {each.id: _from_ticket(engine, each, threads[each.id], edition) for each in found.values()}
        with database.write() as connection:
            now = tickets.get_many(connection, ids).values()
            learned.save(connection, [read[each.id] for each in now if each == found[each.id]])
        if len(ids) < _BATCH:
            return


def _from_ticket(
    engine: Engine, ticket: records.Ticket, thread: Sequence[records.Message], edition: str
) -> LearnedThread:
    """Only the ticket's own scope counts: a merge may have brought in what other people said in private."""
    conversation, cause = _NOTHING, ""
    if not ticket.merged_into:
        post = asked_post(ticket, thread)
        replies = [each for each in thread if each.role in ("person", "staff") and each.scope == ticket.scope]
        conversation = Conversation(
            title=bare_subject(ticket.subject),
            opening="\n\n".join(part.text for part in post.parts),
            answers=tuple(shortened(split_reply(each.post.body).own) for each in replies),
            outcome="",
            asked_at=ticket.created_at,
            public=ticket.visibility == "public",
            url=ticket.archive_url,
        )
        cause = OTHER if ticket.staff_verdict == "no-question" else ticket.cause if ticket.staff_verdict else ""
    read = _learned(engine, learned.ticket_key(ticket.id), conversation, edition, cause)
    return replace(read, ticket_id=ticket.id, ticket_updated_at=ticket.updated_at)


def withdraw_links(connection: Connection, templates: Path | None) -> None:
    """A draft that waits must not link to a thread that has been forgotten or made private since."""
    dead = learned.tickets_with_dead_links(connection)
    for batch in archive.batches(list(dead)):
        for ticket in tickets.get_many(connection, batch).values():
            if ticket.diagnosis:
                diagnosis = replace(ticket.diagnosis, similar=dead[ticket.id])
                draft = ticket.draft and render_text(diagnosis, automatic=False, templates=templates)
                version = ticket.version + bool(draft)
                tickets.update(connection, ticket.id, diagnosis=diagnosis, draft=draft, version=version)
