"""aiosmtpd's SMTP and LMTP sessions, within the limits on connections, rate and memory."""

import asyncio
from collections import deque
from time import monotonic
from typing import Any, AnyStr

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import SMTP, syntax

from bot.metrics import MAILS
from bot.settings import SmtpSettings
from knowledge.posts.limits import MAX_MESSAGE_BYTES

MAX_BYTES_IN_FLIGHT = 8 * MAX_MESSAGE_BYTES
_END_OF_DATA = b"\r\n.\r\n"


class Load:
    """What the sessions of one listener share. Only its event loop touches it."""

    def __init__(self, settings: SmtpSettings) -> None:
        self.free_connections = settings.max_connections
        self.free_bytes = MAX_BYTES_IN_FLIGHT
        self._latest: deque[float] = deque(maxlen=settings.max_per_minute)

    def admits_mail(self) -> bool:
        now = monotonic()
        if len(self._latest) == self._latest.maxlen and self._latest[0] > now - 60:
            return False
        self._latest.append(now)
        return True


class SmtpSession(SMTP):
    line_length_limit = 64 * 1024  # Here only the size of a read: a mail's lines may be of any length.

    def __init__(self, handler: object, load: Load, **options: Any) -> None:
        super().__init__(handler, **options)
        self._load = load
        self._bytes_held = 0

    async def _handle_client(self) -> None:
        if not self._load.free_connections:
            MAILS.labels("too-many-connections").inc()
            self._writer.write(b"421 4.7.0 Too many connections, try again later\r\n")
            self._writer.close()
            return
        self._load.free_connections -= 1
        try:
            await super()._handle_client()
        finally:
            self._load.free_connections += 1

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        """aiosmtpd's own makes an object of each line: a gigabyte for a large mail of empty lines."""
        if arg or not self.envelope or not self.envelope.rcpt_tos:
            await super().smtp_DATA(arg)  # refuses
            return
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        try:
            status = await self._read_data() or await self._call_handler_hook("DATA")
        finally:
            self._hold(0)
        self._set_post_data_state()  # type: ignore[no-untyped-call]
        await self.push(status)

    async def _read_data(self) -> str | None:
        """Puts the mail in the envelope, or returns the refusal, which has to wait for the mail's end."""
        data, size, refusal = bytearray(b"\r\n"), -len(b".\r\n"), None
        while not data.endswith(_END_OF_DATA):
            try:
                piece = await self._reader.readuntil(b".\r\n")
            except asyncio.LimitOverrunError as overrun:
                piece = await self._reader.read(overrun.consumed)
            except asyncio.CancelledError:
                self._writer.close()
                raise
            data += piece
            size += len(piece)
            if size > MAX_MESSAGE_BYTES:
                refusal = ("too-large", f"552 5.3.4 The message is larger than {MAX_MESSAGE_BYTES >> 20} MB")
            elif not refusal and not self._hold(len(data)):
                refusal = ("busy", "452 4.3.1 Too much mail at once, try again later")
            if refusal:
                del data[: -len(_END_OF_DATA)]
                self._hold(0)
        if refusal:
            MAILS.labels(refusal[0]).inc()
            return refusal[1]
        assert self.envelope
        self.envelope.original_content = bytes(data[:-3].replace(b"\r\n.", b"\r\n")[2:])
        return None

    def _hold(self, size: int) -> bool:
        self._load.free_bytes -= size - self._bytes_held
        self._bytes_held = size
        return self._load.free_bytes >= 0


class LmtpSession(SmtpSession, LMTP):
    _statuses_owed = 1

    async def push(self, status: AnyStr) -> None:
        """LMTP answers a mail's data once for each recipient, whether it takes the mail or not."""
        times, self._statuses_owed = self._statuses_owed, 1
        if isinstance(status, str) and status.startswith("354") and self.envelope:
            self._statuses_owed = len(self.envelope.rcpt_tos)
        for _ in range(times):
            await super().push(status)
