"""The Message-IDs of the bot's replies, which carry the key of their outbox entry."""

import re

_OWN_ID = re.compile(r"<condorbot\.([0-9a-f]{32})@[^\s<>]{1,255}>")


def message_id_for(key: str, sender: str) -> str:
    return f"<condorbot.{key}@{sender.rpartition('@')[2].encode('idna').decode()}>"


def outbox_key_in(text: str) -> str | None:
    """The key of the last of the bot's replies that the text names."""
    return next(reversed(_OWN_ID.findall(text)), None)


def thread_key(message_id: str) -> str:
    """The store knows a reply by its key, so an answer to it finds the ticket even before the reply's echo does."""
    return outbox_key_in(message_id) or message_id
