"""The messages of tickets, and the keys by which a follow-up finds its ticket."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, bindparam, select

from bot.store import search
from bot.store.database import insert_if_new
from bot.store.records import Message
from bot.store.tables import messages, thread_keys
from knowledge.posts.post import Post

_ADD = messages.insert()
_OF_TICKETS = (
    select(*(messages.c[field.name] for field in fields(Message)))
    .where(messages.c.ticket_id.in_(bindparam("ids", expanding=True)))
    .order_by(messages.c.id)
)
_BY_KEYS = select(thread_keys).where(thread_keys.c.key.in_(bindparam("keys", expanding=True)))


def add(connection: Connection, ticket_id: int, *, post: Post, author: str, author_name: str, **values: Any) -> None:
    """Store a message and make it searchable. `values` are the other fields of a Message."""
    connection.execute(
        _ADD, {"ticket_id": ticket_id, "post": post, "author": author, "author_name": author_name, **values}
    )
    search.add(connection, ticket_id, _searchable(post, author, author_name))


def thread(connection: Connection, ticket_id: int) -> list[Message]:
    return threads(connection, [ticket_id])[ticket_id]


def threads(connection: Connection, ticket_ids: Collection[int]) -> dict[int, list[Message]]:
    """Each ticket's messages, in the order of their arrival."""
    found = defaultdict(list)
    for row in connection.execute(_OF_TICKETS, {"ids": list(ticket_ids)}):
        found[row.ticket_id].append(Message(*row))
    return found


def has_asked(connection: Connection, ticket_id: int, author: str) -> bool:
    query = select(messages.c.id).filter_by(ticket_id=ticket_id, author=author, role="asker")
    return connection.scalar(query.limit(1)) is not None


def reindex(connection: Connection, ticket_id: int) -> None:
    """Bring the search index up to date after messages have been moved or deleted."""
    search.remove(connection, [ticket_id])
    for message in thread(connection, ticket_id):
        search.add(connection, ticket_id, _searchable(message.post, message.author, message.author_name))


def ticket_of(connection: Connection, scopes: Collection[str], keys: Collection[str]) -> int | None:
    """The oldest ticket that holds any of the keys, in any of the scopes."""
    rows = connection.execute(_BY_KEYS, {"keys": list(keys)})
    return min((row.ticket_id for row in rows if row.scope in scopes), default=None)


def add_keys(connection: Connection, ticket_id: int, scope: str, keys: Collection[str]) -> None:
    if keys:
        rows = [{"ticket_id": ticket_id, "scope": scope, "key": key} for key in keys]
        connection.execute(insert_if_new(connection, thread_keys), rows)


def _searchable(post: Post, author: str, author_name: str) -> str:
    return "\n".join([post.subject, author, author_name, *(f"{part.name}\n{part.text}" for part in post.parts)])
