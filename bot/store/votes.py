"""Askers' votes on answers. Staff see them; they train nothing."""

import time

from sqlalchemy import Connection, select

from bot.store.records import Vote
from bot.store.tables import votes


def record(connection: Connection, ticket_id: int, voter: str, cause: str, *, helpful: bool) -> None:
    """A person has one vote on each cause of a ticket: the latest."""
    ballot = {"ticket_id": ticket_id, "voter": voter, "cause": cause}
    connection.execute(votes.delete().filter_by(**ballot))
    connection.execute(votes.insert(), {**ballot, "helpful": helpful, "created_at": time.time()})


def of_ticket(connection: Connection, ticket_id: int) -> list[Vote]:
    rows = connection.execute(select(votes).filter_by(ticket_id=ticket_id).order_by(votes.c.created_at))
    return [Vote(*row) for row in rows]
