"""What happened to each ticket, and staff's notes on it."""

import time

from sqlalchemy import Connection, select

from bot.store.records import Event
from bot.store.tables import events

_ADD = events.insert()


def record(connection: Connection, ticket_id: int, kind: str, detail: str = "", *, actor: str = "") -> None:
    connection.execute(
        _ADD, {"ticket_id": ticket_id, "actor": actor, "kind": kind, "detail": detail, "created_at": time.time()}
    )


def of_ticket(connection: Connection, ticket_id: int) -> list[Event]:
    rows = connection.execute(select(events).filter_by(ticket_id=ticket_id).order_by(events.c.id))
    return [Event(*row) for row in rows]
