"""What the readers find in an archive. Secrets are not masked yet."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mail:
    """A mail in its usual form, whatever form the archive kept it in."""

    source: str
    raw: bytes
    page: str = ""
    """The path of its page, within an archive of pages."""


@dataclass(frozen=True, slots=True)
class ChatMessage:
    source: str
    channel: str
    is_open: bool
    """Anyone in the workspace may read the channel."""
    ts: str
    thread_ts: str
    account: str
    address: str
    name: str
    text: str
    """In Slack's markup."""


@dataclass(frozen=True, slots=True)
class Damage:
    source: str
    reason: str


Entry = Mail | ChatMessage | Damage
