"""Fetches mail over IMAP, for a site that can only give the bot a mailbox."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientError

from bot.channels import TemporaryError
from bot.mail.channel import accept_mail
from bot.mail.relay import client_tls
from bot.settings import ImapSettings
from bot.store.database import Database
from knowledge.posts.limits import MAX_HEADER_BYTES, MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 60
_BATCH = 100


@contextmanager
def open_folder(settings: ImapSettings) -> Iterator[Any]:
    """A client that is secured, signed in and in the folder. Any failure is a TemporaryError."""
    context = client_tls(settings.ca_file)
    try:
        with IMAPClient(
            settings.host, settings.port, ssl=settings.security == "tls", ssl_context=context, timeout=_TIMEOUT_SECONDS
        ) as client:
            client.normalise_times = False
            if settings.security == "starttls":
                client.starttls(context)
            client.login(settings.username, settings.password and settings.password.get_secret_value())
            client.select_folder(settings.folder)
            yield client
    except (IMAPClientError, OSError) as error:
        raise TemporaryError(f"the mailbox at {settings.host} failed: {error}") from None


def fetch_unread(settings: ImapSettings, database: Database) -> bool:
    """Store a batch of unread mail, and tell whether more waits. A mail is marked as read only once it is stored."""
    try:
        with open_folder(settings) as client:
            unread = sorted(client.search(["UNSEEN", "UNDELETED"]))
            for uid, facts in client.fetch(unread[:_BATCH], ["RFC822.SIZE", "INTERNALDATE"]).items():
                # The server may slip in news of other mails' flags.
                if b"RFC822.SIZE" in facts:
                    _take(client, database, uid, facts[b"RFC822.SIZE"], facts[b"INTERNALDATE"].timestamp())
    except TemporaryError as error:
        log.error("%s", error)
        return False
    return len(unread) > _BATCH


def _take(client: Any, database: Database, uid: int, size: int, received_at: float) -> None:
    oversized = size > MAX_MESSAGE_BYTES
    part, answer = (f"BODY.PEEK[]<0.{MAX_HEADER_BYTES}>", b"BODY[]<0>") if oversized else ("BODY.PEEK[]", b"BODY[]")
    # None if another client has deleted it meanwhile.
    if (raw := client.fetch([uid], [part]).get(uid, {}).get(answer)) is not None:
        accept_mail(database, raw, {"oversized": oversized}, received_at=received_at)
        client.add_flags([uid], [SEEN], silent=True)
