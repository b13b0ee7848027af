"""Errors as the tools, the Python bindings and the daemons report them.

>>> [error] = parse_tool_errors(paste('''
... ERROR: Failed to connect to local queue manager
... AUTHENTICATE:1003:Failed to authenticate with any method
... AUTHENTICATE:1004:Failed to authenticate using FS'''))
>>> error.message, [(entry.subsystem, entry.code) for entry in error.stack]
('Failed to connect to local queue manager', [('AUTHENTICATE', 1003), ('AUTHENTICATE', 1004)])
>>> [error] = parse_tool_errors(paste("htcondor.HTCondorIOError: Failed to connect to schedd."))
>>> error.exception, error.message
('HTCondorIOError', 'Failed to connect to schedd.')
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.parsers.text import Text
from knowledge.posts.line import Line

_STACK_ENTRY = re.compile(r"(?<!\w)([A-Z][A-Z_]{1,24}):(-?\d{1,6}): ?(?=\D)")
_TOOL_ERROR = re.compile(
    r"(?:Submitting job\(s\)\.* ?)?(?:ERROR|Error|FATAL|Configuration [Ee]rror)"
    r"(?::| --| -|(?= \"| [Ll]ine| on [Ll]ine)) ?"
    r"|-- (?=Failed )|condor_\w{1,30}: (?=[Ee]rror|[Ff]ailed|[Cc]an)|(?=(?:Can't find address"
    r"|Couldn't (?:find|contact)))"
    r"|(?:\w{1,40}\.){0,4}(?P<exception>[A-Z]\w{0,60}(?:Error|Exception)): "
)
_HOLD_REASON = re.compile(r"Error from (?:starter|slot|vm\d|\S{1,200}[:@])|Transfer \w+ files failure|HoldReason = ")
_FILE_LINE = re.compile(r"[Ll]ine (\d{1,9})")
_ALARM = re.compile(
    r"\b(?:errors?(?! ?(?:file|=|\[0\.0\]|: ?$|log))|fail(?:ed|ure|s|ing)|denied|refused|can(?:'t|not| not)"
    r"|could(?:n't| not)|unable to|timed out|exception|fatal|abort(?:ed|ing)|bad event|was held|died|no such file"
    r"|not found|invalid|segmentation fault|stack dump|out of memory|abnormal termination|errno(?! ?=? ?0\b))\b(?! ?=)"
    r"|\berrno ?= ?[1-9]"
)
# Every alarm holds one of these, which are far quicker to look for.
_STEMS = (
    *("err", "fail", "denied", "refused", "n't", "nnot", " not", "unable", "timed", "exception", "fatal", "abort"),
    *("bad event", "was held", "died", "such file", "invalid", "segment", "dump", "of memory", "abnormal"),
    "holdreason",
)
_NO_ALARM = re.compile(r"\b(?:0|no|without) (?:error|fail)|un-ready failed|setting: |^#|^[+\w.]{1,80} ?=")
_LONGEST_READ = 2000


@dataclass(frozen=True, slots=True)
class StackedError:
    subsystem: str
    code: int
    message: str


@dataclass(frozen=True, slots=True)
class ToolError:
    lines: tuple[Line, ...]
    message: str
    exception: str
    """The class of a Python exception. Empty for a command-line tool."""
    file_line: int | None
    """The line of the submit or configuration file that it names."""
    stack: tuple[StackedError, ...]


def parse_error_stack(text: str) -> tuple[StackedError, ...]:
    """Logs join the entries with `|`, and tools print a line each."""
    _, *fields = _STACK_ENTRY.split(text)
    return tuple(
        StackedError(subsystem, int(code), message.strip("| "))
        for subsystem, code, message in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    )


def parse_tool_errors(lines: Sequence[Line]) -> tuple[ToolError, ...]:
    groups: list[list[Line]] = []
    in_error = False
    for line in lines:
        stacked = bool(_STACK_ENTRY.match(line.text))
        if stacked and in_error:
            groups[-1].append(line)
        elif in_error := stacked or bool(_TOOL_ERROR.match(line.text)):
            groups.append([line])
    return tuple(map(_tool_error, groups))


def _tool_error(lines: list[Line]) -> ToolError:
    opening = _TOOL_ERROR.match(lines[0].text)
    message = lines[0].text[opening.end() if opening else 0 :]
    place = _FILE_LINE.search(message) if " in file " not in message else None
    stack = parse_error_stack(" ".join(line.text for line in lines))
    exception = (opening and opening["exception"]) or ""
    return ToolError(tuple(lines), message, exception, int(place[1]) if place else None, stack)


def find_error_lines(lines: Sequence[Line]) -> tuple[Line, ...]:
    """The lines in which a program says that something went wrong. Healthy logs have some too."""
    text = Text.of(lines)
    # Bytes, because lowering a string can change its length.
    lowered = text.joined.encode("ascii", "replace").lower()
    return tuple(filter(_reports_error, text.lines_where(lowered.decode(), _STEMS)))


def _reports_error(line: Line) -> bool:
    if _TOOL_ERROR.match(line.text) or _STACK_ENTRY.match(line.text) or _HOLD_REASON.match(line.text):
        return True
    text = line.text[:_LONGEST_READ].lower()
    return line.kind == "paste" and bool(_ALARM.search(text)) and not _NO_ALARM.search(text)
