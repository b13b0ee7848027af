"""Tries each part that the settings name. It sends no message and upgrades nothing."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sqlalchemy.exc import DBAPIError

from bot.channels import TemporaryError
from bot.engines import EngineHolder
from bot.mail import relay
from bot.mail.listener import server_tls
from bot.mail.mailbox import open_folder
from bot.settings import Settings, SettingsError
from bot.slack.checking import check_slack
from bot.store.database import StoreError, is_known_revision, open_database, revision_of
from knowledge.catalogue import CatalogueError
from knowledge.posts.limits import MAX_MESSAGE_BYTES, MB

# The largest mail stands in the write-ahead log and in the database, raw and masked.
_ROOM_BYTES = 4 * MAX_MESSAGE_BYTES
_SAMPLE = "012 (1.000.000) 2024-03-09 08:15:02 Job was held.\n\tvia condor_hold (by user alice)\n\tCode 1 Subcode 0\n"
_MEND_SERVER = "Check {0}.host, {0}.port and {0}.security, and that this machine may connect."
_MEND_BY_WORDS = {
    "certificate": "Use the name in the server's certificate as {0}.host, and give a private authority as {0}.ca_file.",
    "starttls": 'Set {0}.security to "tls" if that port starts with TLS, or to "none" for a server on this machine.',
    "auth": "Check {0}.username and {0}.password.",
    "select": "Check {0}.folder.",
}


@dataclass(frozen=True, slots=True)
class Result:
    status: Literal["ok", "off", "failed"]
    detail: str
    mend: str = ""


def _database(settings: Settings) -> Result:
    url = settings.database.url
    try:
        with open_database(settings, migrate=False) as database, database.write() as connection:
            revision = revision_of(connection)
            # Proves the right to upgrade the schema, and that this is no read-only replica.
            connection.exec_driver_sql("CREATE TABLE condorbot_check (id integer)")
            connection.exec_driver_sql("DROP TABLE condorbot_check")
    except (StoreError, DBAPIError) as error:
        mend = "Check database.url, that the server runs, and that its user owns the database."
        sqlite_mend = "Run this as the service's user, and let that user write to data_dir."
        return Result("failed", str(getattr(error, "orig", error)), mend if url else sqlite_mend)
    if revision and not is_known_revision(revision):
        return Result("failed", "it was written by a newer condorbot", "Upgrade condorbot, or restore a backup.")
    if not url and (free := shutil.disk_usage(settings.data_dir).free) < _ROOM_BYTES:
        return Result("failed", f"{settings.data_dir} has {free // MB} MB free", "Make room, or set retention.days.")
    place = "PostgreSQL" if url else f"SQLite in {settings.data_dir}"
    return Result("ok", f"{place}, schema {revision}" if revision else f"{place}, empty until the first start")


def _smtp(settings: Settings) -> Result:
    if not settings.smtp.enabled and settings.smtp.lmtp_port is None:
        return Result("off", "smtp.enabled is false")
    try:
        server_tls(settings.smtp)
    except SettingsError as error:
        return Result("failed", str(error), "Give the certificate with its chain, and its key without a passphrase.")
    return Result("ok", f"takes mail for {', '.join(venue.address for venue in settings.mail.addresses)}")


def _relay(settings: Settings) -> Result:
    if not settings.relay.host:
        return Result("off", "mail replies will wait in the outbox", "Set relay.host to send them.")
    sender = settings.mail.addresses[0].address
    try:
        with relay.connect(settings.relay) as session:
            code, words = session.mail(sender)
    except TemporaryError as error:
        return _server_failed("relay", error)
    if code != 250:
        mend = "Set relay.username and relay.password, or have the relay allow this sender."
        return Result("failed", f"to mail from {sender}, {relay.refusal(code, words)}", mend)
    return Result("ok", f"{settings.relay.host} takes mail from {sender}")


def _imap(settings: Settings) -> Result:
    if not settings.imap.host:
        return Result("off", "imap.host is not set")
    try:
        with open_folder(settings.imap) as client:
            unread = len(client.search(["UNSEEN", "UNDELETED"]))
    except TemporaryError as error:
        return _server_failed("imap", error)
    return Result("ok", f"{unread} unread in {settings.imap.folder} at {settings.imap.host}")


def _server_failed(section: str, error: TemporaryError) -> Result:
    mend = next((mend for word, mend in _MEND_BY_WORDS.items() if word in str(error).lower()), _MEND_SERVER)
    return Result("failed", str(error), mend.format(section))


def _slack(settings: Settings) -> Result:
    if not settings.slack.bot_token:
        return Result("off", "SLACK_BOT_TOKEN is not set")
    if problems := check_slack(settings.slack):
        return Result("failed", "\n".join(problem.message for problem in problems))
    untested = "; only a request from Slack can test the signing secret" if settings.slack.signing_secret else ""
    return Result("ok", f"Slack accepts the tokens{untested}")


def _model(settings: Settings) -> Result:
    """Builds it if need be, so that the first start is quick."""
    try:
        engine = EngineHolder(settings.site).current
    except CatalogueError as error:
        return Result("failed", str(error), f"Mend or remove that file in {settings.site}.")
    except OSError as error:
        return Result("failed", str(error), "Set CONDORBOT_CACHE_DIR to a folder that this user can write to.")
    if engine.diagnose(engine.reader.text(_SAMPLE)).verdict == "ignore":
        return Result("failed", "it ignores a held job's log", "Delete the model cache, so that it is built again.")
    return Result("ok", f"{len(engine.catalogue.causes)} causes")


CHECKS: dict[str, Callable[[Settings], Result]] = {
    "database": _database,
    "smtp": _smtp,
    "relay": _relay,
    "imap": _imap,
    "slack": _slack,
    "model": _model,
}
