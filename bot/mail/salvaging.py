"""The text of a mail that the reader failed on, found without parsing its MIME structure."""

import binascii
import re

from bot.mail.headers import Headers
from knowledge.posts.decoding import text_encoding
from knowledge.posts.limits import MAX_SUBJECT_CHARACTERS, MB, WHOLE_TEXT_CHARACTERS
from knowledge.posts.masking import mask_secrets
from knowledge.posts.post import Excerpt, Part, Post, UnreadableError

_DECLARES_BASE64 = b"Content-Transfer-Encoding: base64\n\n"
_BASE64_PART = re.compile(
    rb"(?im)^(content-transfer-encoding:[ \t]{0,80}base64.{0,80}\n(?:.{1,1000}\n){0,20}+\n)((?:[a-z0-9+/=]++\n)++)"
)
# Left out where no header declares it, since it may be a key.
_ENCODED_LINES = re.compile(r"(?m)^(?:[A-Za-z0-9+/]{40,}+=*+$\n?)++(?:[A-Za-z0-9+/]++=*+$\n?)?")


def salvage_post(raw: bytes) -> Post:
    """Its source with each part that is text decoded, masked. Of more than a post keeps whole, both ends."""
    headers = Headers(raw)
    body = raw[headers.body_start :].replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n"
    if "base64" in headers.keywords("content-transfer-encoding"):
        body = _DECLARES_BASE64 + body
    source = _BASE64_PART.sub(_decoded, body).decode(errors="replace")
    source = _ENCODED_LINES.sub("[...]\n", source).replace("=\n", "").replace("=3D", "=").replace("\0", "")
    text, half = mask_secrets(source), WHOLE_TEXT_CHARACTERS // 2
    excerpts = [Excerpt(1, text)]
    if len(text) > WHOLE_TEXT_CHARACTERS:
        excerpts = [Excerpt(1, text[:half]), Excerpt(1 + text.count("\n", 0, -half), text[-half:])]
    return Post(mask_secrets(headers.text("subject"))[:MAX_SUBJECT_CHARACTERS], (Part("", tuple(excerpts)),))


def _decoded(part: re.Match[bytes]) -> bytes:
    try:
        content = binascii.a2b_base64(part[2])
        text = content.decode(text_encoding(content[:MB]), errors="replace").replace("\r\n", "\n")
    except (binascii.Error, UnreadableError):
        text = "[not text: ask the sender for this file]"
    return part[1] + text.encode(errors="replace") + b"\n"
