"""What happened to the jobs, in order of time, across all the logs in a post.

>>> facts = Facts(paste('''
... 012 (775.000.000) 01/27 10:43:05 Job was held.
... ...
... 1/27 10:40:01 Starting a VANILLA universe job with ID: 775.0
... 1/27 10:43:04 Process exited, pid=2792, status=0'''))
>>> [(moment.log, moment.what) for moment in facts.timeline]
[('StarterLog', 'started'), ('StarterLog', 'exited with status 0'), ('job event log', 'held')]
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from knowledge.parsers.daemon_log import Record
from knowledge.parsers.event_log import Event
from knowledge.parsers.log_names import EVENT_LOG
from knowledge.parsers.timestamps import DAY, seconds_of
from knowledge.posts.line import Line

# An event's code, DAGMan's name for it, and what happened.
_EVENTS = (
    (0, "SUBMIT", "submitted"),
    (1, "EXECUTE", "started"),
    (2, "EXECUTABLE_ERROR", "could not be executed"),
    (4, "JOB_EVICTED", "evicted"),
    (5, "JOB_TERMINATED", "ended"),
    (7, "SHADOW_EXCEPTION", "shadow exception"),
    (9, "JOB_ABORTED", "removed"),
    (10, "JOB_SUSPENDED", "suspended"),
    (11, "JOB_UNSUSPENDED", "resumed"),
    (12, "JOB_HELD", "held"),
    (13, "JOB_RELEASED", "released"),
    (21, "REMOTE_ERROR", "error on the execute machine"),
    (22, "JOB_DISCONNECTED", "disconnected"),
    (23, "JOB_RECONNECTED", "reconnected"),
    (24, "JOB_RECONNECT_FAILED", "could not reconnect"),
)
_BY_CODE = {code: what for code, _, what in _EVENTS}
_MILESTONES = (
    (r"Matched \d+\.\d+", "matched"),
    (r"Rejected \d+\.\d+", "not matched"),
    (r"Started shadow for job", "shadow started"),
    (r"Request to run on .{0,600} was ACCEPTED", "accepted by the slot"),
    (r"Request to run on .{0,600} was REFUSED", "refused by the slot"),
    (r"Starting a \w+ universe job", "started"),
    (r"Process exited, pid=\d+, status=(\d+)", "exited with status {}"),
    (r"Process exited, pid=\d+, signal=(\d+)", "killed by signal {}"),
    (r"Job \S+ terminated: exited with status (\d+)", "exited with status {}"),
    (r"Job \S+ is being evicted", "evicted"),
    (r"Job \S+ going into Hold state", "held"),
    (
        r"Shadow pid \d+ for job \S+ (?:exited with status|reports job exit reason) (\d+)",
        "shadow exited with status {}",
    ),
    (r"ERROR \"", "fatal error"),
    (r"BAD EVENT", "bad event"),
    *((f"Event: ULOG_{name} ", what) for _, name, what in _EVENTS),
)
_MILESTONE = re.compile("|".join(f"(?P<m{index}>{pattern})" for index, (pattern, _) in enumerate(_MILESTONES)))


@dataclass(frozen=True, slots=True)
class Moment:
    time: str
    """As the log wrote it."""
    log: str
    job: str
    what: str
    line: Line


def build_timeline(
    events: Sequence[Event], records: Iterable[Record], log_of: Callable[[Line], str], job_of: Callable[[Line], str]
) -> tuple[Moment, ...]:
    moments = []
    for record in records:
        if (found := _MILESTONE.match(record.message)) and (job := job_of(record.line)):
            name = found.lastgroup or ""
            values = found.groups()[_MILESTONE.groupindex[name] :]
            moments.append(
                Moment(
                    record.time, log_of(record.line), job, _MILESTONES[int(name[1:])][1].format(*values), record.line
                )
            )
    moments += (
        Moment(event.time, EVENT_LOG, event.job, _outcome(event), event.line)
        for event in events
        if event.code in _BY_CODE and event.time
    )
    # A line that is quoted as well as pasted counts once.
    distinct = list({(each.time, each.log, each.job, each.what): each for each in reversed(moments)}.values())[::-1]
    seconds = {moment.time: seconds_of(moment.time) for moment in distinct}
    # Logs seldom give the year, so December beside January is taken to come first.
    half_year = 183 * DAY
    over_new_year = max(seconds.values(), default=0) - min(seconds.values(), default=0) > 1.5 * half_year
    return tuple(
        sorted(distinct, key=lambda each: (over_new_year and seconds[each.time] < half_year, seconds[each.time]))
    )


def _outcome(event: Event) -> str:
    if _BY_CODE[event.code] == "ended":
        if event.signal is not None:
            return f"killed by signal {event.signal}"
        if event.exit_code is not None:
            return f"exited with status {event.exit_code}"
    return _BY_CODE[event.code]
