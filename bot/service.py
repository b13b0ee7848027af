"""Starts the parts of the service, and stops them in the reverse order.

A part is a context manager. A new channel goes in `_channels`, what takes in requests in `_start_listeners`, and what
runs in the background, as a Loop, in `_start_workers`.
"""

import logging
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from functools import partial
from typing import Self

from bot.channels import Channel
from bot.engines import EngineHolder
from bot.learning.background import Learner
from bot.learning.following import refresh
from bot.loops import Loop
from bot.mail.channel import MailChannel
from bot.mail.listener import Listener
from bot.mail.mailbox import fetch_unread
from bot.operations import retention
from bot.operations.logs import start_logging
from bot.settings import Settings
from bot.slack import transports as slack
from bot.slack.channel import SlackChannel
from bot.slack.staff import Announcer
from bot.store.database import Database, open_database
from bot.web.app import create_app
from bot.web.context import Backend
from bot.web.server import address_of, first_sign_in_link, serving
from bot.worker import Worker

log = logging.getLogger(__name__)


class Service:
    """A context manager. Without `listen` it only works off what other processes have accepted."""

    database: Database

    def __init__(self, settings: Settings, *, listen: bool = True, engines: EngineHolder | None = None) -> None:
        self.settings = settings
        self.engines = engines or EngineHolder(settings.site)
        self.ports: dict[str, int] = {}
        self.sign_in_link: str | None = None
        self._listen = listen

    def __enter__(self) -> Self:
        slack.require_tokens(self.settings.slack)
        with ExitStack() as parts:
            self.database = parts.enter_context(open_database(self.settings))
            # The workers start last, as the model may take a while to build, and also stop last.
            workers = parts.enter_context(ExitStack())
            if self._listen:
                self._start_listeners(parts)
                self._start_web(parts)
            log.info("loading the model, which is built if this is its first use")
            refresh(self.settings, self.database, self.engines)
            log.info("the catalogue has %d causes", len(self.engines.current.catalogue.causes))
            self._start_workers(workers)
            self._parts = parts.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    def _channels(self) -> list[Channel]:
        channels: list[Channel] = [MailChannel(self.settings)]
        if self.settings.slack.bot_token:
            channels.append(SlackChannel(self.settings, self.database, self.engines))
        return channels

    def _start_listeners(self, parts: ExitStack) -> None:
        self.ports |= parts.enter_context(Listener(self.settings, self.database)).ports
        imap = self.settings.imap
        if imap.host:
            parts.enter_context(Loop("IMAP", partial(fetch_unread, imap, self.database), pause=imap.poll_seconds))

    def _start_web(self, parts: ExitStack) -> None:
        slack_routes = parts.enter_context(slack.listening(self.settings, self.database, self.engines))
        app = create_app(Backend(self.settings, self.database, self.engines), slack_routes)
        self.ports["http"] = parts.enter_context(serving(app, self.settings.http))
        self.sign_in_link = first_sign_in_link(self.database, address_of(self.settings.http, self.ports["http"]))
        if self.sign_in_link:
            log.warning("no staff account has a password; this link signs in once: %s", self.sign_in_link)

    def _start_workers(self, parts: ExitStack) -> None:
        parts.enter_context(Learner(self.settings, self.database, self.engines))
        if days := self.settings.retention.days:
            expire = partial(retention.expire, self.database, days)
            parts.enter_context(Loop("retention", expire, pause=retention.PAUSE_SECONDS))
        if not self.settings.relay.host:
            log.warning("relay.host is not set, so mail replies will wait in the outbox")
        for channel in self._channels():
            for loop in Worker(self.settings, self.database, self.engines, channel).loops():
                parts.enter_context(loop)
        if self.settings.slack.bot_token and self.settings.slack.staff_channel:
            announcer = Announcer(self.settings, self.database, self.engines)
            pause = 25 * self.settings.worker.poll_seconds
            parts.enter_context(Loop("Slack's staff channel", announcer.announce, pause=pause))


def run(service: Service) -> None:
    """Run until SIGTERM or Ctrl-C."""
    start_logging(service.settings.log)
    # A thread that only acknowledges must not wait 5 ms behind a diagnosis at each of its system calls.
    sys.setswitchinterval(0.0005)
    stopping = threading.Event()
    # Building the model takes a while, and Ctrl-C must not have to wait for it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), service:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stopping.set())
        log.info("ready")
        # A signal that another thread catches does not end an endless wait.
        while not stopping.wait(0.5):
            pass
        log.info("stopping")
    log.info("stopped")
