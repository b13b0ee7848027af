"""Raw arrivals, from their acceptance until their masked form is stored."""

import time
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from bot.store.database import Database, insert_if_new
from bot.store.leases import DONE, Claim
from bot.store.records import Arrival
from bot.store.tables import arrivals, raw_copies

_ADD_RAW = raw_copies.insert()


def accept(
    database: Database,
    channel: str,
    key: str,
    raw: bytes,
    envelope: dict[str, Any] | None = None,
    *,
    received_at: float | None = None,
) -> bool:
    """Store an arrival durably, so that it may be acknowledged. False if this key has arrived before."""
    now = time.time()
    with database.write(serial=False) as connection:
        arrival_id = connection.scalar(
            insert_if_new(connection, arrivals).returning(arrivals.c.id),
            {"channel": channel, "key": key, "received_at": min(now, received_at or now), "due_at": now},
        )
        if arrival_id is not None:
            connection.execute(_ADD_RAW, {"arrival_id": arrival_id, "raw": raw, "envelope": envelope or {}})
    return arrival_id is not None


_GET = (
    select(*((raw_copies if field.name in raw_copies.c else arrivals).c[field.name] for field in fields(Arrival)))
    .join_from(arrivals, raw_copies)
    .where(arrivals.c.id == bindparam("id"))
)


def get(connection: Connection, arrival_id: int) -> Arrival | None:
    row = connection.execute(_GET, {"id": arrival_id}).first()
    return Arrival(*row) if row else None


def finish(connection: Connection, claim: Claim, ids: Collection[int]) -> None:
    """Delete the raw copies. Call it in the transaction that stores their masked form."""
    claim.settle(connection, ids, **DONE)
    connection.execute(raw_copies.delete().where(raw_copies.c.arrival_id.in_(ids)))


def is_waiting(connection: Connection, channel: str, key_prefix: str) -> bool:
    """Whether an arrival whose key starts so is yet to be filed."""
    waiting = arrivals.c.id.in_(select(raw_copies.c.arrival_id))
    # The concatenation keeps SQLite off the index of the channel's every arrival.
    wanted = (arrivals.c.channel + "" == channel, arrivals.c.key.startswith(key_prefix, autoescape=True))
    return connection.scalar(select(arrivals.c.id).where(waiting, *wanted).limit(1)) is not None


def backlog(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(raw_copies)).scalar_one()
