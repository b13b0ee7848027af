"""Turns a MHonArc page, or a reply copied from one as text, back into a mail."""

import html
import re
import string

from knowledge.posts.limits import MAX_HTML_BYTES, MB
from knowledge.posts.markup import html_to_text
from knowledge.posts.post import UnreadableError

_COMMENT = re.compile(r"<!--X-(Subject|From-R13|Date|Message-Id|Reference): ([^\n]{0,4000}?) ?-->")
_BODY_START = "<!--X-Body-of-Message-->"
_BODY_END = "<!--X-Body-of-Message-End-->"
_BLOCKQUOTE = re.compile(r"(?i)<(/?)blockquote\b[^<>]{0,500}>")
_MAX_QUOTE_DEPTH = 20
_MAX_QUOTES = 2000
# MHonArc's own ROT13 takes in the characters on either side of the capitals.
_CAPITALS = f"@{string.ascii_uppercase}["
_SMALL = string.ascii_lowercase
_UNROTATED = str.maketrans(_CAPITALS + _SMALL, _CAPITALS[14:] + _CAPITALS[:14] + _SMALL[13:] + _SMALL[:13])
_COPIED_SENDER = re.compile(r"\s*\[([^\n\[\]]{0,200}@[^\n\[\]]{1,200})\]")


def is_message_page(text: str) -> bool:
    return _BODY_START in text or "<!--X-Message-Id:" in text


def page_as_mail(page: str) -> bytes:
    if len(page) > MAX_HTML_BYTES:
        raise UnreadableError(f"the page is larger than {MAX_HTML_BYTES // MB} MB")
    head, _, rest = page.partition(_BODY_START)
    body, end, _ = rest.partition(_BODY_END)
    if not end:
        raise UnreadableError("the page is cut off")
    comments = [(name, html.unescape(value)) for name, value in _COMMENT.findall(head)]
    named = dict(comments)
    headers = {
        "From": named.get("From-R13", "").translate(_UNROTATED),
        "Subject": named.get("Subject", ""),
        "Date": named.get("Date", ""),
        "Message-ID": f"<{named.get('Message-Id', '')}>",
        "References": " ".join(f"<{value}>" for name, value in comments if name == "Reference"),
    }
    return _mail(headers, _with_quote_marks(body))


def copy_as_mail(text: str) -> bytes:
    """The subject stands on the first line, and the sender may follow it in square brackets."""
    subject, _, body = text.strip().partition("\n")
    sender = _COPIED_SENDER.match(body)
    headers = {"Subject": subject.removeprefix("Subject:"), "From": sender[1] if sender else ""}
    return _mail(headers, body[sender.end() :] if sender else body)


def _with_quote_marks(body: str) -> str:
    """MHonArc shows the quotes of flowed and HTML mail as blockquotes."""
    first, *rest = _BLOCKQUOTE.split(body, maxsplit=_MAX_QUOTES)
    lines: list[str] = []
    depth = 0
    for closing, piece in (("/", first), *zip(rest[::2], rest[1::2], strict=True)):
        depth = max(0, depth - 1) if closing else depth + 1
        if piece.strip():
            marks = "> " * min(depth, _MAX_QUOTE_DEPTH)
            lines += [marks + line for line in html_to_text(piece).strip("\n").split("\n")]
    return "\n".join(lines)


def _mail(headers: dict[str, str], body: str) -> bytes:
    block = "".join(f"{name}: {' '.join(value.split())}\n" for name, value in headers.items())
    return f"{block}Content-Type: text/plain; charset=utf-8\n\n{body}".encode(errors="replace")
