"""The output of condor_q: a row a job, `-hold`, batches, and the totals.

>>> queue = parse_queue(paste('''
...  41.0    ana     3/2  10:01   0+00:00:00 I  0    0.0 sim
...  ID      OWNER   HELD_SINCE  HOLD_REASON
...  42.3    ana     3/2  10:07 via condor_hold (by user ana)
... 2 jobs; 0 completed, 0 removed, 1 idle, 0 running, 1 held, 0 suspended'''))
>>> [(row.job, row.status, row.hold_reason) for row in queue.jobs], queue.totals["held"]
([('41.0', 'I', ''), ('42.3', 'H', 'via condor_hold (by user ana)')], 1)
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from knowledge.posts.line import Line

_WHEN = r"\d\d?/\d\d? \d\d?:\d\d(?![:\d])"
_JOB_ROW = re.compile(
    rf"(\d{{1,10}}\.\d{{1,10}}) (\S{{1,100}}(?: \|?-\S+)?) {_WHEN} ?"
    r"(?:\d+\+\d\d:\d\d:\d\d ([IRHCXS<>q=]{1,2}) |\d+/-?\d+ (?=[A-Z]))?(.*)"
)
_COUNT = r"(\d{1,9}|_)"
_BATCH_ROW = re.compile(
    rf"(\S{{1,100}}) (.{{1,200}}?) {_WHEN} {_COUNT} {_COUNT} {_COUNT}(?: {_COUNT})?? {_COUNT} (\d+\.\d+[-\d. ]*)$"
)
_TOTALS = re.compile(r"(?:Total for [^:]{1,80}: )?(\d{1,9}) jobs; ")
_TOTAL = re.compile(r" (\d{1,9}) (completed|removed|idle|running|held|suspended)")
_HEADING = re.compile(r"ID OWNER|OWNER BATCH_NAME|-- (?:Schedd|Submitter):")


@dataclass(frozen=True, slots=True)
class QueuedJob:
    line: Line
    job: str
    owner: str
    status: str
    """The letter in the ST column."""
    hold_reason: str


@dataclass(frozen=True, slots=True)
class Batch:
    line: Line
    owner: str
    name: str
    done: int
    running: int
    idle: int
    held: int
    total: int
    jobs: str
    """As printed, such as 12.0-9."""


@dataclass(frozen=True, slots=True)
class Queue:
    lines: tuple[Line, ...] = ()
    jobs: tuple[QueuedJob, ...] = ()
    batches: tuple[Batch, ...] = ()
    totals: Mapping[str, int] = field(default_factory=dict)
    """From the first line of totals: jobs, idle, running, held and so on."""


def parse_queue(lines: Sequence[Line]) -> Queue:
    own, jobs, batches = [], [], []
    totals: dict[str, int] = {}
    for line in lines:
        text = line.text
        # The totals can look like the wrapped end of the last row.
        if summed := " jobs; " in text and _TOTALS.search(text):
            states = {state: int(count) for count, state in _TOTAL.findall(text, summed.start())}
            totals = totals or {"jobs": int(summed[1])} | states
            text = text[: summed.start()].rstrip()
        if row := _JOB_ROW.match(text):
            jobs.append(QueuedJob(line, row[1], row[2], row[3] or "H", "" if row[3] else row[4]))
        elif not line.starts_record and "/" in text and (row := _BATCH_ROW.match(text)):
            done, running, idle, held, total = (int(count.replace("_", "0")) for count in row.groups("0")[2:7])
            batches.append(Batch(line, row[1], row[2], done, running, idle, held, total, row[8]))
        elif not (summed or _HEADING.match(text)):
            continue
        own.append(line)
    return Queue(tuple(own), tuple(jobs), tuple(batches), totals)
