"""The records of any daemon's log, and of dagman.out, which has the same form.

>>> [record] = parse_daemon_log(paste("10/19 17:38:35 (28.3) (29653): (D_ALWAYS) slot1_2: ProcD has failed"))
>>> record.time, record.job, record.pid, record.slot, record.message
('10/19 17:38:35', '28.3', 29653, 'slot1_2', 'ProcD has failed')
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.parsers.errors import StackedError, parse_error_stack
from knowledge.parsers.text import Text
from knowledge.parsers.timestamps import TIMESTAMP
from knowledge.posts.line import Line

_HEADER = re.compile(
    rf"\(?(?P<time>{TIMESTAMP})\)?(?: |$)"
    r"(?:\((?:pid:(?P<pid>\d{1,10})|[a-z]{2,3}:\w{1,20}|D_[\w:|]{1,80})\) ?"
    r"|\((?P<job>\d{1,10}\.\d{1,10}|\?\.\?)\) ?\((?P<shadow>\d{1,10})\): ?){0,8}"
    r"(?:(?P<slot>(?:slot|vm)\d[\d_]{0,12})(?:\[[\d.]{1,20}\])?: ?)?"
)
_LIFE_SIGNS = ("STARTING UP", "EXITING WITH", "Started DaemonCore", "(pid ", "restarting ")
_LIFE = re.compile(
    r"\*\* \S+ \(CONDOR_(?P<started>\w+)\) STARTING UP"
    r"|\*{4} \S+ \(condor_(?P<exiting>\w+)\) (?:pid \d+ )?EXITING WITH STATUS (?P<own_status>\d+)"
    r"|Started DaemonCore process \"[^\"]{0,300}?condor_(?P<spawned>\w+)"
    r"|The (?P<reaped>\w+) \(pid \d+\) (?:exited with status (?P<status>\d+)|died|was killed)"
    r"|restarting \S{0,300}?condor_(?P<backoff>\w+)\S* in \d+ sec"
)
_MOST_LINES_IN_A_RECORD = 100
_CLEAN_STATUSES = ("0", "99")


@dataclass(frozen=True, slots=True)
class Record:
    line: Line
    time: str
    job: str
    """From a shadow's header. Empty in other logs."""
    pid: int | None
    slot: str
    message: str

    @property
    def errors(self) -> tuple[StackedError, ...]:
        return parse_error_stack(self.message)


@dataclass(frozen=True, slots=True)
class DaemonChange:
    """A daemon's start or end, as it or the master logged it."""

    record: Record
    daemon: str
    """In lower case, without `condor_`."""
    what: str
    """started, spawned, stopped, crashed, died or backoff. The master logs spawned, died and backoff."""


def parse_record(line: Line) -> Record | None:
    if not (header := _HEADER.match(line.text)):
        return None
    time, pid, job, shadow, slot = header.groups("")
    number = pid or shadow
    return Record(line, time, job.strip("?."), int(number) if number else None, slot, line.text[header.end() :])


def parse_daemon_log(lines: Sequence[Line]) -> tuple[Record, ...]:
    return tuple(filter(None, map(parse_record, lines)))


def record_holding(lines: Sequence[Line], index: int) -> tuple[int, Record] | None:
    """The record that a line opens or carries on, with its index."""
    for earlier in range(index, max(-1, index - _MOST_LINES_IN_A_RECORD), -1):
        line = lines[earlier]
        if line.part != lines[index].part:
            break
        if record := parse_record(line):
            return earlier, record
        if line.starts_record or line.kind != "paste" or line.text[0] in "$%[":
            break
    return None


def parse_daemon_changes(lines: Sequence[Line]) -> tuple[DaemonChange, ...]:
    """
    >>> [change] = parse_daemon_changes(paste("03/02/21 10:00:01 The SCHEDD (pid 512) died due to signal 11"))
    >>> change.daemon, change.what
    ('schedd', 'died')
    """
    changes = []
    for line in Text.of(lines).lines_with(*_LIFE_SIGNS):
        if (record := parse_record(line)) and (life := _LIFE.match(record.message)):
            what = next(name for name in ("started", "exiting", "spawned", "reaped", "backoff") if life[name])
            daemon = life[what].lower()
            if (life["own_status"] or life["status"]) in _CLEAN_STATUSES:
                what = "stopped"
            changes.append(DaemonChange(record, daemon, {"exiting": "crashed", "reaped": "died"}.get(what, what)))
    return tuple(changes)
