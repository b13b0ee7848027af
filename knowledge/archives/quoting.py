"""Tells a reply's own words from what it quotes."""

import re
from dataclasses import dataclass

_QUOTE_MARK = re.compile(r"[ \t]{0,8}> ?")
_ATTRIBUTION = re.compile(
    r"(?i)(?:\b(?:wrote|writes|said|écrit|escribió|scritto)|\bschrieb\b.{0,120}) ?:$|^Quoting .*:$"
)
_ATTRIBUTION_START = re.compile(r"(?:On|Am|Le|El|Il) .*\d")
_ORIGINAL = re.compile(r"(?i)\s*-{2,} ?(?:original message|ursprüngliche nachricht|message d'origine)")
_HEADER = re.compile(r"(?i)\s*\*?(From|Von|De|Sent|Gesendet|Envoyé|Date|To|An|Cc|Subject|Betreff|Objet) ?:\*? ")
_SENDER_HEADERS = ("from", "von", "de")
_FOOTER = re.compile(r"(?m)^_{20,}[ \t]*\n.{0,80} mailing list\b")
_KEPT_START = 20_000
_KEPT_END = 10_000
_MAX_DEPTH = 30
_MAX_ATTRIBUTION = 300
_SHORTEST_QUESTION = 40


@dataclass(frozen=True, slots=True)
class Reply:
    own: str
    quoted: str
    """With one level of quote marks taken off."""
    attribution: str
    """The lines that say who is quoted."""


def split_reply(text: str) -> Reply:
    own: list[str] = []
    quoted: list[str] = []
    attribution: list[str] = []
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if mark := _QUOTE_MARK.match(line):
            quoted.append(line[mark.end() :])
        elif _ORIGINAL.match(line) or _starts_headers(lines[index : index + 3]):
            end = _end_of_headers(lines, index)
            attribution += lines[index:end]
            below = lines[end:]
            if _QUOTE_MARK.match(next(filter(str.strip, below), "")):
                below = [_QUOTE_MARK.sub("", each, count=1) if _QUOTE_MARK.match(each) else each for each in below]
            quoted += below
            break
        elif _is_attribution(line) and _QUOTE_MARK.match("".join(lines[index + 1 : index + 4]).lstrip()):
            if own and _ATTRIBUTION_START.match(own[-1]) and not _ATTRIBUTION_START.match(line):
                attribution.append(own.pop())  # it was wrapped
            attribution.append(line)
        else:
            own.append(line)
    return Reply(without_footer("\n".join(own)), "\n".join(quoted).strip("\n"), "\n".join(attribution))


def first_question(quoted: str) -> str:
    """The innermost of nested quotes, which is the oldest."""
    for _ in range(_MAX_DEPTH):
        inner = split_reply(quoted)
        # Without an attribution, the marks may be a shell's prompts or set off a log.
        if not inner.attribution or len(inner.quoted) < _SHORTEST_QUESTION:
            break
        quoted = inner.quoted
    return without_footer(quoted)


def without_footer(text: str) -> str:
    return _FOOTER.split(text, maxsplit=1)[0].strip()


def shortened(text: str) -> str:
    """A log's two ends, in whole lines."""
    if len(text) <= _KEPT_START + _KEPT_END:
        return text
    start, end = text[:_KEPT_START], text[-_KEPT_END:]
    return (start.rpartition("\n")[0] or start) + "\n\n" + (end.partition("\n")[2] or end)


def _is_attribution(line: str) -> bool:
    line = line.rstrip()
    return line.endswith(":") and len(line) <= _MAX_ATTRIBUTION and bool(_ATTRIBUTION.search(line))


def _starts_headers(lines: list[str]) -> bool:
    """Outlook quotes without marks, below a block of headers."""
    first = _HEADER.match(lines[0])
    return bool(first and first[1].lower() in _SENDER_HEADERS and any(map(_HEADER.match, lines[1:])))


def _end_of_headers(lines: list[str], start: int) -> int:
    headers = [index for index in range(start, min(start + 12, len(lines))) if _HEADER.match(lines[index])]
    return max(headers, default=start) + 1
