"""The messages imported from archives, and the people who have been forgotten."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from typing import TypeVar

from sqlalchemy import Connection, bindparam, select

from bot.store.database import insert_if_new
from bot.store.tables import archived_messages, forgotten_people
from knowledge.archives.threads import Heading, Message

T = TypeVar("T")

_FIELDS = [field.name for field in fields(Message)]
_HEADING_FIELDS = [field.name for field in fields(Heading)]
_BY_KEYS = archived_messages.c.key.in_(bindparam("keys", expanding=True))
_ERASED = dict.fromkeys(("subject", "author", "account", "author_name", "text", "quoted", "attribution", "url"), "")


def batches(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def add(connection: Connection, messages: Sequence[Message], *, set_visibility: bool) -> int:
    """Store those that are new, and return their number. A known message may gain a link or change its visibility."""
    columns = archived_messages.c
    query = select(columns.key, columns.public, columns.url, columns.forgotten).where(_BY_KEYS)
    known = {row.key: row for row in connection.execute(query, {"keys": [each.key for each in messages]})}
    new: dict[str, dict[str, object]] = {}
    for message in messages:
        if (row := known.get(message.key)) is None:
            new.setdefault(message.key, {name: getattr(message, name) for name in _FIELDS})
            continue
        public, url = message.public if set_visibility else row.public, message.url or row.url
        if (public, url) != (row.public, row.url) and not row.forgotten:
            connection.execute(archived_messages.update().filter_by(key=row.key), {"public": public, "url": url})
    if new:
        connection.execute(archived_messages.insert(), list(new.values()))
    return len(new)


def headings(connection: Connection) -> list[Heading]:
    rows = connection.execute(select(*(archived_messages.c[name] for name in _HEADING_FIELDS)))
    return [Heading(**dict(zip(_HEADING_FIELDS, row, strict=True))) for row in rows]


def get_many(connection: Connection, keys: Sequence[str]) -> dict[str, Message]:
    query = select(*(archived_messages.c[name] for name in _FIELDS)).where(_BY_KEYS)
    return {
        row.key: Message(**dict(zip(_FIELDS, row, strict=True)))
        for batch in batches(keys)
        for row in connection.execute(query, {"keys": batch})
    }


def senders(connection: Connection) -> list[Message]:
    """Every message, with only its author and whom it quotes."""
    names = ("key", "author", "account", "author_name", "attribution")
    rows = connection.execute(select(*(archived_messages.c[name] for name in names)))
    return [Message(**dict(zip(names, row, strict=True))) for row in rows]


def erase(connection: Connection, keys: Sequence[str]) -> None:
    """Only its place in its thread is kept, so that importing it again does not bring it back."""
    for batch in batches(keys):
        connection.execute(
            archived_messages.update().where(_BY_KEYS).values(forgotten=True, **_ERASED), {"keys": batch}
        )


def unquote(connection: Connection, key: str, text: str) -> None:
    connection.execute(archived_messages.update().filter_by(key=key), {"text": text, "quoted": "", "attribution": ""})


def person_digest(identity: str) -> str:
    return hashlib.sha256(identity.casefold().encode(errors="replace")).hexdigest()


def add_forgotten(connection: Connection, identities: Collection[str]) -> None:
    rows = [{"digest": person_digest(identity)} for identity in identities]
    connection.execute(insert_if_new(connection, forgotten_people), rows)


def forgotten(connection: Connection) -> set[str]:
    """Their digests."""
    return set(connection.scalars(select(forgotten_people.c.digest)))
