"""Tickets, each with its diagnosis and draft."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, get_args

from sqlalchemy import Connection, Select, bindparam, func, select

from bot.store import search
from bot.store.records import State, Ticket
from bot.store.tables import drafts, events, messages, outbox, symptoms, thread_keys, tickets

_ALL = select(*((drafts if field.name in drafts.c else tickets).c[field.name] for field in fields(Ticket))).join_from(
    tickets, drafts
)
_BY_IDS = _ALL.where(tickets.c.id.in_(bindparam("ids", expanding=True)))
_ADD = tickets.insert().returning(tickets.c.id)
_ADD_DRAFT = drafts.insert()
_UPDATE = tickets.update().where(tickets.c.id == bindparam("ticket"))
_UPDATE_DRAFT = drafts.update().where(drafts.c.ticket_id == bindparam("ticket"))
_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True, slots=True)
class Filter:
    """None matches anything. An empty cause or assignee matches the tickets that have none."""

    states: Collection[State] = ()
    """By default all but the merged and those not yet diagnosed."""
    cause: str | None = None
    channel: str | None = None
    assignee: str | None = None
    created_after: float | None = None
    created_before: float | None = None
    updated_after: float | None = None
    words: str = ""


def create(connection: Connection, *, created_at: float, **values: Any) -> int:
    ticket_id: int = connection.execute(
        _ADD, {"created_at": created_at, "updated_at": created_at, **values}
    ).scalar_one()
    connection.execute(_ADD_DRAFT, {"ticket_id": ticket_id})
    return ticket_id


def get(connection: Connection, ticket_id: int) -> Ticket | None:
    return get_many(connection, [ticket_id]).get(ticket_id) if 0 < ticket_id <= _LARGEST_ID else None


def get_many(connection: Connection, ids: Collection[int]) -> dict[int, Ticket]:
    return {row.id: Ticket(*row) for row in connection.execute(_BY_IDS, {"ids": list(ids)})}


def update(connection: Connection, ticket_id: int, **values: Any) -> None:
    """Set any fields of a Ticket, and the lease's columns."""
    if drafted := {name: values.pop(name) for name in list(values) if name in drafts.c}:
        connection.execute(_UPDATE_DRAFT, {"ticket": ticket_id, **drafted})
    connection.execute(_UPDATE, {"ticket": ticket_id, "updated_at": time.time(), **values})


def find(connection: Connection, wanted: Filter, *, limit: int | None = 50, offset: int = 0) -> list[Ticket]:
    """A page of the queue: what needs a person first, then the latest. A search by words gives the newest first."""
    query = _matching(connection, wanted)
    if wanted.words.strip():
        query = query.order_by(search.index.c.rowid.desc())
    else:
        query = query.order_by(tickets.c.urgency.desc(), tickets.c.updated_at.desc(), tickets.c.id.desc())
    ids = connection.scalars(query.limit(limit).offset(offset)).all()
    found: dict[int, Ticket] = {}
    for start in range(0, len(ids), 1000):
        found |= get_many(connection, ids[start : start + 1000])
    return [found[ticket_id] for ticket_id in ids if ticket_id in found]


def count(connection: Connection, wanted: Filter, *, at_most: int | None = None) -> int:
    matches = _matching(connection, wanted).limit(at_most).subquery()
    return connection.execute(select(func.count()).select_from(matches)).scalar_one()


def columns_of(connection: Connection, wanted: Filter, names: Iterable[str]) -> Iterable[Sequence[Any]]:
    """Some fields of every match, by number."""
    query = _matching(connection, wanted).with_only_columns(*(tickets.c[name] for name in names))
    return connection.execute(query.order_by(tickets.c.id))


def count_by_state(connection: Connection, states: Collection[State] = get_args(State)) -> dict[State, int]:
    state = tickets.c.state
    rows = connection.execute(select(state, func.count()).where(state.in_(states)).group_by(state))
    return {row[0]: row[1] for row in rows}


def move_thread(connection: Connection, source: int, target: int) -> None:
    """Give one ticket's messages, replies, notes and future follow-ups to another."""
    for table in (messages, thread_keys, outbox):
        connection.execute(table.update().where(table.c.ticket_id == source).values(ticket_id=target))
    notes = events.update().where(events.c.ticket_id == source, events.c.kind == "note")
    connection.execute(notes.values(ticket_id=target))
    connection.execute(symptoms.delete().where(symptoms.c.ticket_id == source))


def delete(connection: Connection, ids: Collection[int]) -> None:
    search.remove(connection, ids)
    connection.execute(tickets.delete().where(tickets.c.id.in_(ids)))


def _matching(connection: Connection, wanted: Filter) -> Select[Any]:
    query = select(tickets.c.id)
    # SQLite takes all indexes to be equally good. A concatenation keeps it off all but that of the narrowest filter.
    in_period = wanted.created_after is not None and wanted.created_before is not None
    narrowest = "cause" if wanted.cause else "created_at" if in_period else None
    chosen = {name: value for name in ("cause", "assignee", "channel") if (value := getattr(wanted, name)) is not None}
    for name, values in ({"state": wanted.states} | {name: [value] for name, value in chosen.items()}).items():
        if values:
            narrowest = narrowest or name
            query = query.where((tickets.c[name] if name == narrowest else tickets.c[name] + "").in_(values))
    if not wanted.states:
        query = query.where(tickets.c.state.not_in(("new", "merged")))
    if wanted.created_after is not None:
        query = query.where(tickets.c.created_at >= wanted.created_after)
    if wanted.updated_after is not None:
        query = query.where(tickets.c.updated_at >= wanted.updated_after)
    if wanted.created_before is not None:
        query = query.where(tickets.c.created_at < wanted.created_before)
    if wanted.words.strip():
        # The sum keeps SQLite reading the matches in order, rather than searching once for each ticket.
        query = query.join(search.index, search.index.c.rowid + 0 == tickets.c.id)
        query = query.where(search.matches(connection, wanted.words))
    return query
