"""Deletes the tickets that have been quiet for longer than the site keeps them."""

import logging
import time

from sqlalchemy import select

from bot.store import search, tickets
from bot.store.database import Database
from bot.store.tables import arrivals, outbox
from bot.store.tables import tickets as ticket_rows

log = logging.getLogger(__name__)

PAUSE_SECONDS = 3600
_BATCH = 100
_DAY = 86400
# Mail servers try again for five days, and a second delivery must still be recognised.
_KEY_DAYS = 7


def expire(database: Database, days: int) -> bool:
    """Delete a batch, and tell whether more may be due. What needs a person or has work waiting is kept."""
    now, columns = time.time(), ticket_rows.c
    undelivered = select(outbox.c.id).where(outbox.c.ticket_id == columns.id, outbox.c.state == "pending").exists()
    expired = select(columns.id).where(
        columns.updated_at < now - days * _DAY, columns.state != "open", columns.due_at.is_(None), ~undelivered
    )
    with database.write() as connection:
        ids = connection.scalars(expired.limit(_BATCH)).all()
        tickets.delete(connection, ids)
    if ids:
        log.info("deleted %d tickets that had been quiet for %d days", len(ids), days)
    if len(ids) == _BATCH:
        return True
    before = now - max(days, _KEY_DAYS) * _DAY
    with database.write() as connection:
        connection.execute(arrivals.delete().where(arrivals.c.due_at.is_(None), arrivals.c.received_at < before))
        notes = outbox.delete().where(outbox.c.ticket_id.is_(None), outbox.c.due_at.is_(None))
        connection.execute(notes.where(outbox.c.created_at < before))
        search.compact(connection)
    database.erase_deleted()
    return False
