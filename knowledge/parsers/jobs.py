"""The jobs that lines name.

>>> job_named_in("Shadow pid 20484 for job 4205801.25 exited with status 108")
'4205801.25'
>>> job_named_in("Node fit job proc (5886.0.0) completed successfully.")
'5886.0'
"""

import re
from collections.abc import Iterator, Sequence

from knowledge.parsers.daemon_log import Record

_JOB = re.compile(
    r"(?:[Jj]ob(?: (?:ID|id|with ID|proc)(?: is)?)?:? \(?|Matched |Rejected |Request |Node \S{1,300} \(|"
    r"condor_(?:q|rm|hold|release|history|ssh_to_job|tail)(?: -[\w:-]{1,30}){0,4} )"
    r"0*([1-9]\d{0,9})\.(\d{1,9})(?:\.\d{1,9}(?=\)))?(?!\w|\.\d| ?(?:[KMG]B|%|sec|min|hours|times))"
)
_LOGS_OF_ONE_JOB = ("StarterLog", "ShadowLog")


def job_named_in(text: str) -> str:
    found = _JOB.search(text)
    return f"{found[1]}.{int(found[2])}" if found else ""


def jobs_named_in(text: str) -> set[str]:
    return {f"{cluster}.{int(proc)}" for cluster, proc in _JOB.findall(text)}


def assign_jobs(records: Sequence[tuple[Record, str]]) -> Iterator[tuple[Record, str]]:
    """Each record, given with its log's name, and its job. A starter serves one job, so its records share it."""
    for life in _lives(records):
        jobs = [record.job or job_named_in(record.message) for record in life]
        current = next(filter(None, jobs), "")
        for record, job in zip(life, jobs, strict=True):
            current = job or current
            yield record, current


def _lives(records: Sequence[tuple[Record, str]]) -> Iterator[list[Record]]:
    life: list[Record] = []
    source = None
    for record, log in records:
        here = (log, record.line.part, record.line.file)
        if life and (here != source or log not in _LOGS_OF_ONE_JOB or record.message.endswith("STARTING UP")):
            yield life
            life = []
        life.append(record)
        source = here
    yield life
