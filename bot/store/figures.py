"""The dashboard's figures. A ticket counts in the period in which it arrived; ignored and merged ones do not count."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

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
    """From a ticket's arrival to the first reply sent from here."""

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
    wait = tickets.c.first_reply_at - tickets.c.created_at
    replied = (*_QUESTIONS, tickets.c.first_reply_at.is_not(None))
    classes = select(*(_count(wait < bound) for bound in WAIT_BOUNDS), func.count()).where(*replied)
    below = connection.execute(classes, {"start": since}).one()
    counts = tuple(more - fewer for fewer, more in pairwise((0, *below)))
    # Only the class that holds the median is sorted.
    middle = (below[-1] - 1) // 2
    query = select(wait).where(*replied).order_by(wait).limit(1)
    shorter = 0
    for bound, count in zip(WAIT_BOUNDS, below, strict=False):
        if count > middle:
            query = query.where(wait < bound)
            break
        query, shorter = query.where(wait >= bound), count
    median = connection.scalar(query.offset(middle - shorter), {"start": since}) if below[-1] else None
    return Waits(median, counts)
