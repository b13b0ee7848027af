"""Symptoms that tickets share: the same cause on the same host, or the same unexplained error."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, select

from bot.store.tables import symptoms
from classifiers.diagnosis import Diagnosis

_MAX_HOSTS = 10
_MAX_SHAPES = 5
_MAX_LINE = 300
# A word with a digit, a slash, an @ or an inner dot: a time, an ID, a path or a host.
_VARIABLE = re.compile(r"[\d/\\@]|\w\.\w")
_BEFORE_A_NAME = ("user", "owner", "account", "group", "project")

_CLEAR = symptoms.delete().where(symptoms.c.ticket_id == bindparam("ticket"))
_ADD = symptoms.insert()


@dataclass(frozen=True, slots=True)
class Incident:
    """It has a cause and a host, or the shape of an error and the latest line of that shape."""

    cause: str
    host: str
    shape: str
    line: str
    ticket_ids: tuple[int, ...]
    first_seen_at: float
    last_seen_at: float


def error_shape(line: str) -> str:
    """An error line without the parts that differ from one report to the next."""
    return " ".join(filter(None, fixed_words(line[:_MAX_LINE].lower())))


def fixed_words(line: str) -> list[str]:
    """Its words, with an empty one for each time, ID, path, host or user's name."""
    words = line.split()
    return [
        "" if _VARIABLE.search(word) or before.lower().rstrip(":") in _BEFORE_A_NAME else word
        for before, word in zip(["", *words], words, strict=False)
    ]


def record(connection: Connection, ticket_id: int, diagnosis: Diagnosis, seen_at: float) -> None:
    """Replace a ticket's symptoms with those of this diagnosis."""
    connection.execute(_CLEAR, {"ticket": ticket_id})
    blank = {"ticket_id": ticket_id, "seen_at": seen_at, "cause": "", "host": "", "shape": "", "line": ""}
    rows = []
    if diagnosis.verdict == "answer":
        hosts = list(dict.fromkeys(host.lower() for host in diagnosis.hosts))
        rows = [{**blank, "cause": diagnosis.causes[0].id, "host": host} for host in hosts[:_MAX_HOSTS]]
    elif diagnosis.verdict == "ask":
        errors = (error.text[:_MAX_LINE] for error in diagnosis.unexplained)
        lines = {error_shape(error): error for error in errors}
        rows = [{**blank, "shape": shape, "line": line} for shape, line in lines.items() if shape][:_MAX_SHAPES]
    if rows:
        connection.execute(_ADD, rows)


def find(connection: Connection, *, since: float, min_tickets: int = 2) -> list[Incident]:
    """The symptoms seen since then, the most widely shared first."""
    groups = defaultdict(list)
    for row in connection.execute(select(symptoms).where(symptoms.c.seen_at >= since).order_by(symptoms.c.seen_at)):
        groups[row.cause, row.host, row.shape].append(row)
    incidents = [
        Incident(*symptom, rows[-1].line, tuple(row.ticket_id for row in rows), rows[0].seen_at, rows[-1].seen_at)
        for symptom, rows in groups.items()
        if len(rows) >= min_tickets
    ]
    return sorted(incidents, key=lambda incident: (len(incident.ticket_ids), incident.last_seen_at), reverse=True)


@dataclass(frozen=True, slots=True)
class UnexplainedError:
    digest: str
    tickets: int
    ticket_id: int
    """One of them, the latest to show it."""
    line: str


def shape_digest(shape: str) -> str:
    return hashlib.blake2b(shape.encode(errors="replace"), digest_size=8).hexdigest()


def unexplained(connection: Connection, *, since: float, limit: int) -> list[UnexplainedError]:
    """The errors in tickets that have no cause, the most frequent first."""
    tickets, latest = func.count().label("tickets"), func.max(symptoms.c.id).label("latest")
    shapes = select(tickets, latest).where(symptoms.c.shape != "", symptoms.c.seen_at >= since)
    top = shapes.group_by(symptoms.c.shape).order_by(tickets.desc(), latest.desc()).limit(limit).subquery()
    query = select(symptoms.c.shape, top.c.tickets, symptoms.c.ticket_id, symptoms.c.line)
    query = query.join_from(top, symptoms, symptoms.c.id == top.c.latest)
    rows = connection.execute(query.order_by(top.c.tickets.desc(), top.c.latest.desc()))
    return [UnexplainedError(shape_digest(shape), *rest) for shape, *rest in rows]
