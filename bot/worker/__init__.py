"""The worker: files arrivals, triages tickets and delivers the outbox, for any channel."""

from bot.channels import Channel
from bot.engines import EngineHolder
from bot.loops import Loop
from bot.settings import Settings
from bot.store.database import Database
from bot.worker.delivery import deliver_next
from bot.worker.filing import file_arrivals
from bot.worker.triage import triage_tickets

BATCH = 50


class Worker:
    """Works for one channel, so that a burst of mail never holds up Slack. Any number may share a database."""

    def __init__(self, settings: Settings, database: Database, engines: EngineHolder, channel: Channel) -> None:
        self._settings = settings
        self._database = database
        self._engines = engines
        self._channel = channel
        # An earlier process may have been killed between deleting a raw copy and erasing it.
        self._erased = False

    def loops(self) -> list[Loop]:
        name, pause = self._channel.name, self._settings.worker.poll_seconds
        return [Loop(f"{name} triage", self.take_in, pause=pause), Loop(f"{name} delivery", self.deliver, pause=pause)]

    def take_in(self) -> bool:
        """File and triage a batch, and tell whether more is likely to be waiting."""
        was_erased, self._erased = self._erased, False
        filed = file_arrivals(self._settings, self._database, self._engines.current, self._channel, limit=BATCH)
        self._erased = (was_erased and not filed) or self._database.erase_deleted()
        # After downtime a person's answer may lie further back in the inbox, so that is emptied first.
        if filed == BATCH:
            return True
        return triage_tickets(self._settings, self._database, self._engines, self._channel, limit=BATCH) == BATCH

    def deliver(self) -> bool:
        return deliver_next(self._settings.worker, self._database, self._channel)
