"""What is stored between Slack's request and the bot's reply."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

import msgspec

from bot.store.records import Route

SlackMessage = dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """An arrival. A command and a form get a `message` of the same shape as Slack's own."""

    via: Literal["message", "mention", "shortcut", "command", "form"]
    key: str
    user: str
    user_name: str = ""
    channel: str
    message: SlackMessage
    response_url: str = ""

    @property
    def ts(self) -> str:
        return str(self.message.get("ts", ""))

    @property
    def thread_ts(self) -> str:
        return str(self.message.get("thread_ts") or self.ts)

    @property
    def is_direct(self) -> bool:
        return self.channel.startswith("D")

    def encode(self) -> bytes:
        # Slack cuts text by UTF-16 units, which can leave half an emoji.
        return json.dumps(asdict(self), ensure_ascii=False).encode(errors="replace")

    @classmethod
    def decode(cls, raw: bytes) -> Self:
        return msgspec.json.decode(raw, type=cls)


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    """Where a reply goes. This is the channel's Route."""

    channel: str
    user: str = ""
    thread_ts: str = ""
    response_url: str = ""
    private: bool = False
    """For `user` alone: through the response URL while that lasts, and else as a direct message."""
    thread_key: str = ""
    read: tuple[str, ...] = ()
    """The `ts` of each Slack message that the stored post holds."""
    authors: tuple[str, ...] = ()
    """Who wrote those."""
    page: int = 0

    @property
    def route(self) -> Route:
        return asdict(self)

    @classmethod
    def of(cls, route: Route) -> Self:
        return msgspec.convert(route, cls)


def thread_key(channel: str, thread_ts: str) -> str:
    return f"{channel}:{thread_ts}:"


def scope_of(channel: str, user: str, *, private: bool = False) -> str:
    return f"slack:{user if private or channel.startswith('D') else channel}"
