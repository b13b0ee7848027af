"""The jobs that lines name.

>>> job_named_in("Shadow pid 20484 for job 4205801.25 exited with status 108")
'4205801.25'
>>> job_named_in("Node fit job proc (5886.0.0) completed successfully.")
'5886.0'
"""

import re
from collections.abc import Iterator, Sequence

from knowledge.parsers.daemon_log import Record, record_holding
from knowledge.parsers.log_names import LogNames
from knowledge.parsers.neighbours import Neighbours
from knowledge.posts.line import Line

_JOB = re.compile(
    r"(?:(?:job|Job)(?: (?:ID|id|with ID|proc)(?: is)?)?:? \(?|"
    r"\((?=[\d.]{3,21}\) \(\d{1,10}\):)|Matched |Rejected |Request |Node \S{1,300} \(|"
    r"condor_(?:q|rm|hold|release|history|ssh_to_job|tail)(?: -[\w:-]{1,30}){0,4} )"
    r"0*([1-9]\d{0,9})\.(\d{1,9})(?:\.\d{1,9}(?=\)))?(?!\w|\.\d| ?(?:[KMG]B|%|sec|min|hours|times))"
)
_LOGS_OF_ONE_JOB = ("StarterLog", "ShadowLog")


def job_named_in(text: str) -> str:
    return next(jobs_named_in(text), "")


def jobs_named_in(text: str) -> Iterator[str]:
    return (f"{found[1]}.{int(found[2])}" for found in _JOB.finditer(text))


class RecordJobs:
    def __init__(self, lines: Sequence[Line], logs: LogNames) -> None:
        self._lines = lines
        self._logs = logs
        self._earlier = Neighbours(lines, -1, _job_in_this_life)
        self._later = Neighbours(lines, 1, _job_in_this_life)

    def at(self, index: int) -> str:
        """The job of the record that holds this line. A starter or shadow serves one job, so its records share it."""
        if not (holding := record_holding(self._lines, index)):
            return ""
        index, record = holding
        job = record.job or job_named_in(record.message)
        if job or self._logs.at(index) not in _LOGS_OF_ONE_JOB:
            return job
        earlier = "" if _opens_a_life(record) else self._earlier.nearest(index)
        return earlier or self._later.nearest(index)


def _job_in_this_life(line: Line, record: Record | None) -> str | None:
    if not record:
        return "" if line.kind == "prose" else None
    return "" if _opens_a_life(record) else record.job or job_named_in(record.message) or None


def _opens_a_life(record: Record) -> bool:
    return record.message.endswith("STARTING UP")
