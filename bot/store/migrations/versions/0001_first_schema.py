"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text(), server_default="", nullable=False)


def upgrade() -> None:
    create_ticket_tables()
    create_search_index()
    create_learning_tables()
    create_staff_tables()


def create_staff_tables() -> None:
    op.create_table(
        "staff_accounts",
        sa.Column("name", sa.Text(), nullable=False),
        text("password_hash"),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_staff_accounts"),
    )
    op.create_table(
        "staff_tokens",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["name"], ["staff_accounts.name"], name="fk_staff_tokens_name", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", name="pk_staff_tokens"),
    )
    op.create_table(
        "sign_in_attempts",
        sa.Column("id", ID, nullable=False),
        text("name"),
        text("address"),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_attempts"),
    )
    op.create_table(
        "signing_keys",
        sa.Column("purpose", sa.Text(), nullable=False),
        text("key"),
        sa.PrimaryKeyConstraint("purpose", name="pk_signing_keys"),
    )


def create_learning_tables() -> None:
    op.create_table(
        "archived_messages",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("parents", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.Double(), nullable=False),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.Column("forgotten", sa.Boolean(), nullable=False),
        *map(text, ("subject", "author", "account", "author_name", "url", "attribution", "text", "quoted")),
        sa.PrimaryKeyConstraint("key", name="pk_archived_messages"),
    )
    op.create_table(
        "forgotten_people",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_forgotten_people"),
    )
    op.create_table(
        "learned_threads",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("ticket_id", ID),
        sa.Column("ticket_updated_at", sa.Double()),
        text("edition"),
        text("cause"),
        sa.Column("by_staff", sa.Boolean(), nullable=False),
        sa.Column("linkable", sa.Boolean(), nullable=False),
        sa.Column("asked_at", sa.Double(), nullable=False),
        text("title"),
        text("url"),
        sa.Column("knobs", sa.Text(), nullable=False),
        sa.Column("sketch", sa.LargeBinary(), nullable=False),
        text("question"),
        sa.ForeignKeyConstraint(["ticket_id"], ["tickets.id"], name="fk_learned_threads_ticket_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_learned_threads"),
        sa.UniqueConstraint("key", name="uq_learned_threads_key"),
        sqlite_autoincrement=True,
    )
    for columns in (["ticket_id", "ticket_updated_at"], ["cause"]):
        op.create_index(f"ix_learned_threads_{'_'.join(columns)}", "learned_threads", columns)
    op.create_table(
        "site_causes",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        text("staff"),
        sa.Column("saved_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_site_causes"),
    )
    op.create_table(
        "trainings",
        sa.Column("id", ID, nullable=False),
        *map(text, ("token", "state", "fingerprint", "basis", "report")),
        sa.Column("learned_until", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_trainings"),
    )
    op.create_table(
        "model_pieces",
        sa.Column("training_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["training_id"], ["trainings.id"], name="fk_model_pieces_training_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("training_id", "position", name="pk_model_pieces"),
    )


def create_search_index() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE ticket_search USING fts5(words, tokenize = ascii, detail = none)")
        return
    op.execute(
        "CREATE TABLE ticket_search (rowid bigint PRIMARY KEY, words text NOT NULL,"
        " document tsvector GENERATED ALWAYS AS (array_to_tsvector(string_to_array(words, ' '))) STORED)"
    )
    op.execute("CREATE INDEX ix_ticket_search_document ON ticket_search USING gin (document)")


def create_ticket_tables() -> None:
    op.create_table(
        "arrivals",
        sa.Column("id", ID, nullable=False),
        text("channel"),
        text("key"),
        sa.Column("received_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double()),
        sa.Column("claim", sa.Text()),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_arrivals"),
        sa.UniqueConstraint("channel", "key", name="uq_arrivals_channel_key"),
    )
    op.create_index("ix_arrivals_due_at", "arrivals", ["due_at"])
    op.create_table(
        "tickets",
        sa.Column("id", ID, nullable=False),
        text("channel"),
        text("venue"),
        text("scope"),
        sa.Column("visibility", sa.Text(), server_default="private", nullable=False),
        text("subject"),
        text("asker"),
        text("asker_name"),
        text("archive_url"),
        sa.Column("state", sa.Text(), server_default="new", nullable=False),
        sa.Column("priority", sa.Integer(), server_default="0", nullable=False),
        sa.Column(
            "urgency",
            sa.Integer(),
            sa.Computed("CASE state WHEN 'open' THEN 2 + priority WHEN 'scheduled' THEN 1 ELSE 0 END", persisted=True),
        ),
        text("assignee"),
        sa.Column("version", sa.Integer(), server_default="0", nullable=False),
        text("rule"),
        text("trouble"),
        sa.Column("verdict", sa.Text()),
        text("cause"),
        sa.Column("confidence", sa.Double(), server_default="0", nullable=False),
        text("bot_cause"),
        text("staff_verdict"),
        sa.Column("judged_at", sa.Double()),
        sa.Column("sent_unchanged", sa.Boolean()),
        sa.Column("merged_into", ID),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("first_reply_at", sa.Double()),
        sa.Column("resolved_at", sa.Double()),
        sa.Column("due_at", sa.Double()),
        sa.Column("claim", sa.Text()),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_tickets"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_tickets_assignee_urgency_updated_at", "tickets", ["assignee", "urgency", "updated_at"])
    op.create_index("ix_tickets_cause_urgency_updated_at", "tickets", ["cause", "urgency", "updated_at"])
    op.create_index("ix_tickets_channel_urgency_updated_at", "tickets", ["channel", "urgency", "updated_at"])
    op.create_index(
        "ix_tickets_figures",
        "tickets",
        ["created_at", "state", "first_reply_at", "channel", "sent_unchanged", "staff_verdict"],
    )
    op.create_index("ix_tickets_cause_created_at_state", "tickets", ["cause", "created_at", "state"])
    op.create_index("ix_tickets_corrections", "tickets", ["staff_verdict", "created_at", "state", "bot_cause", "cause"])
    op.create_index("ix_tickets_due_at", "tickets", ["due_at"])
    op.create_index("ix_tickets_judged_at", "tickets", ["judged_at"])
    op.create_index("ix_tickets_state_urgency_updated_at", "tickets", ["state", "urgency", "updated_at"])
    op.create_index("ix_tickets_urgency_updated_at", "tickets", ["urgency", "updated_at"])
    op.create_table(
        "drafts",
        sa.Column("ticket_id", ID, autoincrement=False, nullable=False),
        sa.Column("diagnosis", sa.Text()),
        text("draft"),
        sa.ForeignKeyConstraint(["ticket_id"], ["tickets.id"], name="fk_drafts_ticket_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("ticket_id", name="pk_drafts"),
    )
    op.create_table(
        "events",
        sa.Column("id", ID, nullable=False),
        sa.Column("ticket_id", ID, nullable=False),
        text("actor"),
        text("kind"),
        text("detail"),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["ticket_id"], ["tickets.id"], name="fk_events_ticket_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
    )
    op.create_index("ix_events_ticket_id", "events", ["ticket_id"])
    op.create_table(
        "messages",
        sa.Column("id", ID, nullable=False),
        sa.Column("ticket_id", ID, nullable=False),
        text("scope"),
        text("role"),
        text("mark"),
        text("author"),
        text("author_name"),
        sa.Column("summons", sa.Boolean(), nullable=False),
        sa.Column("is_reply", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("route", sa.Text(), nullable=False),
        sa.Column("diagnosis", sa.Text()),
        sa.Column("post", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["ticket_id"], ["tickets.id"], name="fk_messages_ticket_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_messages"),
    )
    op.create_index("ix_messages_author", "messages", ["author"])
    op.create_index("ix_messages_ticket_id", "messages", ["ticket_id"])
    op.create_table(
        "outbox",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        text("channel"),
        text("kind"),
        sa.Column("ticket_id", ID),
        text("asker"),
        text("staff"),
        sa.Column("capped", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), server_default="pending", nullable=False),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        text("error"),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("sent_at", sa.Double()),
        sa.Column("due_at", sa.Double()),
        sa.Column("claim", sa.Text()),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("route", sa.Text(), nullable=False),
        text("text"),
        sa.Column("diagnosis", sa.Text()),
        sa.ForeignKeyConstraint(["ticket_id"], ["tickets.id"], name="fk_outbox_ticket_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sa.UniqueConstraint("key", name="uq_outbox_key"),
    )
    op.create_index("ix_outbox_capped_created_at_asker", "outbox", ["capped", "created_at", "asker"])
    op.create_index("ix_outbox_due_at", "outbox", ["due_at"])
    op.create_index("ix_outbox_ticket_id", "outbox", ["ticket_id"])
    op.create_table(
        "raw_copies",
        sa.Column("arrival_id", ID, autoincrement=False, nullable=False),
        sa.Column("raw", sa.LargeBinary(), nullable=False),
        sa.Column("envelope", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["arrival_id"], ["arrivals.id"], name="fk_raw_copies_arrival_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("arrival_id", name="pk_raw_copies"),
    )
    op.create_table(
        "symptoms",
        sa.Column("id", ID, nullable=False),
        sa.Column("ticket_id", ID, nullable=False),
        text("cause"),
        text("host"),
        text("shape"),
        text("line"),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["ticket_id"], ["tickets.id"], name="fk_symptoms_ticket_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_symptoms"),
    )
    op.create_index("ix_symptoms_seen_at", "symptoms", ["seen_at"])
    op.create_index("ix_symptoms_ticket_id", "symptoms", ["ticket_id"])
    op.create_table(
        "thread_keys",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("ticket_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["ticket_id"], ["tickets.id"], name="fk_thread_keys_ticket_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", "scope", name="pk_thread_keys"),
    )
    op.create_index("ix_thread_keys_ticket_id", "thread_keys", ["ticket_id"])
    op.create_table(
        "votes",
        sa.Column("ticket_id", ID, nullable=False),
        sa.Column("voter", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("helpful", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["ticket_id"], ["tickets.id"], name="fk_votes_ticket_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("ticket_id", "voter", "cause", name="pk_votes"),
    )
    op.create_index("ix_votes_created_at", "votes", ["created_at"])
