"""What waits to be delivered. An entry is queued in the transaction that decides to send it."""

import secrets
import time
from dataclasses import fields

from sqlalchemy import Connection, func, select

from bot.store.database import insert_if_new
from bot.store.leases import DONE
from bot.store.records import Outgoing, Route
from bot.store.tables import outbox
from classifiers.diagnosis import Diagnosis

_ALL = select(*(outbox.c[field.name] for field in fields(Outgoing))).order_by(outbox.c.id)


def enqueue(
    connection: Connection,
    channel: str,
    route: Route,
    text: str,
    *,
    kind: str = "reply",
    key: str | None = None,
    ticket_id: int | None = None,
    asker: str = "",
    staff: str = "",
    capped: bool = False,
    diagnosis: Diagnosis | None = None,
) -> str:
    """Queue an entry and return its key. An entry whose key was ever queued before is dropped."""
    now = time.time()
    key = key or secrets.token_hex(16)
    content = {"channel": channel, "kind": kind, "route": route, "text": text, "diagnosis": diagnosis}
    origin = {"ticket_id": ticket_id, "asker": asker, "staff": staff, "capped": capped}
    connection.execute(
        insert_if_new(connection, outbox), {"key": key, "created_at": now, "due_at": now, **content, **origin}
    )
    return key


def get(connection: Connection, entry_id: int) -> Outgoing | None:
    row = connection.execute(_ALL.where(outbox.c.id == entry_id)).first()
    return Outgoing(*row) if row else None


def by_key(connection: Connection, key: str) -> Outgoing | None:
    row = connection.execute(_ALL.where(outbox.c.key == key)).first()
    return Outgoing(*row) if row else None


def of_ticket(connection: Connection, ticket_id: int) -> list[Outgoing]:
    return [Outgoing(*row) for row in connection.execute(_ALL.where(outbox.c.ticket_id == ticket_id))]


def count_capped(connection: Connection, *, since: float, asker: str | None = None) -> int:
    """How many replies the bot has sent unbidden since then."""
    query = select(func.count()).where(outbox.c.capped, outbox.c.created_at >= since)
    return connection.execute(query if asker is None else query.where(outbox.c.asker == asker)).scalar_one()


def backlog(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(outbox.c.due_at.is_not(None))).scalar_one()


def mark_sent(connection: Connection, entry_id: int) -> None:
    # Its bounce may have been quicker.
    pending = outbox.update().filter_by(id=entry_id, state="pending")
    connection.execute(pending, {**DONE, "state": "sent", "error": "", "sent_at": time.time()})


def mark_failed(connection: Connection, entry_id: int, error: str) -> None:
    connection.execute(outbox.update().filter_by(id=entry_id), {**DONE, "state": "failed", "error": error})


def cancel_unbidden(connection: Connection, ticket_id: int) -> bool:
    """Withdraw the bot's own replies that have not left yet, and tell whether there were any."""
    waiting = outbox.update().filter_by(ticket_id=ticket_id, capped=True, state="pending", claim=None)
    return connection.execute(waiting, {**DONE, "state": "cancelled"}).rowcount > 0


def retry_failed(connection: Connection, ticket_id: int) -> bool:
    """Queue a ticket's failed entries again, and tell whether there were any."""
    failed = outbox.update().filter_by(ticket_id=ticket_id, state="failed")
    return connection.execute(failed, {"state": "pending", "failures": 0, "due_at": time.time()}).rowcount > 0
