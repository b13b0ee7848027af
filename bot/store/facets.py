"""Narrow views over many tickets, for the lists of the web queue."""

from functools import cache
from typing import Literal

from sqlalchemy import CTE, Connection, func, select

from bot.store.records import State
from bot.store.tables import tickets


def in_use(connection: Connection, name: Literal["cause", "assignee"]) -> list[str]:
    """Each value but the empty one, in order."""
    return [value for value in connection.scalars(select(values_of(name).c.value)) if value]


@cache
def values_of(name: Literal["cause", "assignee"]) -> CTE:
    """Hops along the column's index, where DISTINCT would read all of it. The last `value` is NULL."""
    column = tickets.c[name]
    values = select(func.min(column).label("value")).where(column > "").cte(recursive=True)
    following = select(func.min(column)).where(column > values.c.value).scalar_subquery()
    return values.union_all(select(following).where(values.c.value.is_not(None)))


def states_since(connection: Connection, since: float) -> dict[int, State]:
    rows = connection.execute(select(tickets.c.id, tickets.c.state).where(tickets.c.created_at >= since))
    return {row.id: row.state for row in rows}
