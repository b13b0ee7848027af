"""What a channel, such as mail or Slack, gives the worker.

A channel stores what arrives with `bot.store.inbox.accept`, and only then acknowledges it. The worker calls back to
have the arrival read, and to have the outbox's entries delivered.
"""

from dataclasses import dataclass, field
from typing import Protocol

from bot.settings import VenuePolicy
from bot.store.records import Arrival, Mark, Outgoing, Route, Ticket, Visibility
from classifiers.engine import Engine
from knowledge.posts.post import Post


class TemporaryError(Exception):
    """Try again later: after `retry_after` seconds, or else with back-off. Staff see the message."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class PermanentError(Exception):
    """The entry can never be delivered. The message goes on the ticket."""


@dataclass(frozen=True, slots=True)
class Bounce:
    key: str
    """The key of the outbox entry that came back."""
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Incoming:
    """An arrival, read and masked."""

    post: Post
    author: str
    author_name: str = ""
    venue: str
    scope: str
    """Names those who see this message and a reply to it: a list, a chat channel, or one person.

    Threads never span scopes, which keeps a private log out of a public reply.
    """
    seen_in: tuple[str, ...] = ()
    """Other scopes whose thread it may join, since their people were sent it too."""
    thread_keys: tuple[str, ...] = ()
    """Its own ID and those of the messages that it follows. Messages that share a key share a ticket."""
    route: Route = field(default_factory=dict)
    visibility: Visibility = "private"
    archive_url: str = ""
    mark: Mark = ""
    summons: bool = False
    """Its author called on the bot by name or command, and gets an answer whatever the mode."""
    is_reply: bool = False
    bounce: Bounce | None = None


class Channel(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, arrival: Arrival, engine: Engine) -> Incoming | None:
        """None if there is nothing to file. May use the network and raise TemporaryError; may run more than once."""

    def salvage(self, arrival: Arrival) -> Incoming:
        """What a person needs to take over an arrival that `read` failed on, masked, without the engine's reader."""

    def policy(self, ticket: Ticket) -> VenuePolicy: ...

    def deliver(self, entry: Outgoing) -> None:
        """Return once the other side has accepted it, or raise TemporaryError or PermanentError."""
