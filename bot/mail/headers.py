"""The headers that route a mail. Whatever they hold, reading them does not raise."""

import re
from collections import defaultdict
from dataclasses import dataclass
from email import policy
from email.parser import HeaderParser
from email.utils import getaddresses

from knowledge.posts.limits import MAX_HEADER_BYTES

_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_ADDRESS = re.compile(r'[^\s@<>(),;:"\\\x00-\x1f\x7f]{1,200}@[\w.-]{1,200}')
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_MAX_VALUE = 20_000
_MAX_NAME = 200
_MAX_COMMENTS = 200  # The standard parser recurses once for each that is nested.


@dataclass(frozen=True, slots=True)
class Mailbox:
    name: str
    address: str
    """As written. Compare `key`."""

    @property
    def key(self) -> str:
        return self.address.lower()


class Headers:
    def __init__(self, raw: bytes) -> None:
        end = _END_OF_HEADERS.search(raw, 0, MAX_HEADER_BYTES)
        self.body_start = end.end() if end else min(len(raw), MAX_HEADER_BYTES)
        block = raw[: self.body_start].decode("utf-8-sig", errors="replace").lstrip()
        self._values: dict[str, list[str]] = defaultdict(list)
        for name, value in HeaderParser().parsestr(block).raw_items():
            self._values[name.lower()].append(" ".join(value.split())[:_MAX_VALUE])

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def all(self, name: str) -> list[str]:
        """Unfolded, for a name in lower case."""
        return self._values.get(name, [])

    def first(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def text(self, name: str) -> str:
        return _decoded(self.first(name))

    def keywords(self, name: str) -> set[str]:
        """Each value's first word, without parameters or comments."""
        return {re.split(r"[ ;(]", value.lower(), maxsplit=1)[0] for value in self.all(name)}

    def mailboxes(self, *names: str) -> list[Mailbox]:
        values = [value for name in names for value in self.all(name)[:5]]
        return [
            Mailbox(_decoded(name)[:_MAX_NAME], address)
            for value in values
            if value.count("(") + value.count(":") <= _MAX_COMMENTS
            for name, address in getaddresses([value])
            if is_address(address)
        ]

    def message_ids(self, name: str) -> list[str]:
        return _MESSAGE_ID.findall(self.text(name))


def is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text))


def _decoded(value: str) -> str:
    if "=?" in value:
        try:
            value = str(policy.default.header_fetch_parse("subject", value))
        except ValueError:  # An encoded word that decodes to half a character.
            value = value.replace("=?", "?")
    return " ".join(_CONTROL_CHARACTER.sub(" ", value).split())
