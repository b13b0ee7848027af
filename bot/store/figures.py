"""The dashboard's figures. A ticket counts in the period in which it arrived; ignored and merged ones do not count."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sqlalchemy import ColumnElement, Connection, Integer, Text, bindparam, cast, func, select

from bot.store import facets
from bot.store.tables import tickets, votes

WAIT_BOUNDS = (60, 600, 3600, 4 * 3600, 86400)
"""The seconds that part the classes of `Waits.counts`."""


@dataclass(frozen=True, slots=True)
class Period:
    start: float
    mail: int
    slack: int
    unchanged: int
    edited: int
    confirmed: int
    corrected: int
    helpful: int
    unhelpful: int


@dataclass(frozen=True, slots=True)
class Waits:
    """From a ticket's arrival to its first reply, whoever wrote it."""

    median: float | None
    counts: tuple[int, ...]


def _count(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count().filter(condition)


_QUESTIONS = (tickets.c.created_at >= bindparam("start"), tickets.c.state != "ignored", tickets.c.state != "merged")
# A query a period reads its stretch of one index, where GROUP BY would sort them all.
_TICKETS_OF_PERIOD = select(
    _count(tickets.c.channel == "mail"),
    _count(tickets.c.channel == "slack"),
    _count(tickets.c.sent_unchanged),
    _count(~tickets.c.sent_unchanged),
    _count(tickets.c.staff_verdict == "confirmed"),
    _count(tickets.c.staff_verdict == "corrected"),
).where(*_QUESTIONS, tickets.c.created_at < bindparam("end"))
_VOTES_OF_PERIOD = select(_count(votes.c.helpful), _count(~votes.c.helpful)).where(
    votes.c.created_at >= bindparam("start"), votes.c.created_at < bindparam("end")
)


def periods(connection: Connection, bounds: Sequence[float]) -> list[Period]:
    """The figures between each bound and the next."""
    found = []
    for start, end in pairwise(bounds):
        rows = (
            connection.execute(query, {"start": start, "end": end}) for query in (_TICKETS_OF_PERIOD, _VOTES_OF_PERIOD)
        )
        found.append(Period(start, *(count for row in rows for count in row.one())))
    return found


def top_causes(connection: Connection, since: float, limit: int) -> list[tuple[str, int]]:
    cause = facets.values_of("cause").c.value
    count = select(func.count()).where(*_QUESTIONS, tickets.c.cause == cause).scalar_subquery().label("tickets")
    rows = connection.execute(select(cause, count).order_by(count.desc(), cause).limit(limit), {"start": since})
    return [(row[0], row[1]) for row in rows if row[1]]


def top_corrections(connection: Connection, since: float, limit: int) -> list[tuple[str, str, int]]:
    """The bot's cause, which is empty where it had asked, the staff's, and how often."""
    pair = (tickets.c.bot_cause, tickets.c.cause)
    query = select(*pair, func.count()).where(*_QUESTIONS, tickets.c.staff_verdict == "corrected").group_by(*pair)
    rows = connection.execute(query.order_by(func.count().desc(), *pair).limit(limit), {"start": since})
    return [(row[0], row[1], row[2]) for row in rows]


def waits(connection: Connection, since: float) -> Waits:
    """In whole seconds. They come as one text, which takes a third of the time of classing and sorting in SQL."""
    wait = cast(cast(tickets.c.first_reply_at - tickets.c.created_at, Integer), Text)
    query = select(func.aggregate_strings(wait, " ")).where(*_QUESTIONS)
    seconds = np.sort(np.fromstring(connection.scalar(query, {"start": since}) or "", dtype=np.int64, sep=" "))
    counts = np.diff([0, *np.searchsorted(seconds, WAIT_BOUNDS), len(seconds)])
    return Waits(float(seconds[(len(seconds) - 1) // 2]) if len(seconds) else None, tuple(map(int, counts)))
