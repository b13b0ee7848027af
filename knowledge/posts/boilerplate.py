"""Sets apart disclaimers, list footers, signatures and quoted headers, which say nothing of the problem."""

import re
from collections.abc import Sequence

from knowledge.posts.line import Line

_NOTICE_WORDS = (
    "intended recipient",
    "intended only for",
    "intended solely for",
    "legally privileged",
    "confidential and",
    "and confidential",
    "in error, please",
    "in error please",
    "*disclaimer",
    "/listinfo/",
    "to unsubscribe",
    "subject: unsubscribe",
    "can also unsubscribe",
    "archives can be found",
    "received this message because",
)
_HEADER_OR_FOOTER = re.compile(
    r"(?:From|Sent|To|Cc|Date|Reply-To): \S|On .{5,200} wrote:$|-+ ?(?:Original|Forwarded) [Mm]essage"
    r"|\S{1,60} mailing list\b.{0,80}$|Sent from my "
)
_MAX_SIGNATURE_LINES = 8
_OWN_REPLY_STARTS = (
    "I cannot tell the cause from this yet.",
    "Likely cause: ",
    "Possible cause, though I am not sure: ",
    "Short answer: ",
    "If I read your question right: ",
)
_OWN_REPLY_END = "This is an automatic reply. Support staff"


def mark_boilerplate(paragraphs: Sequence[Sequence[Line]]) -> None:
    _mark_own_reply([line for paragraph in paragraphs for line in paragraph])
    for paragraph in paragraphs:
        prose = [line for line in paragraph if line.kind == "prose"]
        if not prose:
            continue
        in_notice = False
        for line in prose:
            words = line.text.lower()
            in_notice = in_notice or any(notice in words for notice in _NOTICE_WORDS)
            if in_notice or _HEADER_OR_FOOTER.match(line.text):
                line.kind = "boilerplate"
        if paragraph[0].text == "--" and len(prose) == len(paragraph) <= _MAX_SIGNATURE_LINES:
            for line in prose:
                line.kind = "boilerplate"


def _mark_own_reply(lines: Sequence[Line]) -> None:
    """A follow-up quotes the bot, which must not take its own guess for evidence."""
    start = next((index for index, line in enumerate(lines) if line.text.startswith(_OWN_REPLY_STARTS)), None)
    if start is None:
        return
    end = next((index for index in range(start, len(lines)) if lines[index].text.startswith(_OWN_REPLY_END)), None)
    if end is not None:
        for line in lines[start : end + 1]:
            if line.quoted == lines[start].quoted:
                line.kind = "boilerplate"
