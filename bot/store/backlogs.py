"""How much work waits at each stage of a post's way."""

from sqlalchemy import Connection, func, select

from bot.store.tables import arrivals, outbox, tickets

_STAGES = {
    "reading": select(func.count(), func.min(arrivals.c.received_at)).where(arrivals.c.due_at.is_not(None)),
    "triage": select(func.count(), func.min(tickets.c.updated_at)).where(
        tickets.c.due_at.is_not(None), tickets.c.state != "scheduled"
    ),
    "delivery": select(func.count(), func.min(outbox.c.created_at)).where(outbox.c.due_at.is_not(None)),
}


def by_stage(connection: Connection) -> dict[str, tuple[int, float | None]]:
    """The count, and since when the oldest has waited."""
    rows = {stage: connection.execute(query).one() for stage, query in _STAGES.items()}
    return {stage: (row[0], row[1]) for stage, row in rows.items()}
