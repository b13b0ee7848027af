"""Job event logs, in text, XML or JSON.

>>> [event] = parse_event_log(paste('''
... 012 (775.000.000) 01/27 10:43:04 Job was held.
...     Error from slot2@node7: Job has gone over memory limit of 2048 megabytes.
...     Code 34 Subcode 0
... ...'''))
>>> event.code, event.job, event.time, event.hold_code, event.hold_subcode
(12, '775.0', '01/27 10:43:04', 34, 0)
>>> event.reason
'Error from slot2@node7: Job has gone over memory limit of 2048 megabytes.'
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from knowledge.parsers.classads import ClassAd, parse_serialised_ads
from knowledge.parsers.text import Text
from knowledge.parsers.timestamps import TIMESTAMP
from knowledge.posts.line import Line

SUBMIT, EXECUTE, EVICTED, TERMINATED, SHADOW_EXCEPTION, ABORTED, HELD, RELEASED, REMOTE_ERROR = (
    0,
    1,
    4,
    5,
    7,
    9,
    12,
    13,
    21,
)

_HEADER = re.compile(rf"\((?<=\d\d\d \()(\d{{1,10}})\.(-?\d{{1,10}})\.-?\d{{1,10}}\) (?:({TIMESTAMP}) )?")
_CODE_WIDTH = len("012 ")
_BODY_LINE = re.compile(
    r"Code -?\d|\(\d\) |Usr \d|-?\d+ - |[\w ()]{1,30} : |\w{1,40}(?: =|:) |Job terminated|Can not reconnect"
)
_REASON = re.compile(
    r"(?:Job was (?:held|released|aborted(?: by the user)?)\.|Shadow exception!|Job reconnection failed"
    r"|Job disconnected, attempting to reconnect|(?=(?:Error|Warning|Message) from )) ?"
)
_ANNOUNCEMENT = re.compile(r"\d{3} \([\d.-]+\) [\d/:.TZ +-]+ [A-Za-z ]{1,40}[.!]?")
_AFTER_REASON = re.compile(
    r"(?:^| )(?:Code (-?\d{1,10}) Subcode (-?\d{1,10})(?!.*Subcode)|\d+ - Run Bytes|Trying to reconnect to)"
)
_HOST = re.compile(r"host: (\S+)")
_EXIT = re.compile(r"\((?:return value (-?\d{1,10})|signal (\d{1,10}))\)")
_BEFORE_A_REASON = ("held.", "aborted.", "by the user.", "released.", "exception!", ":", "failed", "reconnect")
_MOST_LINES = 60
_LONGEST_BODY = 8000


@dataclass(frozen=True, slots=True)
class Event:
    lines: tuple[Line, ...]
    """The header comes first. In a damaged paste, events can share a line."""
    code: int
    job: str
    time: str
    body: str
    """All the text after the time. Empty in XML and JSON, which have an ad instead."""
    ad: ClassAd | None = None

    @property
    def line(self) -> Line:
        return self.lines[0]

    @property
    def host(self) -> str:
        """The address in a submit or execute event."""
        if self.ad:
            return self.ad.text("ExecuteHost") or self.ad.text("SubmitHost")
        return host[1] if (host := _HOST.search(self.body)) else ""

    @property
    def reason(self) -> str:
        """Why the job was held, released or removed, or what the error was."""
        if self.ad:
            names = ("HoldReason", "Reason", "Message", "ErrorMsg", "DisconnectReason")
            return next(filter(None, map(self.ad.text, names)), "")
        if not (opening := _REASON.match(self.body)):
            return ""
        reason = _AFTER_REASON.split(self.body[opening.end() :], maxsplit=1)[0]
        return "" if reason == "Reason unspecified" else reason

    @property
    def telling_lines(self) -> tuple[Line, ...]:
        """Its first line, unless that only announces a reason, as "Job was held." does: then the reason's, if any."""
        if not _ANNOUNCEMENT.fullmatch(self.line.text):
            return (self.line,)
        return self.lines[1:2] if self.reason else ()

    @property
    def hold_code(self) -> int | None:
        return self._number("HoldReasonCode", _AFTER_REASON, 1)

    @property
    def hold_subcode(self) -> int | None:
        return self._number("HoldReasonSubCode", _AFTER_REASON, 2)

    @property
    def exit_code(self) -> int | None:
        return self._number("ReturnValue", _EXIT, 1)

    @property
    def signal(self) -> int | None:
        return self._number("TerminatedBySignal", _EXIT, 2)

    def _number(self, attribute: str, pattern: re.Pattern[str], group: int) -> int | None:
        if self.ad:
            return self.ad.integer(attribute)
        return next((int(match[group]) for match in pattern.finditer(self.body) if match[group]), None)


def parse_event_log(lines: Sequence[Line]) -> tuple[Event, ...]:
    text = Text.of(lines)
    ads = parse_serialised_ads(text) if "EventTypeNumber" in text.flat else ()
    return (*_text_events(text), *_ad_events(ads))


def _text_events(text: Text) -> Iterator[Event]:
    flat = text.flat
    headers = (header for header in _HEADER.finditer(flat) if not flat[header.start() - _CODE_WIDTH - 1].isalnum())
    for header, following in pairwise(chain(headers, [None])):
        assert header is not None
        start = header.start() - _CODE_WIDTH
        limit = min(following.start() - _CODE_WIDTH if following else len(flat), header.end() + _LONGEST_BODY)
        first = text.index_at(start)
        closed = text.joined.find("\n...", header.end() - 1, limit)
        last = _last_line(text, first, text.index_at(closed - 1 if closed > 0 else limit - 2), closed > 0)
        body = flat[header.end() : min(text.end_of(last), limit)].strip().removesuffix(" ...")
        job = f"{int(header[1])}.{int(header[2])}"
        yield Event(tuple(text[first : last + 1]), int(flat[start : start + 3]), job, header[3] or "", body)


def _last_line(text: Text, first: int, limit: int, closed: bool) -> int:
    """An event that lacks its closing dots ends where prose resumes."""
    for index in range(first + 1, min(limit, first + _MOST_LINES) + 1):
        line = text[index]
        if line.starts_record or line.part != text[first].part:
            return index - 1
        if not closed and line.kind != "paste" and not _BODY_LINE.match(line.text):
            awaits_reason = index == first + 1 and text[first].text.endswith(_BEFORE_A_REASON)
            awaits_reason = awaits_reason and not line.text.endswith("?")
            code_follows = any(later.text.startswith("Code ") for later in text[index : min(limit, index + 4) + 1])
            if not awaits_reason and not code_follows:
                return index - 1
    return max(first, min(limit, first + _MOST_LINES))


def _ad_events(ads: Sequence[ClassAd]) -> Iterator[Event]:
    for ad in ads:
        if (code := ad.integer("EventTypeNumber")) is not None:
            yield Event(ad.lines, code, ad.job, ad.text("EventTime"), "", ad)
