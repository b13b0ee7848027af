"""Opens the database, brings its schema up to date, and hands out transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, Self

import alembic.command
import alembic.config
import alembic.util
import sqlalchemy
from filelock import FileLock
from sqlalchemy import URL, Connection, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError

from bot.settings import Settings
from bot.store.columns import SQLITE_PAGE_BYTES

OUTAGES = (OperationalError, InterfaceError, sqlalchemy.exc.TimeoutError)
"""The database is down, locked or full. The same work will succeed later."""

SQLITE_FILE = "condorbot.db"
_SQLITE_PRAGMAS = (
    f"page_size = {SQLITE_PAGE_BYTES}",
    "journal_mode = WAL",
    "synchronous = FULL",  # What was accepted survives a power cut.
    "foreign_keys = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
)
_WRITER_LOCK = int.from_bytes(b"condor")
# Alembic keeps its context in a global.
_migrating = threading.Lock()


class StoreError(Exception):
    """The database cannot be opened. The message gives the reason and holds no password."""


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = sqlalchemy.create_engine(
            url,
            hide_parameters=True,
            max_overflow=30,
            pool_pre_ping=not self.is_sqlite,
            connect_args={"timeout": 30, "isolation_level": None} if self.is_sqlite else {"connect_timeout": 10},
        )
        # SQLite's own waiting is by sleeping, which wastes most of a burst.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()
        if self.is_sqlite:
            sqlalchemy.event.listen(self.engine, "connect", _configure_sqlite)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    def read(self) -> Connection:
        """A context manager. Each statement sees what is committed by then."""
        return self.engine.connect()

    @contextmanager
    def write(self, *, serial: bool = True) -> Iterator[Connection]:
        """A transaction. Keep it short and never nest it: one serial transaction runs at a time, in all processes.

        So what it reads still holds when it writes. Work that needs no such promise passes `serial=False`, and runs
        side by side on PostgreSQL.
        """
        with self._writer, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif serial:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})")
            yield connection

    def migrate(self) -> None:
        config = alembic.config.Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with _migrating, self.write() as connection:
            config.attributes["connection"] = connection
            alembic.command.upgrade(config, "head")

    def rewrite(self) -> bool:
        """Leave no trace of deleted rows in SQLite's files, where pages keep stale copies. Slow. See erase_deleted."""
        if self.is_sqlite:
            with self._writer, closing(sqlite3.connect(str(self.engine.url.database), timeout=30)) as connection:
                connection.execute("VACUUM")
        return self.erase_deleted()

    def erase_deleted(self) -> bool:
        """Empty SQLite's write-ahead log, which still holds deleted rows. False if a reader is in the way."""
        if not self.is_sqlite:
            return True
        with self._writer, closing(sqlite3.connect(str(self.engine.url.database), timeout=0.05)) as connection:
            busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not busy


def open_database(settings: Settings) -> Database:
    """The database of these settings, created or upgraded as needed."""
    try:
        if settings.database.url:
            url = sqlalchemy.make_url(settings.database.url.get_secret_value())
            database = Database(url.set(drivername="postgresql+psycopg"))
            database.migrate()
            return database
        return _open_sqlite(settings.data_dir)
    except (ArgumentError, ValueError):
        raise StoreError("database.url is not of the form postgresql://user:password@host:port/name") from None
    except ModuleNotFoundError:
        raise StoreError("PostgreSQL needs psycopg: install condorbot with its `postgres` extra") from None
    except DBAPIError as error:
        raise StoreError(f"cannot open the database: {error.orig}") from None
    except alembic.util.CommandError as error:
        raise StoreError(f"the database was written by a newer condorbot: {error}") from None
    except OSError as error:
        raise StoreError(f"cannot use the data directory {settings.data_dir}: {error.strerror}") from None


def insert_if_new(connection: Connection, table: Table) -> sqlalchemy.Insert:
    """An INSERT that skips a row whose key is taken."""
    return _insert_if_new(connection.dialect.name, table)


@cache
def _insert_if_new(dialect: str, table: Table) -> sqlalchemy.Insert:
    return (sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)).on_conflict_do_nothing()


def _open_sqlite(data_dir: Path) -> Database:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data_dir / SQLITE_FILE
    # Two processes that turn on WAL in a new file at once fail rather than wait.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            path.touch(mode=0o600)
        database = Database(URL.create("sqlite", database=str(path.absolute())))
        database.migrate()
    return database


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
