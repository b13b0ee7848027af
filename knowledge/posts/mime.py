"""Takes a mail apart into its subject, its text and its attachments."""

import codecs
import re
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.message import Message

from knowledge.posts.decoding import text_encoding
from knowledge.posts.limits import (
    MAX_FILES,
    MAX_HEADER_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_MESSAGE_LINES,
    MAX_MIME_DEPTH,
    MAX_SUBJECT_CHARACTERS,
    MB,
)
from knowledge.posts.markup import html_to_text
from knowledge.posts.post import UnreadableError

_HEADER_BLOCK = re.compile(rb"(?:From \S.*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)++\r?\n")
_SENDER_HEADER = re.compile(rb"(?im)^(?:from|mime-version|message-id):")
_NESTING_HEADER = re.compile(rb"(?i)\ncontent-type:\s{0,80}(?:multipart|message)/")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_SIGNATURE_TYPES = ("pgp-signature", "pkcs7-signature", "pgp-keys", "vcard")
_MAX_LOGO_BYTES = 15_000
_TOO_DEEP = f"its MIME parts are nested more than {MAX_MIME_DEPTH} deep"
_TOO_MANY = f"it has more than {MAX_FILES} parts and attachments"


@dataclass
class MailContent:
    subject: str
    texts: list[str] = field(default_factory=list)
    files: list[tuple[str, bytes]] = field(default_factory=list)


def is_mail(start: bytes) -> bool:
    headers = _HEADER_BLOCK.match(_from_first_header(start))
    return bool(headers and _SENDER_HEADER.search(headers[0]))


def take_apart(raw: bytes) -> MailContent:
    _refuse_oversized(raw)
    # The default policy raises on malformed headers that real mail has, and is several times slower.
    try:
        message = message_from_bytes(_from_first_header(raw))
        content = MailContent(_subject(message))
        _collect(message, content, depth=0)
    except (ValueError, TypeError, LookupError) as error:  # what `email` raises for a broken RFC 2231 parameter
        raise UnreadableError("one of its MIME headers is malformed") from error
    return content


def _from_first_header(raw: bytes) -> bytes:
    return raw.removeprefix(codecs.BOM_UTF8).lstrip()


def _refuse_oversized(raw: bytes) -> None:
    """Checked before parsing, whose cost grows with the product of size and depth."""
    if len(raw) > MAX_MESSAGE_BYTES:
        raise UnreadableError(f"the message is larger than {MAX_MESSAGE_BYTES // MB} MB")
    # The parser keeps an object for each line.
    if len(raw) > MAX_MESSAGE_LINES and max(raw.count(b"\n"), raw.count(b"\r")) > MAX_MESSAGE_LINES:
        raise UnreadableError(f"it has more than {MAX_MESSAGE_LINES:,} lines; send the log as a file")
    if len(raw) > MAX_HEADER_BYTES and not _END_OF_HEADERS.search(raw, 0, MAX_HEADER_BYTES):
        raise UnreadableError(f"its headers are larger than {MAX_HEADER_BYTES // 1024} KB")
    if len(_NESTING_HEADER.findall(raw)) > MAX_FILES:
        raise UnreadableError(_TOO_DEEP)
    if raw.lower().count(b"\ncontent-type:") > 3 * MAX_FILES:
        raise UnreadableError(_TOO_MANY)


def _header_text(value: str) -> str:
    value = value[: 4 * MAX_SUBJECT_CHARACTERS]
    # Decoding costs as much as parsing the whole mail, and most headers need none.
    if "=?" in value or not value.isascii():
        value = policy.default.header_fetch_parse("subject", value)
    return " ".join(value.split())


def _subject(message: Message) -> str:
    return next((_header_text(str(value)) for name, value in message.raw_items() if name.lower() == "subject"), "")


def _collect(part: Message, content: MailContent, depth: int) -> None:
    if depth > MAX_MIME_DEPTH:
        raise UnreadableError(_TOO_DEEP)
    if len(content.texts) + len(content.files) > MAX_FILES:
        raise UnreadableError(_TOO_MANY)
    subtype = part.get_content_subtype()
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if subtype == "alternative":
            children = sorted(children, key=_worth_as_alternative)[-1:]
        for child in children:
            if subtype == "rfc822":
                content.texts.append(_subject(child))
            _collect(child, content, depth + 1)
    elif not (subtype.endswith(_SIGNATURE_TYPES) or _is_logo(part)):
        name = _header_text(part.get_filename() or "")
        # A multipart whose boundary is missing is text too.
        if not name and part.get_content_maintype() in ("text", "multipart"):
            content.texts.append(_text_of(part))
        else:
            content.files.append((name or f"attachment.{subtype}", _payload(part)))


def _is_logo(part: Message) -> bool:
    """A screenshot is larger, and its sender must be told that it was not read."""
    return part.get_content_maintype() == "image" and "content-id" in part and len(_payload(part)) < _MAX_LOGO_BYTES


def _worth_as_alternative(part: Message) -> tuple[bool, bool, bool]:
    """Plain text keeps a log's lines best, unless it is empty, or the other branch also holds the attachments."""
    leaves = [leaf for leaf in part.walk() if not leaf.is_multipart()]
    return (
        any(leaf.get_filename() and leaf.get_content_maintype() != "image" for leaf in leaves),
        any(str(leaf.get_payload()).strip() for leaf in leaves),
        part.get_content_type() == "text/plain",
    )


def _payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text_of(part: Message) -> str:
    payload = _payload(part)
    try:
        text = payload.decode(part.get_content_charset("utf-8"))
    except (LookupError, ValueError):  # `unknown-8bit`, or a label that is not true
        text = payload.decode(text_encoding(payload[:MB]), errors="replace")
    if part.get_content_subtype() == "html":
        return html_to_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        return _unflow(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return text


def _unflow(text: str, *, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next line of the same quote depth."""
    pieces: list[str] = []
    open_depth = None
    for line in text.replace("\r\n", "\n").split("\n"):
        words = line.lstrip(">")
        depth = len(line) - len(words)
        words = words.removeprefix(" ")
        if depth != open_depth:
            pieces.append("\n" + "> " * depth)
        flows = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)[1:]
