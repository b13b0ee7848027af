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


def mark_boilerplate(paragraphs: Sequence[Sequence[Line]]) -> None:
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
