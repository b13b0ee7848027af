"""The threads that the bot has learned, from archives and from tickets."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields

from sqlalchemy import Connection, Text, and_, func, or_, select, type_coerce

from bot.store.archive import batches
from bot.store.tables import drafts, learned_threads, tickets
from classifiers.diagnosis import SimilarThread
from classifiers.similar import PublicThread

_THREADS = learned_threads.c
_MAX_LESSONS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class LearnedThread:
    key: str
    ticket_id: int | None = None
    ticket_updated_at: float | None = None
    edition: str
    """Of the code and the causes that it was read with."""
    cause: str
    """Empty where it is in doubt."""
    by_staff: bool = False
    linkable: bool
    """It is public and has an answer."""
    asked_at: float
    title: str
    url: str
    knobs: tuple[str, ...]
    sketch: bytes
    question: str


@dataclass(frozen=True, slots=True)
class Example:
    cause: str
    by_staff: bool
    asked_at: float
    title: str
    question: str


def ticket_key(ticket_id: int) -> str:
    return f"ticket:{ticket_id}"


def save(connection: Connection, threads: Sequence[LearnedThread]) -> None:
    """A changed thread gets a new row, which is how `revision` notices it."""
    remove(connection, [thread.key for thread in threads])
    if threads:
        rows = [{field.name: getattr(thread, field.name) for field in fields(thread)} for thread in threads]
        connection.execute(learned_threads.insert(), rows)


def remove(connection: Connection, keys: Sequence[str]) -> None:
    for batch in batches(keys):
        connection.execute(learned_threads.delete().where(_THREADS.key.in_(batch)))


def revision(connection: Connection, *, labelled: bool = False) -> tuple[int, int]:
    """Changes whenever a thread does."""
    query = select(func.count(), func.coalesce(func.max(_THREADS.id), 0))
    count, latest = connection.execute(query.where(_THREADS.cause != "") if labelled else query).one()
    return count, latest


def archive_editions(connection: Connection) -> dict[str, str]:
    rows = connection.execute(select(_THREADS.key, _THREADS.edition).where(_THREADS.ticket_id.is_(None)))
    return {row.key: row.edition for row in rows}


def tickets_to_learn(connection: Connection, *, edition: str | None, limit: int) -> Sequence[int]:
    """Those that have changed since they were learned or, with an edition, were learned with another."""
    teaches = or_(
        tickets.c.staff_verdict != "", and_(tickets.c.visibility == "public", tickets.c.first_reply_at.is_not(None))
    )
    changed = or_(and_(_THREADS.id.is_(None), teaches), _THREADS.ticket_updated_at != tickets.c.updated_at)
    query = select(tickets.c.id).outerjoin(learned_threads)
    query = query.where(changed if edition is None else or_(changed, _THREADS.edition != edition))
    return connection.scalars(query.limit(limit)).all()


def public_threads(connection: Connection) -> list[PublicThread]:
    columns = _THREADS.key, _THREADS.title, _THREADS.url, _THREADS.knobs, _THREADS.cause, _THREADS.sketch
    rows = connection.execute(select(*columns).where(_THREADS.linkable).order_by(_THREADS.asked_at.desc()))
    return [PublicThread(key, SimilarThread(*link), cause, sketch) for key, *link, cause, sketch in rows]


def tickets_with_dead_links(connection: Connection) -> dict[int, tuple[SimilarThread, ...]]:
    """Those whose diagnosis links to a thread that is gone or has become private, with the links that remain."""
    alive = {tuple(row) for row in connection.execute(select(_THREADS.title, _THREADS.url).where(_THREADS.linkable))}
    has_links = type_coerce(drafts.c.diagnosis, Text).contains('"similar":[{')
    return {
        ticket_id: kept
        for ticket_id, diagnosis in connection.execute(select(drafts.c.ticket_id, drafts.c.diagnosis).where(has_links))
        if (kept := tuple(each for each in diagnosis.similar if (each.title, each.url) in alive)) != diagnosis.similar
    }


def lessons(connection: Connection, causes: Collection[str]) -> dict[str, list[bytes]]:
    """The sketches of the latest threads that staff gave each of these causes."""
    query = select(_THREADS.cause, _THREADS.sketch).where(_THREADS.by_staff, _THREADS.cause.in_(causes))
    found: dict[str, list[bytes]] = defaultdict(list)
    for cause, sketch in connection.execute(query.order_by(_THREADS.asked_at.desc())):
        if len(found[cause]) < _MAX_LESSONS:
            found[cause].append(sketch)
    return found


def labelled(connection: Connection) -> list[tuple[int, str]]:
    """The id and cause of each labelled thread: those of staff first, and then the newest."""
    query = select(_THREADS.id, _THREADS.cause).where(_THREADS.cause != "")
    rows = connection.execute(query.order_by(_THREADS.by_staff.desc(), _THREADS.asked_at.desc(), _THREADS.key))
    return [(row.id, row.cause) for row in rows]


def examples(connection: Connection, ids: Sequence[int]) -> list[Example]:
    query = select(_THREADS.id, *(_THREADS[field.name] for field in fields(Example))).where(_THREADS.id.in_(ids))
    found = {row.id: Example(*row[1:]) for row in connection.execute(query)}
    return [found[each] for each in ids if each in found]


def totals(connection: Connection) -> dict[str, int]:
    counts = {
        "threads": func.count(),
        "labelled": func.count().filter(_THREADS.cause != ""),
        "by_staff": func.count().filter(_THREADS.by_staff),
        "linkable": func.count().filter(_THREADS.linkable),
    }
    row = connection.execute(select(*counts.values()).where(_THREADS.question != "")).one()
    return dict(zip(counts, row, strict=True))
