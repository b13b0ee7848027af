"""Splits an mbox into its mails, as a stream. The standard library's reader needs a plain file and strict quoting."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from knowledge.archives.entries import Damage, Mail
from knowledge.posts.limits import MAX_MESSAGE_BYTES, MB
from knowledge.posts.mime import is_mail

# Pipermail leaves "From " unquoted in bodies, so a separator must also have a time, and a header after it.
_SEPARATOR = re.compile(rb"From .{0,300}\d:\d\d|From \S+\s*$")
_HEADER = re.compile(rb"[!-9;-~]{1,80}:")
_QUOTED_FROM = re.compile(rb"(?m)^>(>*From )")
_SPELT_SENDER = re.compile(rb"(?m)^From: (\S+) at (\S+)\s+\(((?:.|\n[ \t]){0,300})\)[ \t]*\r?$")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_SCRUBBED_PART = re.compile(
    rb"(?m)^-{14} next part -{14}\r?\n(?:.{0,80}(?:was scrubbed\.\.\.|Skipped content of).*\n"
    rb"(?:(?:Name|Type|Size|Desc|U[Rr][Ll]) ?:.*\n?)*)?"
)
_LONGEST_START = 4096
_MAX_TITLE_LINES = 10
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def is_mbox(start: bytes) -> bool:
    """A title may stand above its first message, but no mail's headers."""
    lines = start[:_LONGEST_START].removeprefix(_BYTE_ORDER_MARK).lstrip().split(b"\n")[:_MAX_TITLE_LINES]
    first = next((number for number, line in enumerate(lines[:-1]) if _SEPARATOR.match(line)), None)
    return first is not None and bool(_HEADER.match(lines[first + 1])) and not (first and is_mail(start))


def read_mbox(name: str, stream: IO[bytes]) -> Iterator[Mail | Damage]:
    for number, raw in enumerate(_split(stream), 1):
        source = f"{name}, message {number}"
        if len(raw) > MAX_MESSAGE_BYTES:
            yield Damage(source, f"the message is larger than {MAX_MESSAGE_BYTES // MB} MB")
        else:
            yield Mail(source, _restored(raw))


def _split(stream: IO[bytes]) -> Iterator[bytes]:
    message: bytearray | None = None
    separator = b""
    for line in iter(partial(stream.readline, MB), b""):
        if separator and _HEADER.match(line):
            if message is not None:
                yield bytes(message)
            message, separator = bytearray(), b""
        held, separator = separator, b""
        if _SEPARATOR.match(line if message else line.removeprefix(_BYTE_ORDER_MARK)):
            separator, line = line, b""
        if message is not None and len(message) <= MAX_MESSAGE_BYTES:
            message += held + line
    if message is not None:
        yield bytes(message + separator)


def _restored(raw: bytes) -> bytes:
    """Undoes the mbox's quoting, and what Pipermail does to the sender and to attachments."""
    end = _END_OF_HEADERS.search(raw)
    cut = end.end() if end else len(raw)
    headers = _SPELT_SENDER.sub(_sender, raw[:cut], count=1)
    return headers + _SCRUBBED_PART.sub(b"", _QUOTED_FROM.sub(rb"\1", raw[cut:]))


def _sender(spelt: re.Match[bytes]) -> bytes:
    return b'From: "%s" <%s@%s>' % (spelt[3].translate(None, b'"\\'), spelt[1], spelt[2])
