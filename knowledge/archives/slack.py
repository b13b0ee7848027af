"""Reads a Slack export: lists of users and channels, and a folder for each channel with a JSON file for each day."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from knowledge.archives.entries import ChatMessage, Damage
from knowledge.posts.archives import DAMAGE
from knowledge.posts.limits import MAX_UNPACKED_BYTES, MB

Folder = Path | zipfile.Path
T = TypeVar("T")

_OPEN_CHANNELS = "channels.json"
_CLOSED_CHANNELS = ("groups.json", "mpims.json", "dms.json")
_WRITTEN_BY_PEOPLE = ("", "thread_broadcast", "file_share", "me_message")


class _Channel(Struct):
    id: str
    name: str = ""
    is_private: bool = False


class _Profile(Struct):
    email: str | None = None
    real_name: str | None = None


class _User(Struct):
    id: str
    profile: _Profile = msgspec.field(default_factory=_Profile)


class _File(Struct):
    preview: str | None = None
    """The start of a snippet. The export holds no files."""


class _Message(Struct):
    ts: Annotated[str, Meta(pattern=r"^\d{1,11}\.\d{1,9}$")]
    thread_ts: str = ""
    subtype: str = ""
    user: str | None = None
    bot_id: str | None = None
    text: str | None = None
    files: tuple[_File, ...] = ()


def is_export(folder: Folder) -> bool:
    return (folder / _OPEN_CHANNELS).is_file()


def read_export(root: Folder) -> Iterator[ChatMessage | Damage]:
    users: dict[str, _Profile] = {}
    for user in _items(root / "users.json", _User):
        if isinstance(user, Damage):
            yield user
        else:
            users[user.id] = user.profile
    for listing in (_OPEN_CHANNELS, *_CLOSED_CHANNELS):
        for channel in _items(root / listing, _Channel):
            if isinstance(channel, Damage):
                yield channel
            else:
                yield from _messages(root, channel, users, is_open=listing == _OPEN_CHANNELS and not channel.is_private)


def _messages(
    root: Folder, channel: _Channel, users: dict[str, _Profile], *, is_open: bool
) -> Iterator[ChatMessage | Damage]:
    name = channel.name or channel.id
    if Path(name).name != name or name == ".." or "\0" in name or not (root / name).exists():
        return
    days: list[Folder] = [day for day in (root / name).iterdir() if day.name.endswith(".json")]
    for day in sorted(days, key=str):
        for message in _items(day, _Message):
            if isinstance(message, Damage):
                yield message
            elif message.user and not message.bot_id and message.subtype in _WRITTEN_BY_PEOPLE:
                profile = users.get(message.user) or _Profile()
                yield ChatMessage(
                    source=f"{day}, message {message.ts}",
                    channel=channel.id,
                    is_open=is_open,
                    ts=message.ts,
                    thread_ts=message.thread_ts or message.ts,
                    account=message.user,
                    address=profile.email or "",
                    name=profile.real_name or "",
                    text="\n\n".join(filter(None, [message.text, *(file.preview for file in message.files)])),
                )


def _items(path: Folder, shape: type[T]) -> Iterator[T | Damage]:
    """A list's items, each checked alone, so that one bad item does not cost the others."""
    if not path.is_file():
        return
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_UNPACKED_BYTES + 1)
        if len(data) > MAX_UNPACKED_BYTES:
            yield Damage(str(path), f"it is larger than {MAX_UNPACKED_BYTES // MB} MB")
            return
        items = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=list[msgspec.Raw])
    except (*DAMAGE, RuntimeError, msgspec.DecodeError) as error:
        yield Damage(str(path), f"it is damaged ({error})")
        return
    for number, item in enumerate(items, 1):
        try:
            yield msgspec.json.decode(item, type=shape)
        except (ValueError, msgspec.DecodeError) as error:
            yield Damage(f"{path}, item {number}", f"it is damaged ({error})")
