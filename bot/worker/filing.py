"""Turns raw arrivals into masked messages, each on a new ticket or on the one that it follows up."""

import logging
import time
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from bot.channels import Bounce, Channel, Incoming, TemporaryError
from bot.loops import log_failure
from bot.plain_text import printable
from bot.settings import Settings
from bot.store import history, inbox, leases, messages, outbox, tables, tickets
from bot.store.database import OUTAGES, Database
from bot.store.records import Arrival, Priority, Role, Ticket
from bot.worker.delivery import report_failure
from classifiers.engine import Engine
from knowledge.posts.masking import mask_secrets
from knowledge.posts.post import Post, UnreadableError

log = logging.getLogger(__name__)

_MAX_SUBJECT = 200
_MAX_BATCH_BYTES = 16 * 2**20
_NOTHING = Incoming(post=Post("", ()), author="", venue="", scope="", mark="unreadable")


@dataclass(frozen=True, slots=True)
class Reading:
    arrival_id: int
    received_at: float
    incoming: Incoming | None
    trouble: str = ""


def file_arrivals(settings: Settings, database: Database, engine: Engine, channel: Channel, *, limit: int) -> int:
    """File a batch of the channel's arrivals, and return its size."""
    worker = settings.worker
    with leases.claim(database, tables.arrivals, channel.name, limit=limit, seconds=worker.lease_seconds) as claim:
        readings: list[Reading] = []
        size = 0
        for arrival_id in claim.ids:
            with database.read() as connection:
                arrival = inbox.get(connection, arrival_id)
            if arrival is None:
                continue
            try:
                readings.append(_read(channel, engine, arrival, patience=3600 * worker.give_up_hours))
            except TemporaryError as error:
                log.warning("arrival %d must wait: %s", arrival.id, error, extra={"arrival": arrival.id})
                with database.write(serial=False) as connection:
                    later = time.time() + (error.retry_after or worker.retry_seconds)
                    claim.settle(connection, [arrival.id], **leases.due(later))
            size += len(arrival.raw)
            if size > _MAX_BATCH_BYTES:
                _store(database, claim, channel, readings)
                readings, size = [], 0
        if readings:
            _store(database, claim, channel, readings)
    return len(claim.ids)


def _read(channel: Channel, engine: Engine, arrival: Arrival, *, patience: float) -> Reading:
    trouble = "Reading this message stopped the worker several times."
    try:
        if arrival.attempts <= leases.MAX_ATTEMPTS:
            return Reading(arrival.id, arrival.received_at, channel.read(arrival, engine))
    except OUTAGES:
        raise
    except (TemporaryError, UnreadableError) as error:
        if isinstance(error, TemporaryError) and time.time() < arrival.received_at + patience:
            raise
        trouble = f"This message could not be read: {mask_secrets(str(error))}"
    except Exception as error:
        log_failure(f"reading arrival {arrival.id} failed", error)
        trouble = f"This message crashed the reader ({type(error).__name__}). The service's log says where."
    return Reading(arrival.id, arrival.received_at, _salvage(channel, arrival), trouble)


def _salvage(channel: Channel, arrival: Arrival) -> Incoming:
    try:
        if arrival.attempts <= 2 * leases.MAX_ATTEMPTS:
            incoming = channel.salvage(arrival)
            return replace(incoming, mark=incoming.mark or "unreadable")
    except Exception as error:
        log_failure(f"salvaging arrival {arrival.id} failed", error)
    return _NOTHING


def _store(database: Database, claim: leases.Claim, channel: Channel, readings: list[Reading]) -> None:
    try:
        with database.write() as connection:
            held = claim.held(connection)
            mine = [reading for reading in readings if reading.arrival_id in held]
            for reading in mine:
                if reading.incoming:
                    _file(connection, channel.name, reading.incoming, reading.received_at, reading.trouble)
            inbox.finish(connection, claim, [reading.arrival_id for reading in mine])
    except OUTAGES:
        raise
    except Exception as error:
        if len(readings) > 1:
            for reading in readings:
                _store(database, claim, channel, [reading])
        elif readings[0].incoming is _NOTHING:
            raise
        else:
            _store(database, claim, channel, [_fall_back(database, channel, readings[0], error)])


def _fall_back(database: Database, channel: Channel, reading: Reading, error: Exception) -> Reading:
    """For a reading that cannot be stored: its salvage, or if it was that already, a bare ticket."""
    log_failure(f"storing arrival {reading.arrival_id} failed", error)
    with database.read() as connection:
        arrival = inbox.get(connection, reading.arrival_id)
    incoming = _salvage(channel, arrival) if arrival and not reading.trouble else _NOTHING
    trouble = f"This message could not be stored ({type(error).__name__}). The service's log says where."
    return replace(reading, incoming=incoming, trouble=trouble)


def _file(connection: Connection, channel: str, incoming: Incoming, received_at: float, trouble: str) -> None:
    if incoming.bounce and _report_bounce(connection, incoming.bounce):
        return
    found = messages.ticket_of(connection, (incoming.scope, *incoming.seen_in), incoming.thread_keys)
    ticket = tickets.get(connection, found) if found else None
    role = _role(connection, ticket, incoming)
    if ticket is None:
        ticket_id = _open_ticket(connection, channel, incoming, received_at)
    else:
        ticket_id = ticket.id
        if role != "machine":
            _follow_up(connection, ticket, role, received_at)
    # A colleague's answer belongs to the asker who was sent it. What they write to the bot alone is a new question.
    scope = ticket.scope if ticket and role != "asker" and ticket.scope in incoming.seen_in else incoming.scope
    if role != "machine" or incoming.mark == "own":
        messages.add_keys(connection, ticket_id, scope, incoming.thread_keys)
    if ticket and incoming.mark == "own":
        # The thread has the reply already.
        history.record(connection, ticket_id, "echoed", incoming.venue)
        return
    messages.add(
        connection,
        ticket_id,
        post=incoming.post,
        author=incoming.author,
        author_name=incoming.author_name,
        role=role,
        scope=scope,
        mark=incoming.mark,
        summons=incoming.summons,
        is_reply=incoming.is_reply,
        route=incoming.route,
        created_at=received_at,
    )
    if trouble and role != "machine":
        priority = max(Priority.TROUBLE, ticket.priority if ticket else 0)
        tickets.update(connection, ticket_id, trouble=trouble, priority=priority)


def _role(connection: Connection, ticket: Ticket | None, incoming: Incoming) -> Role:
    if incoming.mark not in ("", "unreadable"):
        return "machine"
    if ticket is None or incoming.summons or incoming.author == ticket.asker:
        return "asker"
    return "asker" if messages.has_asked(connection, ticket.id, incoming.author) else "person"


def _open_ticket(connection: Connection, channel: str, incoming: Incoming, received_at: float) -> int:
    post = incoming.post
    first_line = post.body.lstrip().lstrip("`\n").partition("\n")[0]
    subject = post.subject or first_line or ", ".join(part.name for part in post.parts if part.name)
    return tickets.create(
        connection,
        channel=channel,
        venue=incoming.venue,
        scope=incoming.scope,
        visibility=incoming.visibility,
        subject=printable(subject[:_MAX_SUBJECT]).strip(),
        asker=incoming.author,
        asker_name=incoming.author_name,
        archive_url=incoming.archive_url,
        created_at=received_at,
        due_at=received_at,
    )


def _follow_up(connection: Connection, ticket: Ticket, role: Role, received_at: float) -> None:
    first_reply_at = ticket.first_reply_at
    if role == "person":
        first_reply_at = first_reply_at or received_at
        if outbox.cancel_unbidden(connection, ticket.id):
            history.record(connection, ticket.id, "withdrawn")
    tickets.update(
        connection, ticket.id, version=ticket.version + 1, first_reply_at=first_reply_at, **leases.due(time.time())
    )


def _report_bounce(connection: Connection, bounce: Bounce) -> bool:
    if entry := outbox.by_key(connection, bounce.key):
        report_failure(connection, entry, bounce.reason)
    return entry is not None
