"""Tells mail that a program sent from mail that a person wrote."""

import re
from collections.abc import Collection

from bot.channels import Bounce
from bot.mail.headers import Headers
from bot.mail.identifiers import outbox_key_in
from bot.store.records import Mark

_DAEMON = re.compile(r"(?:mailer-daemon|postmaster)@")
_LIST_SERVER = re.compile(r"[^@]*-(?:bounces|request|owner|confirm)(?:\+[^@]*)?@")
_NO_REPLY = re.compile(r"(?:no|do[-_.]?not)[-_.]?reply[^@]*@")
_DIGEST_SUBJECT = re.compile(r"(?i)(?!re:).*\bdigest, vol \d+, issue \d+")
# For the responders that set no header at all.
_ABSENCE_SUBJECT = re.compile(
    r"(?i)(?:\[[^\]]*\] )*(?:auto(?:matic|mated)?[- ]?(?:reply|response)|auto:|out of (?:the )?office"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|risposta automatica)"
)
_RESPONDER_HEADERS = ("x-autoreply", "x-autorespond", "x-autoresponder")
_FAILED = re.compile(r"(?im)^action: *failed")
_REASON = re.compile(r"(?im)^diagnostic-code:(?: *smtp;)?(.*(?:\n[ \t].*)*)")
_ORIGINAL_ID = re.compile(r"(?im)^message-id:\s*<\S+>")
_REPORT_BYTES = 100_000


def machine_mark(headers: Headers, author: str, own_addresses: Collection[str], *, null_sender: bool) -> Mark:
    """`author` is the address in From, or the one behind a list's munging."""
    on_list = "list-id" in headers or "list-post" in headers
    content_type = headers.first("content-type").lower()
    precedence = headers.keywords("precedence")
    if author in own_addresses or not headers.keywords("x-loop").isdisjoint(own_addresses):
        return "own"
    if _DAEMON.match(author) or content_type.startswith("multipart/report"):
        return "bounce"
    if on_list and ("multipart/digest" in content_type or _DIGEST_SUBJECT.match(headers.text("subject"))):
        return "digest"
    if "x-list-administrivia" in headers or (on_list and _LIST_SERVER.match(author)):
        return "list-notice"
    if (
        headers.keywords("auto-submitted") - {"no"}
        # Sympa marks every post as both list and bulk.
        or (precedence & {"bulk", "junk", "auto_reply"} and "list" not in precedence)
        or any(name in headers for name in _RESPONDER_HEADERS)
        or _ABSENCE_SUBJECT.match(headers.text("subject"))
        or (_NO_REPLY.match(author) and "reply-to" not in headers)
    ):
        return "auto-reply"
    return "bounce" if null_sender or headers.first("return-path") == "<>" else ""


def read_bounce(headers: Headers, raw: bytes) -> Bounce | None:
    """Which of the bot's replies a delivery report (RFC 3464) gives up on, and why. A mere delay gives None."""
    report = raw[headers.body_start : headers.body_start + _REPORT_BYTES].decode(errors="replace")
    key = outbox_key_in(" ".join(_ORIGINAL_ID.findall(report)))
    if not key or not _FAILED.search(report):
        return None
    reason = _REASON.search(report)
    return Bounce(key, " ".join(reason[1].split()) if reason else "it bounced")
