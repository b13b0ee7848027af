"""Hands the outbox's entries to their channel, with back-off, and reports on the ticket what cannot be delivered."""

import logging
import time

from sqlalchemy import Connection

from bot.channels import Channel, PermanentError, TemporaryError
from bot.loops import log_failure
from bot.settings import WorkerSettings
from bot.store import history, leases, outbox, tables, tickets
from bot.store.database import OUTAGES, Database
from bot.store.records import Outgoing, Priority
from knowledge.posts.masking import mask_secrets

log = logging.getLogger(__name__)

_MAX_DOUBLINGS = 5
_MAX_ERROR = 500


def deliver_next(settings: WorkerSettings, database: Database, channel: Channel) -> bool:
    """Try the channel's next due entry, and tell whether there was one.

    One at a time, so that a kill can repeat only the entry that was accepted but not yet recorded.
    """
    with leases.claim(database, tables.outbox, channel.name, limit=1, seconds=settings.lease_seconds) as claim:
        if not claim.ids:
            return False
        with database.read() as connection:
            entry = outbox.get(connection, claim.ids[0])
        if entry is None:
            return True
        try:
            channel.deliver(entry)
        except OUTAGES:
            raise
        except (TemporaryError, PermanentError) as error:
            _record_failure(settings, database, claim, entry, error)
        except Exception as error:
            log_failure(f"delivering outbox entry {entry.id} failed", error)
            _record_failure(settings, database, claim, entry, PermanentError(f"a fault ({type(error).__name__})"))
        else:
            _record_success(settings, database, entry)
    return True


def report_failure(connection: Connection, entry: Outgoing, reason: str) -> None:
    """Give an entry up, and put its ticket in front of staff."""
    reason = mask_secrets(reason)[:_MAX_ERROR]
    outbox.mark_failed(connection, entry.id, reason)
    if entry.kind == "reply" and entry.ticket_id and (ticket := tickets.get(connection, entry.ticket_id)):
        priority = max(Priority.TROUBLE, ticket.priority)
        trouble = f"The reply was not delivered: {reason}"
        tickets.update(connection, ticket.id, state="open", resolved_at=None, priority=priority, trouble=trouble)
        history.record(connection, ticket.id, "failed", reason)


def _log_fields(entry: Outgoing) -> dict[str, object]:
    return {"entry": entry.id, "ticket": entry.ticket_id, "channel": entry.channel}


def _record_success(settings: WorkerSettings, database: Database, entry: Outgoing) -> None:
    # It has left. Letting go of it in an outage would send it again, so wait the outage out.
    while True:
        try:
            with database.write(serial=False) as connection:
                outbox.mark_sent(connection, entry.id)
        except OUTAGES as error:
            log_failure(f"outbox entry {entry.id} is delivered, but that is not yet recorded", error)
            time.sleep(min(1, settings.retry_seconds))
        else:
            log.info("outbox entry %d is delivered", entry.id, extra=_log_fields(entry))
            return


def _record_failure(
    settings: WorkerSettings, database: Database, claim: leases.Claim, entry: Outgoing, error: Exception
) -> None:
    now = time.time()
    reason = mask_secrets(str(error))[:_MAX_ERROR]
    log.warning("outbox entry %d is not delivered: %s", entry.id, reason, extra=_log_fields(entry))
    with database.write() as connection:
        if isinstance(error, TemporaryError) and now < entry.created_at + 3600 * settings.give_up_hours:
            pause = error.retry_after or settings.retry_seconds * 2 ** min(entry.failures, _MAX_DOUBLINGS)
            claim.settle(connection, claim.ids, failures=entry.failures + 1, error=reason, **leases.due(now + pause))
        elif claim.held(connection):
            report_failure(connection, entry, reason)
