"""What dagman.out says of a DAG's nodes.

>>> log = parse_dagman_log(paste('''
... 01/02/27 12:08:00 Event: ULOG_JOB_TERMINATED for HTCondor Node fit (2.0.0) {01/02/27 12:07:59}
... 01/02/27 12:08:00 Node fit job proc (2.0.0) failed with status 1.
... 01/02/27 12:08:01 DAG status: 2 (DAG_STATUS_NODE_FAILED)'''))
>>> [(event.name, event.node, event.job) for event in log.events], log.status
([('JOB_TERMINATED', 'fit', '2.0')], 'NODE_FAILED')
>>> [(failure.node, failure.stage, failure.how) for failure in log.failures]
[('fit', 'job', 'status 1')]
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.parsers.text import Text
from knowledge.parsers.timestamps import TIMESTAMP
from knowledge.posts.line import Line

_ID = r"\((-?\d{1,10}\.-?\d{1,10})(\.-?\d{1,10})?\)"
_EVENT = re.compile(
    rf"Event: ULOG_(\w{{1,40}}) for (?:HT)?Condor (?:Node|Job) (\S{{1,300}}) {_ID}(?: \{{([^}}]{{1,40}})\}})?"
)
_BAD_EVENT = re.compile(rf"BAD EVENT: job {_ID}")
_HOW = r"(?:failed with|died on) ((?:status|signal) -?\d+)"
_JOB_FAILURE = re.compile(rf"Node (\S{{1,300}}) job proc \S{{1,40}} {_HOW}")
_SCRIPT_FAILURE = re.compile(rf" Script of (?:[Nn]ode|Job) (\S{{1,300}}) {_HOW}")
_TIME = re.compile(TIMESTAMP)
_STATUS = re.compile(r"\(DAG_STATUS_(\w+)\)")


@dataclass(frozen=True, slots=True)
class NodeEvent:
    line: Line
    name: str
    node: str
    job: str
    subproc: str
    """Tells apart the nodes that run no job, which all share one id."""
    written: str
    """When the event was written to the node log. Old versions leave it out."""
    read: str
    """When DAGMan read it."""
    offset: int


@dataclass(frozen=True, slots=True)
class BadEvent:
    line: Line
    job: str
    subproc: str
    offset: int


@dataclass(frozen=True, slots=True)
class NodeFailure:
    line: Line
    node: str
    stage: str
    """job, PRE or POST."""
    how: str


@dataclass(frozen=True, slots=True)
class DagmanLog:
    events: tuple[NodeEvent, ...] = ()
    bad_events: tuple[BadEvent, ...] = ()
    failures: tuple[NodeFailure, ...] = ()
    status: str = ""
    """The last one reported."""


def parse_dagman_log(lines: Sequence[Line]) -> DagmanLog:
    text = Text.of(lines)
    flat, at = text.flat, text.line_at
    failures = [NodeFailure(at(found.start()), found[1], "job", found[2]) for found in _JOB_FAILURE.finditer(flat)]
    if "Script of" in flat:
        failures += (
            NodeFailure(at(found.end() - 1), found[1], "PRE" if flat[found.start() - 1] == "E" else "POST", found[2])
            for found in _SCRIPT_FAILURE.finditer(flat)
        )
    return DagmanLog(
        tuple([_node_event(text, found) for found in _EVENT.finditer(flat)]),
        tuple(
            [
                BadEvent(at(found.start()), found[1], found[2] or "", found.start())
                for found in _BAD_EVENT.finditer(flat)
            ]
        ),
        tuple(failures),
        "".join(_STATUS.findall(flat)[-1:]),
    )


def _node_event(text: Text, found: re.Match[str]) -> NodeEvent:
    start = found.start()
    line = text.line_at(start)
    # Where lines have run together, the event's own time is the one just before it.
    read = _TIME.search(text.flat, max(0, start - len("2024-03-02T10:00:01.000 ")), start) or _TIME.match(line.text)
    name, node, job, subproc, written = found.groups("")
    return NodeEvent(line, name, node, job, subproc, written, read[0] if read else "", start)
