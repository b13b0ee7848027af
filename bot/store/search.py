"""Full-text search over tickets: FTS5 on SQLite and a GIN index on PostgreSQL.

Words are split here, not by the database, so that both find the same tickets. A ticket is indexed as its set of words.
"""

import re
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, Text, bindparam, column, false, select, table, text

from bot.store.columns import Id

# Made by the first migration, and differently on each database.
index = table("ticket_search", column("rowid", Id), column("words", Text))

_WORD = re.compile(r"[^\W_]{1,40}")
_MAX_BYTES = 400_000  # Well within the megabyte that PostgreSQL allows a document.
_MAX_QUERY_WORDS = 32
_SHORTEST_PREFIX = 4

_WORDS_OF = select(index.c.words).where(index.c.rowid == bindparam("ticket"))
_ADD = index.insert()
_REPLACE = index.update().where(index.c.rowid == bindparam("ticket"))


def add(connection: Connection, ticket_id: int, content: str) -> None:
    known = connection.scalar(_WORDS_OF, {"ticket": ticket_id})
    words = " ".join(_words(f"{known or ''} {content}")).encode()[:_MAX_BYTES].decode(errors="ignore").strip()
    if known is None:
        connection.execute(_ADD, {"rowid": ticket_id, "words": words})
    elif words != known:
        connection.execute(_REPLACE, {"ticket": ticket_id, "words": words})


def remove(connection: Connection, ticket_ids: Collection[int]) -> None:
    connection.execute(index.delete().where(index.c.rowid.in_(ticket_ids)))


def compact(connection: Connection) -> None:
    """Drop the words of removed tickets, which FTS5 otherwise only marks as deleted."""
    if connection.dialect.name == "sqlite":
        connection.execute(text("INSERT INTO ticket_search (ticket_search) VALUES ('optimize')"))


def matches(connection: Connection, query: str) -> ColumnElement[bool]:
    """The condition that a row of `index` has every word of the query. A longer word also matches as a prefix."""
    words = _words(query)[:_MAX_QUERY_WORDS]
    if not words:
        return false()
    if connection.dialect.name == "sqlite":
        terms = " ".join(f'"{word}"' + "*" * _is_prefix(word) for word in words)
        return column("ticket_search", Text).bool_op("MATCH")(terms)
    terms = " & ".join(f"'{word}'" + ":*" * _is_prefix(word) for word in words)
    return column("document").bool_op("@@")(text("CAST(:terms AS tsquery)").bindparams(terms=terms))


def _words(content: str) -> list[str]:
    # A paste repeats itself, and splitting on spaces is far quicker than the pattern.
    return list(dict.fromkeys(_WORD.findall(" ".join(dict.fromkeys(content.casefold().split())))))


def _is_prefix(word: str) -> bool:
    return len(word) >= _SHORTEST_PREFIX and word.isalpha()
