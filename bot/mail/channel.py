"""Mail as the worker sees it."""

import hashlib
from typing import Any

from bot.channels import Incoming
from bot.mail import NAME, relay
from bot.mail.composing import compose
from bot.mail.headers import Headers
from bot.mail.routing import route_mail
from bot.mail.salvaging import salvage_post
from bot.settings import Settings, VenuePolicy
from bot.store import inbox
from bot.store.database import Database
from bot.store.records import Arrival, Outgoing, Ticket
from classifiers.engine import Engine
from knowledge.posts.limits import MAX_MESSAGE_BYTES, MB
from knowledge.posts.post import UnreadableError

_IDENTIFYING_HEADERS = ("message-id", "list-id", "from", "date", "subject")


def accept_mail(database: Database, raw: bytes, envelope: dict[str, Any], *, received_at: float | None = None) -> None:
    """Store a mail once, however often and by whatever road it comes.

    The key leaves out the headers that each hop adds, and takes in the body, since some programs reuse a Message-ID.
    """
    headers = Headers(raw)
    digest = hashlib.sha256("\n".join(map(headers.first, _IDENTIFYING_HEADERS)).encode())
    digest.update(raw[headers.body_start :].replace(b"\r\n", b"\n").rstrip())
    inbox.accept(database, NAME, digest.hexdigest(), raw, envelope, received_at=received_at)


class MailChannel:
    name = NAME

    def __init__(self, settings: Settings) -> None:
        self._mail = settings.mail
        self._relay = settings.relay
        self._venues = {venue.address: venue for venue in (*settings.mail.addresses, *settings.mail.lists)}

    def read(self, arrival: Arrival, engine: Engine) -> Incoming:
        if arrival.envelope.get("oversized"):
            raise UnreadableError(f"it is larger than {MAX_MESSAGE_BYTES // MB} MB, and is still in the mailbox")
        return route_mail(self._mail, arrival.raw, arrival.envelope, engine.reader.mail(arrival.raw))

    def salvage(self, arrival: Arrival) -> Incoming:
        return route_mail(self._mail, arrival.raw, arrival.envelope, salvage_post(arrival.raw))

    def policy(self, ticket: Ticket) -> VenuePolicy:
        """A list that the operator has not named is in draft mode, whatever address it reached."""
        return self._venues.get(ticket.venue) or VenuePolicy()

    def deliver(self, entry: Outgoing) -> None:
        relay.send(self._relay, entry.route["from"], entry.route["to"], compose(entry, self._mail.name))
