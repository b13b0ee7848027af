"""The schema. A change here needs the same change in migrations/versions; a test compares the two."""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Computed,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    UniqueConstraint,
)

from bot.store.columns import AnyText, ErasableBytes, Id, Json
from classifiers.diagnosis import Diagnosis
from knowledge.catalogue import Cause
from knowledge.posts.post import Post

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def text(name: str) -> Column[str]:
    return Column(name, AnyText, nullable=False, server_default="")


def count(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, server_default="0")


def ticket_id(**options: Any) -> Column[int]:
    """Deleting a ticket deletes all that hangs on it."""
    return Column("ticket_id", Id, ForeignKey("tickets.id", ondelete="CASCADE"), **{"nullable": False, **options})


def lease() -> list[Column[Any]]:
    """The columns that make a table a work queue: see leases.py."""
    return [Column("due_at", Double), Column("claim", AnyText), count("attempts")]


arrivals = Table(
    "arrivals",
    metadata,
    Column("id", Id, primary_key=True),
    text("channel"),
    text("key"),
    Column("received_at", Double, nullable=False),
    *lease(),
    UniqueConstraint("channel", "key"),
    Index(None, "due_at"),
)

# Apart from `arrivals`, whose rows stay to recognise a redelivery, and so that a claim does not rewrite megabytes.
raw_copies = Table(
    "raw_copies",
    metadata,
    Column("arrival_id", Id, ForeignKey("arrivals.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("raw", ErasableBytes, nullable=False),
    Column("envelope", Json(dict[str, Any]), nullable=False),
)

# Narrow, so that the inbox and the dashboard scan little. The bulk is in `drafts` and `messages`.
tickets = Table(
    "tickets",
    metadata,
    Column("id", Id, primary_key=True),
    text("channel"),
    text("venue"),
    text("scope"),
    Column("visibility", AnyText, nullable=False, server_default="private"),
    text("subject"),
    text("asker"),
    text("asker_name"),
    text("archive_url"),
    Column("state", AnyText, nullable=False, server_default="new"),
    count("priority"),
    Column(
        "urgency",
        Integer,
        Computed("CASE state WHEN 'open' THEN 2 + priority WHEN 'scheduled' THEN 1 ELSE 0 END", persisted=True),
    ),
    text("assignee"),
    count("version"),
    text("rule"),
    text("trouble"),
    Column("verdict", AnyText),
    text("cause"),
    Column("confidence", Double, nullable=False, server_default="0"),
    text("bot_cause"),
    text("staff_verdict"),
    Column("judged_at", Double),
    Column("sent_unchanged", Boolean),
    Column("merged_into", Id),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("first_reply_at", Double),
    Column("resolved_at", Double),
    *lease(),
    Index(None, "urgency", "updated_at"),
    Index(None, "state", "urgency", "updated_at"),
    Index(None, "cause", "urgency", "updated_at"),
    Index(None, "channel", "urgency", "updated_at"),
    Index(None, "assignee", "urgency", "updated_at"),
    # These three are the dashboard's.
    Index("ix_tickets_figures", "created_at", "state", "first_reply_at", "channel", "sent_unchanged", "staff_verdict"),
    Index(None, "cause", "created_at", "state"),
    Index("ix_tickets_corrections", "staff_verdict", "created_at", "state", "bot_cause", "cause"),
    Index(None, "judged_at"),
    Index(None, "due_at"),
    # A deleted ticket's number is never given out again, since links and buttons may still name it.
    sqlite_autoincrement=True,
)

drafts = Table(
    "drafts",
    metadata,
    ticket_id(primary_key=True, autoincrement=False),
    Column("diagnosis", Json(Diagnosis)),
    text("draft"),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Id, primary_key=True),
    ticket_id(index=True),
    text("scope"),
    text("role"),
    text("mark"),
    text("author"),
    text("author_name"),
    Column("summons", Boolean, nullable=False, default=False),
    Column("is_reply", Boolean, nullable=False, default=False),
    Column("created_at", Double, nullable=False),
    Column("route", Json(dict[str, Any]), nullable=False),
    Column("diagnosis", Json(Diagnosis)),
    Column("post", Json(Post), nullable=False),
    Index(None, "author"),
)

thread_keys = Table(
    "thread_keys",
    metadata,
    Column("key", AnyText, primary_key=True),
    Column("scope", AnyText, primary_key=True),
    ticket_id(index=True),
)

events = Table(
    "events",
    metadata,
    Column("id", Id, primary_key=True),
    ticket_id(index=True),
    text("actor"),
    text("kind"),
    text("detail"),
    Column("created_at", Double, nullable=False),
)

votes = Table(
    "votes",
    metadata,
    ticket_id(primary_key=True),
    Column("voter", AnyText, primary_key=True),
    Column("cause", AnyText, primary_key=True),
    Column("helpful", Boolean, nullable=False),
    Column("created_at", Double, nullable=False, index=True),
)

# A row has a cause and a host, or the shape of an unexplained error and one line of that shape.
symptoms = Table(
    "symptoms",
    metadata,
    Column("id", Id, primary_key=True),
    ticket_id(index=True),
    text("cause"),
    text("host"),
    text("shape"),
    text("line"),
    Column("seen_at", Double, nullable=False, index=True),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", AnyText, nullable=False, unique=True),
    text("channel"),
    text("kind"),
    ticket_id(nullable=True, index=True),
    text("asker"),
    text("staff"),
    Column("capped", Boolean, nullable=False),
    Column("state", AnyText, nullable=False, server_default="pending"),
    count("failures"),
    text("error"),
    Column("created_at", Double, nullable=False),
    Column("sent_at", Double),
    *lease(),
    Column("route", Json(dict[str, Any]), nullable=False),
    text("text"),
    Column("diagnosis", Json(Diagnosis)),
    Index(None, "due_at"),
    Index(None, "capped", "created_at", "asker"),
)

archived_messages = Table(
    "archived_messages",
    metadata,
    Column("key", AnyText, primary_key=True),
    Column("parents", Json(tuple[str, ...]), nullable=False),
    Column("sent_at", Double, nullable=False),
    Column("public", Boolean, nullable=False),
    Column("forgotten", Boolean, nullable=False),
    *map(text, ("subject", "author", "account", "author_name", "url", "attribution", "text", "quoted")),
)

forgotten_people = Table("forgotten_people", metadata, Column("digest", AnyText, primary_key=True))

learned_threads = Table(
    "learned_threads",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", AnyText, nullable=False, unique=True),
    ticket_id(nullable=True),
    Column("ticket_updated_at", Double),
    text("edition"),
    text("cause"),
    Column("by_staff", Boolean, nullable=False),
    Column("linkable", Boolean, nullable=False),
    Column("asked_at", Double, nullable=False),
    text("title"),
    text("url"),
    Column("knobs", Json(tuple[str, ...]), nullable=False),
    Column("sketch", LargeBinary, nullable=False),
    text("question"),
    Index(None, "ticket_id", "ticket_updated_at"),
    Index(None, "cause"),
    sqlite_autoincrement=True,
)

site_causes = Table(
    "site_causes",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("cause", Json(Cause), nullable=False),
    text("staff"),
    Column("saved_at", Double, nullable=False),
)

trainings = Table(
    "trainings",
    metadata,
    Column("id", Id, primary_key=True),
    *map(text, ("token", "state", "fingerprint", "basis", "report")),
    Column("learned_until", Double, nullable=False),
    Column("started_at", Double, nullable=False),
)

# A model's files as one zip, in pieces, so that storing it never holds up the other writers for long.
model_pieces = Table(
    "model_pieces",
    metadata,
    Column("training_id", Id, ForeignKey("trainings.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

staff_accounts = Table(
    "staff_accounts",
    metadata,
    Column("name", AnyText, primary_key=True),
    text("password_hash"),
    Column("created_at", Double, nullable=False),
)

# Sessions, and with no name the one-time links. Only a token's digest is kept, so a backup signs nobody in.
staff_tokens = Table(
    "staff_tokens",
    metadata,
    Column("digest", AnyText, primary_key=True),
    Column("name", AnyText, ForeignKey("staff_accounts.name", ondelete="CASCADE")),
    Column("expires_at", Double, nullable=False),
)

sign_in_attempts = Table(
    "sign_in_attempts",
    metadata,
    Column("id", Id, primary_key=True),
    text("name"),
    text("address"),
    Column("created_at", Double, nullable=False),
)

signing_keys = Table("signing_keys", metadata, Column("purpose", AnyText, primary_key=True), text("key"))
