"""The rows of the store, as values."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

from classifiers.diagnosis import Diagnosis, Verdict
from knowledge.posts.post import Post

State = Literal["new", "open", "scheduled", "waiting", "answered", "resolved", "ignored", "merged"]
"""new: not yet diagnosed. open: needs a person. scheduled: the bot answers after its delay. waiting: for the asker."""

Visibility = Literal["public", "private"]

Role = Literal["asker", "person", "machine", "bot", "staff"]
"""person: someone else in the thread. machine: a bounce or the like. bot and staff: replies sent from here."""

Mark = Literal["", "own", "bounce", "auto-reply", "digest", "list-notice", "list-copy", "unreadable"]
"""Why a message is not an ordinary post."""

StaffVerdict = Literal["", "confirmed", "corrected", "no-question"]

Route = dict[str, Any]
"""Whatever a channel needs to answer a message, as JSON. Only that channel looks inside."""


class Priority(IntEnum):
    NORMAL = 0
    TROUBLE = 1
    PERSON_WANTED = 2


@dataclass(frozen=True, slots=True)
class Ticket:
    id: int
    channel: str
    venue: str
    """The list, address or chat channel where it was asked."""
    scope: str
    """Who sees a reply. A reply draws only on the messages of this scope."""
    visibility: Visibility
    """Whether other askers may be shown this thread."""
    subject: str
    asker: str
    asker_name: str
    archive_url: str
    state: State
    priority: int
    assignee: str
    version: int
    """Goes up when the thread or the draft changes. A send names the version that its sender saw."""
    rule: str
    """The name of the policy rule that decided last."""
    trouble: str
    """What went wrong, for staff: an unreadable message, or a reply that was not delivered."""
    verdict: Verdict | None
    cause: str
    """The cause that stands: the staff's, or else the bot's if it was sure."""
    confidence: float
    bot_cause: str
    """The bot's own answer, which a correction leaves as it was."""
    staff_verdict: StaffVerdict
    judged_at: float | None
    sent_unchanged: bool | None
    """Whether the first reply that staff sent was the bot's draft, word for word."""
    merged_into: int | None
    created_at: float
    updated_at: float
    first_reply_at: float | None
    resolved_at: float | None
    diagnosis: Diagnosis | None
    draft: str
    """Empty once it is sent, and where the policy allows no reply."""


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    ticket_id: int
    scope: str
    role: Role
    mark: Mark
    author: str
    author_name: str
    summons: bool
    is_reply: bool
    route: Route
    post: Post
    diagnosis: Diagnosis | None
    """On a reply from here, the diagnosis that it was drafted from."""
    created_at: float


@dataclass(frozen=True, slots=True)
class Event:
    """A line of a ticket's history. Internal notes are events of the kind `note`."""

    id: int
    ticket_id: int
    actor: str
    """A member of staff or an asker; empty for the bot."""
    kind: str
    detail: str
    created_at: float


@dataclass(frozen=True, slots=True)
class Vote:
    ticket_id: int
    voter: str
    cause: str
    helpful: bool
    created_at: float


@dataclass(frozen=True, slots=True)
class Arrival:
    """Something accepted from a channel and not yet read. It still holds its secrets."""

    id: int
    channel: str
    envelope: dict[str, Any]
    raw: bytes
    received_at: float
    attempts: int


@dataclass(frozen=True, slots=True)
class Outgoing:
    id: int
    key: str
    """Unique, and the same at every attempt."""
    channel: str
    kind: str
    """`reply`, or a kind that the channel queued for itself."""
    ticket_id: int | None
    asker: str
    route: Route
    text: str
    diagnosis: Diagnosis | None
    """Set where the text is just this diagnosis rendered, so that a channel may lay it out in its own way."""
    staff: str
    """Who sent it; empty for the bot."""
    capped: bool
    state: Literal["pending", "sent", "failed", "cancelled"]
    failures: int
    error: str
    created_at: float
    sent_at: float | None
