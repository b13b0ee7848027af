"""What Slack tells support staff: the queue on request, and news in their channel."""

import hashlib
import time
from collections.abc import Sequence

from sqlalchemy import Connection

from bot.engines import EngineHolder
from bot.replies.blocks import Layout
from bot.settings import Settings
from bot.slack import posting
from bot.slack.records import Place
from bot.store import history, incidents, outbox, tickets
from bot.store.database import Database
from bot.store.records import Event, Ticket

_ANNOUNCED = "announced"
_MAX_LISTED = 10
_DAY = 24 * 3600
# A change is stamped before it is committed, and perhaps by another machine's clock.
_OVERLAP_SECONDS = 30


def queue_note(settings: Settings, database: Database, layout: Layout, *, user: str) -> str:
    if user not in settings.slack.staff:
        return layout.note("staff_only")
    wanted = tickets.Filter(states=["open"])
    with database.read() as connection:
        first, total = tickets.find(connection, wanted, limit=_MAX_LISTED), tickets.count(connection, wanted)
    return layout.note("queue", tickets=first, total=total, url=settings.http.url.rstrip("/"))


class Announcer:
    """Tells the staff channel of each need once, however many processes run one."""

    def __init__(self, settings: Settings, database: Database, engines: EngineHolder) -> None:
        self._settings = settings
        self._database = database
        self._engines = engines
        self._place = Place(channel=settings.slack.staff_channel or "")
        self._since = time.time() - _DAY

    def announce(self) -> bool:
        now = time.time()
        layout = Layout(self._engines.templates)
        self._announce_tickets(layout)
        self._announce_incidents(layout, now)
        self._since = now - _OVERLAP_SECONDS
        return False

    def _announce_tickets(self, layout: Layout) -> None:
        """In one message, so that a burst of mail is no burst in the channel."""
        with self._database.read() as connection:
            changed = tickets.find(connection, tickets.Filter(states=["open"], updated_after=self._since), limit=None)
            if not (untold := _untold(connection, changed)):
                return
        with self._database.write() as connection:
            if untold := _untold(connection, untold):
                for ticket in untold:
                    history.record(connection, ticket.id, _ANNOUNCED)
                url = self._settings.http.url.rstrip("/")
                note = layout.note("needs_person", tickets=untold[:_MAX_LISTED], total=len(untold), url=url)
                posting.enqueue(connection, "note", self._place, note)

    def _announce_incidents(self, layout: Layout, now: float) -> None:
        """Each once a day, while it grows."""
        with self._database.read() as connection:
            found = incidents.find(connection, since=now - _DAY, min_tickets=self._settings.slack.incident_tickets)
            untold = {_key(each): each for each in found if not outbox.by_key(connection, _key(each))}
        for key, incident in untold.items():
            note = layout.note("incident", incident=incident, url=self._settings.http.url.rstrip("/"))
            with self._database.write(serial=False) as connection:
                posting.enqueue(connection, "note", self._place, note, key=key)


def _key(incident: incidents.Incident) -> str:
    symptom = hashlib.sha256(f"{incident.cause} {incident.host} {incident.shape}".encode()).hexdigest()
    return f"incident:{symptom}:{int(incident.last_seen_at // _DAY)}"


def _untold(connection: Connection, candidates: Sequence[Ticket]) -> list[Ticket]:
    return [ticket for ticket in candidates if not _is_told(history.of_ticket(connection, ticket.id))]


def _is_told(events: Sequence[Event]) -> bool:
    """An announcement holds until staff deal with the ticket, or it becomes more urgent."""
    for event in reversed(events):
        if event.kind in (_ANNOUNCED, "reopened", "cause"):  # staff did the last two themselves
            return True
        if event.kind in ("person-wanted", "failed", "resolved", "dismissed") or (event.kind == "sent" and event.actor):
            return False
    return False
