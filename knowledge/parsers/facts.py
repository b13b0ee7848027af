"""Everything that the parsers can tell about a post. Each runs when it is first needed, and only once.

>>> facts = Facts(paste("10/19 17:38:35 (28.3) (29653): ERROR: slot1@node7 has failed. We run HTCondor 7.2.4"))
>>> [line] = facts.error_lines
>>> facts.log_of(line), facts.job_of(line), facts.hosts_in(line)
('ShadowLog', '28.3', ('node7',))
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, wraps
from itertools import chain
from typing import Any, TypeVar

from knowledge.parsers.analysis import Analysis, parse_analyses
from knowledge.parsers.assignments import Block, parse_blocks
from knowledge.parsers.classads import ClassAd, classads_in, parse_serialised_ads
from knowledge.parsers.config_file import ConfigFile, config_files_in
from knowledge.parsers.daemon_log import DaemonChange, Record, parse_daemon_changes, parse_daemon_log
from knowledge.parsers.dag_file import DagFile, parse_dag_files
from knowledge.parsers.dagman_log import DagmanLog, parse_dagman_log
from knowledge.parsers.errors import ToolError, find_error_lines, parse_tool_errors
from knowledge.parsers.event_log import Event, parse_event_log
from knowledge.parsers.hosts import parse_hosts
from knowledge.parsers.jobs import RecordJobs, job_named_in, jobs_named_in
from knowledge.parsers.log_names import EVENT_LOG, LogNames, log_named_in
from knowledge.parsers.platform import parse_platform
from knowledge.parsers.queue import Queue, parse_queue
from knowledge.parsers.status import Status, parse_status
from knowledge.parsers.submit_file import SubmitFile, submit_files_in
from knowledge.parsers.text import Text
from knowledge.parsers.timeline import Moment, build_timeline
from knowledge.parsers.usage import Usage, parse_usage_table, usage_in_ad
from knowledge.parsers.version import parse_version
from knowledge.posts.line import Line

T = TypeVar("T")
logger = logging.getLogger(__name__)


def _parser(empty: Callable[[], Any], *signs: str) -> Callable[[Callable[["Facts"], T]], cached_property[T]]:
    """A fact that is empty if the post has none of the signs, or if its parser fails."""

    def decorate(parse: Callable[["Facts"], T]) -> cached_property[T]:
        @wraps(parse)
        def guarded(facts: "Facts") -> T:
            nothing: T = empty()
            if signs and not any(map(facts.lines.flat.__contains__, signs)):
                return nothing
            try:
                return parse(facts)
            except Exception:
                logger.exception("The parser of %s failed", parse.__name__)
                return nothing

        return cached_property(guarded)

    return decorate


class Facts:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = Text([line for line in lines if line.kind != "boilerplate"])
        self._log_names = LogNames(self.lines)
        self._record_jobs = RecordJobs(self.lines, self._log_names)

    @_parser(str)
    def version(self) -> str:
        return parse_version(self.lines)

    @_parser(str)
    def platform(self) -> str:
        return parse_platform(self.lines)

    @_parser(tuple)
    def records(self) -> tuple[Record, ...]:
        return parse_daemon_log(self.lines)

    @_parser(tuple)
    def daemon_changes(self) -> tuple[DaemonChange, ...]:
        return parse_daemon_changes(self.lines)

    @_parser(tuple)
    def events(self) -> tuple[Event, ...]:
        return parse_event_log(self.lines)

    @_parser(DagmanLog, "ULOG_", "BAD EVENT", "DAG_STATUS", " job proc ", "Script of")
    def dagman(self) -> DagmanLog:
        return parse_dagman_log(self.lines)

    @_parser(Queue)
    def queue(self) -> Queue:
        return parse_queue(self.lines)

    @_parser(tuple)
    def analyses(self) -> tuple[Analysis, ...]:
        return parse_analyses(self.lines)

    @_parser(Status, "Owner", "laimed ", "Drained ", "Backfill ", "Matched Idle", "Preempting ")
    def status(self) -> Status:
        return parse_status(self.lines)

    @_parser(tuple)
    def tool_errors(self) -> tuple[ToolError, ...]:
        return parse_tool_errors(self.lines)

    @_parser(tuple)
    def error_lines(self) -> tuple[Line, ...]:
        return find_error_lines(self.lines)

    @_parser(tuple)
    def blocks(self) -> tuple[Block, ...]:
        return parse_blocks(self.lines)

    @_parser(tuple)
    def ads(self) -> tuple[ClassAd, ...]:
        return classads_in(self.blocks) + parse_serialised_ads(self.lines)

    @_parser(tuple)
    def usage(self) -> tuple[Usage, ...]:
        return parse_usage_table(self.lines) + tuple(usage for ad in self.ads for usage in usage_in_ad(ad))

    @_parser(tuple)
    def submit_files(self) -> tuple[SubmitFile, ...]:
        return submit_files_in(self.blocks)

    @_parser(tuple)
    def config_files(self) -> tuple[ConfigFile, ...]:
        return config_files_in(self.blocks)

    @_parser(tuple, "JOB ", "CHILD ", "hild ")
    def dag_files(self) -> tuple[DagFile, ...]:
        return parse_dag_files(self.lines)

    @_parser(tuple)
    def timeline(self) -> tuple[Moment, ...]:
        return build_timeline(self.events, self.records, self.log_of, self.job_of)

    def log_of(self, line: Line) -> str:
        """The log, file or command that the line came from, or "" if that is unknown."""
        if id(line) in self._event_jobs:
            return EVENT_LOG
        index = self.lines.index_of(line)
        logged = "" if index is None else self._log_names.at(index)
        return logged or self._sources.get(id(line)) or log_named_in(line.file)

    def job_of(self, line: Line) -> str:
        """The job that the line, or its event or record, is about. Failing that, the post's only job, or ""."""
        index = self.lines.index_of(line)
        return (
            self._event_jobs.get(id(line))
            or (index is not None and self._record_jobs.at(index))
            or self._listed_jobs.get(id(line))
            or job_named_in(line.text)
            or self._only_job
        )

    def hosts_in(self, line: Line) -> tuple[str, ...]:
        return parse_hosts(line.text)

    @_parser(dict)
    def _event_jobs(self) -> dict[int, str]:
        return {id(line): event.job for event in self.events for line in event.lines}

    @_parser(dict)
    def _sources(self) -> dict[int, str]:
        sources: list[tuple[str, Iterable[Line]]] = [
            *(("submit file", [each.line for each in file.commands] + list(file.queues)) for file in self.submit_files),
            *(("configuration", [each.line for each in file.knobs]) for file in self.config_files),
            *(("DAG file", [each.line for each in dag.dependencies]) for dag in self.dag_files),
            *(("DAG file", [each.line for each in dag.nodes]) for dag in self.dag_files),
            ("condor_status", [each.line for each in self.status.slots] + [each.line for each in self.status.totals]),
            ("condor_q", self.queue.lines),
            *(("condor_q -better-analyze", analysis.lines) for analysis in self.analyses),
        ]
        return {id(line): name for name, lines in sources for line in lines}

    @_parser(dict)
    def _listed_jobs(self) -> dict[int, str]:
        jobs = {id(row.line): row.job for row in self.queue.jobs}
        for about in (self.ads, self.analyses):
            for each in about:
                jobs |= dict.fromkeys(map(id, each.lines), each.job)
        return jobs

    @_parser(str)
    def _only_job(self) -> str:
        listed = chain((event.job for event in self.events), self._listed_jobs.values())
        jobs = filter(None, chain(listed, jobs_named_in(self.lines.flat)))
        first = next(jobs, "")
        return first if all(job == first for job in jobs) else ""
