"""Takes mail over SMTP and LMTP. A mail is on disk before its sender is told so."""

import asyncio
import logging
import socket
import ssl
import threading
from collections.abc import Coroutine
from functools import partial
from typing import Any, Self, TypeVar

from aiosmtpd.smtp import SMTP, Envelope, Session

from bot.loops import log_failure
from bot.mail.channel import accept_mail
from bot.mail.sessions import LmtpSession, Load, SmtpSession
from bot.metrics import MAILS
from bot.settings import Settings, SettingsError, SmtpSettings
from bot.store.database import Database
from knowledge.posts.limits import MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)
# aiosmtpd logs every command, and on request every line of every mail.
logging.getLogger("mail.log").setLevel(logging.ERROR)

_MAX_RECIPIENTS = 100
_BACKLOG = 1024
T = TypeVar("T")


class _Handler:
    def __init__(self, settings: Settings, database: Database, load: Load) -> None:
        self._addresses = {venue.address for venue in settings.mail.addresses}
        self._database = database
        self._load = load

    async def handle_MAIL(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if not self._load.admits_mail():
            MAILS.labels("too-fast").inc()
            return "451 4.7.1 Too many messages this minute, try again later"
        envelope.mail_from = address
        envelope.mail_options.extend(options)
        return "250 OK"

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if address.lower() not in self._addresses:
            return "550 5.1.1 No such address here"
        if len(envelope.rcpt_tos) >= _MAX_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        envelope.rcpt_tos.append(address.lower())
        return "250 OK"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        sender = (envelope.mail_from or "").strip("<>").encode(errors="replace").decode()
        addresses = {"sender": sender, "recipients": envelope.rcpt_tos}
        try:
            await asyncio.to_thread(accept_mail, self._database, envelope.original_content or b"", addresses)
        except Exception as error:
            # Returned rather than raised, so that the envelope is cleared for the next mail.
            return await self.handle_exception(error)
        MAILS.labels("accepted").inc()
        return "250 OK"

    async def handle_exception(self, error: Exception) -> str:
        MAILS.labels("not-stored").inc()
        log_failure("a mail was not accepted", error)
        return "451 4.3.0 Cannot store the message now, try again later"


class Listener:
    """A context manager. `ports` has the port of each protocol, which matters where the setting is 0."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self.ports: dict[str, int] = {}
        self._settings = settings.smtp
        self.load = Load(settings.smtp)
        self._handler = _Handler(settings, database, self.load)
        self._servers: list[asyncio.Server] = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="mail listener", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            if self._settings.enabled:
                self._await(self._listen("smtp", SmtpSession, self._settings.port))
            if self._settings.lmtp_port is not None:
                self._await(self._listen("lmtp", LmtpSession, self._settings.lmtp_port))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._await(self._hang_up())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _await(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self, name: str, protocol: type[SmtpSession], port: int) -> None:
        host = self._settings.host
        session = partial(
            protocol,
            self._handler,
            self.load,
            hostname=socket.gethostname(),
            ident="condorbot",
            data_size_limit=MAX_MESSAGE_BYTES,
            enable_SMTPUTF8=True,
            tls_context=server_tls(self._settings),
            require_starttls=self._settings.require_tls,
            loop=self._loop,
        )
        try:
            server = await self._loop.create_server(session, host, port, backlog=_BACKLOG)
        except OSError as error:
            problem = f"cannot listen for {name.upper()} on {host}:{port}: {error.strerror}"
            setting = "--smtp-port" if name == "smtp" else "smtp.lmtp_port"
            raise SettingsError(f"{problem}; see {setting} and smtp.host") from None
        self._servers.append(server)
        self.ports[name] = server.sockets[0].getsockname()[1]
        log.info("listening for %s on %s:%d", name.upper(), host, self.ports[name])

    async def _hang_up(self) -> None:
        """A sender that is cut off sends again, and a mail that was stored meanwhile is then recognised."""
        for server in self._servers:
            server.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)
        await self._loop.shutdown_default_executor()


def server_tls(settings: SmtpSettings) -> ssl.SSLContext | None:
    if not settings.certificate:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.certificate, settings.key, password="")
    except OSError as error:
        raise SettingsError(f"smtp.certificate and smtp.key are no readable, matching PEM pair: {error}") from None
    return context
