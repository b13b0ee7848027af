"""Stores an archive's messages. Each batch is a transaction, so an import can be stopped and run again."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice

from sqlalchemy import Connection

from bot.learning.messages import Automatic
from bot.store import archive
from bot.store.database import Database
from knowledge.archives import Damage
from knowledge.archives.threads import Message

_BATCH = 500
_ADDRESS = re.compile(r"[\w.+=-]{1,200}@[\w.-]{1,200}")


@dataclass(slots=True)
class Tally:
    new: int = 0
    known: int = 0
    automatic: int = 0
    private: int = 0
    damaged: Counter[str] = field(default_factory=Counter)
    """By reason."""
    first_damaged: dict[str, str] = field(default_factory=dict)

    def sift(self, found: Iterable[Message | Damage | Automatic]) -> Iterable[Message]:
        for each in found:
            if isinstance(each, Message):
                self.private += not each.public
                yield each
            elif isinstance(each, Damage):
                self.damaged[each.reason] += 1
                self.first_damaged.setdefault(each.reason, each.source)
            else:
                self.automatic += 1


def import_messages(
    database: Database, found: Iterable[Message | Damage | Automatic], *, set_visibility: bool = False
) -> Tally:
    """With `set_visibility`, messages that are known already become public or private like the new ones."""
    tally = Tally()
    messages = iter(tally.sift(found))
    while batch := list(islice(messages, _BATCH)):
        with database.write() as connection:
            new = archive.add(connection, _without_forgotten(connection, batch), set_visibility=set_visibility)
        tally.new += new
        tally.known += len(batch) - new
    return tally


def _without_forgotten(connection: Connection, batch: list[Message]) -> list[Message]:
    forgotten = archive.forgotten(connection)

    def is_forgotten(*identities: str) -> bool:
        return bool(forgotten) and any(archive.person_digest(each) in forgotten for each in identities if each)

    def cleaned(message: Message) -> Message:
        if is_forgotten(message.author, message.account):
            return Message(
                key=message.key, parents=message.parents, sent_at=message.sent_at, public=message.public, forgotten=True
            )
        if is_forgotten(*_ADDRESS.findall(message.attribution)):
            return replace(message, quoted="", attribution="")
        return message

    return list(map(cleaned, batch))
