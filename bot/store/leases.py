"""Claims on rows of a work queue, so that each is handled by one process, and by another if that one dies.

A row is due when `due_at` has passed, and done when it is NULL. A claim moves `due_at` ahead and keeps moving it while
its holder lives. Results are written only while the claim still stands. `attempts` counts the claims since the row was
last handed back, so a high count means that its holders keep dying.
"""

import secrets
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, select

from bot.store.database import OUTAGES, Database

DONE: dict[str, Any] = {"due_at": None, "claim": None, "attempts": 0}
MAX_ATTEMPTS = 6
_ALONE_FROM_ATTEMPT = 2


def due(at: float) -> dict[str, Any]:
    """The values that make a row due at that time, and void any claim on it."""
    return {**DONE, "due_at": at}


@dataclass(frozen=True, slots=True)
class Claim:
    table: Table
    token: str
    ids: tuple[int, ...]

    def held(self, connection: Connection) -> set[int]:
        """The rows that are still this claim's, locked until the transaction ends."""
        return set(connection.scalars(self._rows().with_for_update()))

    def settle(self, connection: Connection, ids: Collection[int], **values: Any) -> bool:
        """Write to those of the rows that are still this claim's, and tell whether there were any."""
        mine = self.table.update().where(self.table.c.id.in_(ids), self.table.c.claim == self.token)
        return connection.execute(mine, values).rowcount > 0

    def postpone(self, connection: Connection, **values: Any) -> None:
        # Skipping locked rows, which are being settled, rules out a deadlock.
        rows = self._rows().with_for_update(skip_locked=True)
        connection.execute(self.table.update().where(self.table.c.id.in_(rows)), values)

    def _rows(self) -> Select[Any]:
        return select(self.table.c.id).where(self.table.c.id.in_(self.ids), self.table.c.claim == self.token)


@contextmanager
def claim(database: Database, table: Table, channel: str, *, limit: int, seconds: float) -> Iterator[Claim]:
    """Claim up to `limit` due rows of a channel, for as long as the block runs."""
    taken = _take(database, table, channel, limit, seconds)
    if not taken.ids:
        yield taken
        return
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(seconds / 3):
            with suppress(*OUTAGES), database.write(serial=False) as connection:
                taken.postpone(connection, due_at=time.time() + seconds)

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield taken
    except OUTAGES:
        # Not the rows' fault, so it must not count against them.
        with suppress(*OUTAGES), database.write(serial=False) as connection:
            taken.postpone(connection, **due(time.time()))
        raise
    finally:
        finished.set()


def _take(database: Database, table: Table, channel: str, limit: int, seconds: float) -> Claim:
    token = secrets.token_hex(8)
    wanted = {"now": time.time(), "channel": channel, "limit": limit}
    with database.read() as connection:
        if connection.execute(_due_rows(table), wanted).first() is None:
            return Claim(table, token, ())
    with database.write(serial=False) as connection:
        rows = connection.execute(_due_rows(table).with_for_update(skip_locked=True), wanted).all()
        # A row that may be what kills its holder goes alone, so that it takes no others down with it.
        ids = [row.id for row in rows if row.attempts >= _ALONE_FROM_ATTEMPT][:1] or [row.id for row in rows]
        connection.execute(
            table.update()
            .where(table.c.id.in_(ids))
            .values(claim=token, due_at=time.time() + seconds, attempts=table.c.attempts + 1)
        )
    return Claim(table, token, tuple(sorted(ids)))


@cache
def _due_rows(table: Table) -> Select[Any]:
    # The concatenation keeps SQLite on the index of `due_at`, and off that of the channel's every row.
    in_channel = table.c.channel + "" == bindparam("channel")
    query = select(table.c.id, table.c.attempts).where(table.c.due_at <= bindparam("now"), in_channel)
    return query.order_by(table.c.due_at).limit(bindparam("limit"))
