"""The output of condor_status.

>>> status = parse_status(paste('''
... Name               OpSys  Arch   State     Activity LoadAv Mem   ActvtyTime
... slot1@node1.example.org LINUX  X86_64 Owner     Idle      0.000 8192  0+00:04:10
...                Total Owner Claimed Unclaimed Matched Preempting Backfill  Drain
...          Total     1     1       0         0       0          0        0      0'''))
>>> [(slot.name, slot.state, slot.memory) for slot in status.slots], status.totals[0].counts["Owner"]
([('slot1@node1.example.org', 'Owner', 8192)], 1)
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from knowledge.parsers.text import Text
from knowledge.posts.line import Line

# Old versions cut the activity short.
_STATE = re.compile(
    r" (Owner|Unclaimed|Claimed|Matched|Preempting|Backfill|Drained) (Idle|Busy|Susp|Vaca|Kill|Bench|Reti)[a-z]{0,8} "
    r"(\d{1,4}\.\d{1,3}|\[\?+\]) (\d{1,9})"
)
_HEADING = re.compile(r"Owner Claimed Unclaimed(?: (?:Matched|Preempting|Backfill|Drain|BkIdle)){0,5}")
_TOTAL = re.compile(r" Total((?: \d{1,9}){4,9})")


@dataclass(frozen=True, slots=True)
class Slot:
    line: Line
    name: str
    system: str
    architecture: str
    state: str
    activity: str
    memory: int


@dataclass(frozen=True, slots=True)
class Totals:
    line: Line
    counts: Mapping[str, int]
    """By state, and all of them as Total."""


@dataclass(frozen=True, slots=True)
class Status:
    slots: tuple[Slot, ...] = ()
    totals: tuple[Totals, ...] = ()


def parse_status(lines: Sequence[Line]) -> Status:
    text = Text.of(lines)
    flat = text.flat
    slots = []
    for row in _STATE.finditer(flat):
        name, system, architecture = ["", "", "", *flat[max(0, row.start() - 200) : row.start()].split()][-3:]
        slots.append(Slot(text.line_at(row.start(1)), name, system, architecture, row[1], row[2], int(row[4])))
    totals = []
    for heading in _HEADING.finditer(flat):
        if total := _TOTAL.search(flat, heading.end(), heading.end() + 1000):
            counts = dict(zip(["Total", *heading[0].split()], map(int, total[1].split()), strict=False))
            totals.append(Totals(text.line_at(total.start(1)), counts))
    return Status(tuple(slots), tuple(totals))
