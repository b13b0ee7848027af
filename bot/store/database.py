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
import alembic.migration
import alembic.script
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
_MIGRATIONS = Path(__file__).with_name("migrations")
_SQLITE_PRAGMAS = (
    f"page_size = {SQLITE_PAGE_BYTES}",
    "journal_mode = WAL",
    "synchronous = FULL",  # What was accepted survives a power cut.
    "foreign_keys = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
)
# A server that vanishes without a word must end in an error, not in a wait of hours.
_POSTGRES_OPTIONS = {
    "application_name": "condorbot",
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
_OTHER_SESSIONS = (
    "SELECT 1 FROM pg_stat_activity"
    " WHERE datname = current_database() AND application_name = 'condorbot' AND pid <> pg_backend_pid()"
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
            connect_args={"timeout": 30, "isolation_level": None} if self.is_sqlite else _POSTGRES_OPTIONS,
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

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Every statement sees the same moment, and writers carry on."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    def migrate(self) -> None:
        with self.write() as connection:
            upgrade(connection)

    def is_up(self) -> bool:
        try:
            with self.read() as connection:
                connection.exec_driver_sql("SELECT 1 FROM alembic_version").all()
        except OUTAGES:
            return False
        return True

    def is_used_elsewhere(self) -> bool:
        """Whether another condorbot has it open. Ask before using it."""
        if not self.is_sqlite:
            with self.read() as connection:
                return connection.exec_driver_sql(_OTHER_SESSIONS).first() is not None
        with closing(sqlite3.connect(str(self.engine.url.database), timeout=0)) as probe:
            try:
                probe.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
            except sqlite3.DatabaseError as error:
                return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False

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


def open_database(settings: Settings, *, migrate: bool = True) -> Database:
    """The database of these settings, created or upgraded as needed."""
    try:
        if settings.database.url:
            url = sqlalchemy.make_url(settings.database.url.get_secret_value())
            database = Database(url.set(drivername="postgresql+psycopg"))
            if migrate:
                database.migrate()
            return database
        return _open_sqlite(settings.data_dir, migrate=migrate)
    except (ArgumentError, ValueError):
        raise StoreError("database.url is not of the form postgresql://user:password@host:port/name") from None
    except ModuleNotFoundError:
        raise StoreError("PostgreSQL needs psycopg: install condorbot with its `postgres` extra") from None
    except DBAPIError as error:
        raise StoreError(f"cannot open the database: {error.orig}") from None
    except OSError as error:
        raise StoreError(f"cannot use the data directory {settings.data_dir}: {error.strerror}") from None


def upgrade(connection: Connection, revision: str = "head") -> None:
    config = alembic.config.Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    try:
        with _migrating:
            alembic.command.upgrade(config, revision)
    except alembic.util.CommandError as error:
        raise StoreError(f"the data was written by a newer condorbot: {error}") from None


def revision_of(connection: Connection) -> str | None:
    """None for a database with no schema yet."""
    return alembic.migration.MigrationContext.configure(connection).get_current_revision()


def is_known_revision(revision: str) -> bool:
    return any(each.revision == revision for each in alembic.script.ScriptDirectory(_MIGRATIONS).walk_revisions())


def insert_if_new(connection: Connection, table: Table) -> sqlalchemy.Insert:
    """An INSERT that skips a row whose key is taken."""
    return _insert_if_new(connection.dialect.name, table)


@cache
def _insert_if_new(dialect: str, table: Table) -> sqlalchemy.Insert:
    return (sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)).on_conflict_do_nothing()


def _open_sqlite(data_dir: Path, *, migrate: bool) -> Database:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data_dir / SQLITE_FILE
    # Two processes that turn on WAL in a new file at once fail rather than wait.
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            path.touch(mode=0o600)
        database = Database(URL.create("sqlite", database=str(path.absolute())))
        if migrate:
            database.migrate()
    return database


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
