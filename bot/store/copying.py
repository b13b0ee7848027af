"""All rows of the store as JSON lines, in a form that either database takes back.

Tables are read as the database describes them, so a copy of an earlier schema loads into that schema.
"""

import base64
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from sqlalchemy import Column, Connection, LargeBinary, MetaData, Table, inspect, literal, select, text

from bot.store import search
from bot.store.columns import ErasableBytes
from bot.store.tables import metadata

_BATCH_BYTES = 2**20
# A first start fills these before anyone has used the site.
_FILLED_BY_STARTING = {"signing_keys", "staff_tokens", "sign_in_attempts"}
_COUNTERS = {
    "sqlite": "SELECT name, seq FROM sqlite_sequence",
    "postgresql": "SELECT regexp_replace(sequencename, '_id_seq$', ''), last_value FROM pg_sequences"
    " WHERE schemaname = current_schema() AND last_value IS NOT NULL",
}


def stored_tables(connection: Connection) -> list[Table]:
    """Each comes after those that it refers to."""
    found = MetaData()
    names = set(inspect(connection).get_table_names())
    found.reflect(connection, only=sorted(names & metadata.tables.keys()))
    if "raw_copies" in names:
        found.tables["raw_copies"].c.raw.type = ErasableBytes()
    if search.index.name in names:
        Table(search.index.name, found, *(Column(each.name, each.type) for each in search.index.c))
    return found.sorted_tables


def holds_data(connection: Connection) -> bool:
    used = (table for table in stored_tables(connection) if table.name not in _FILLED_BY_STARTING)
    return any(connection.scalar(select(literal(1)).select_from(table).limit(1)) for table in used)


def drop_all(connection: Connection) -> None:
    for table in reversed(stored_tables(connection)):
        table.drop(connection)
    connection.exec_driver_sql("DROP TABLE IF EXISTS alembic_version")


def dump(connection: Connection, table: Table) -> Iterator[bytes]:
    query = select(*(column for column in table.c if column.computed is None))
    # Few at a time, since one row may hold a whole mail.
    for row in connection.execute(query.execution_options(yield_per=20)):
        yield msgspec.json.encode({str(name): value for name, value in row._mapping.items()}) + b"\n"


def load(connection: Connection, table: Table, lines: Iterable[bytes]) -> None:
    binary = [column.name for column in table.c if isinstance(column.type, (LargeBinary, ErasableBytes))]
    rows: list[dict[str, Any]] = []
    size = 0
    for line in lines:
        row = msgspec.json.decode(line)
        rows.append(row | {name: base64.b64decode(row[name]) for name in binary})
        size += len(line)
        if size > _BATCH_BYTES:
            connection.execute(table.insert(), rows)
            rows, size = [], 0
    if rows:
        connection.execute(table.insert(), rows)


def counters(connection: Connection) -> dict[str, int]:
    """The last number that each table gave out, which may be that of a deleted row."""
    return {row[0]: row[1] for row in connection.exec_driver_sql(_COUNTERS[connection.dialect.name])}


def resume_counters(connection: Connection, last: dict[str, int]) -> None:
    for table in stored_tables(connection):
        if "id" not in table.c or table.c.id.type.python_type is not int:
            continue
        highest = connection.scalar(select(table.c.id).order_by(table.c.id.desc()).limit(1)) or 0
        values = {"name": table.name, "last": max(highest, last.get(table.name, 0))}
        if connection.dialect.name == "sqlite":
            connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
            connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
        elif values["last"]:
            connection.execute(text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"), values)
