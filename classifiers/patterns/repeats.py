"""Things that should happen once and happened again. A log that is merely pasted twice shows none of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from classifiers.patterns.finding import Finding, finding
from knowledge.parsers.daemon_log import Record, parse_record
from knowledge.parsers.dagman_log import BadEvent, NodeEvent
from knowledge.parsers.event_log import EXECUTE, SUBMIT, TERMINATED, Event
from knowledge.parsers.facts import Facts
from knowledge.parsers.jobs import job_named_in
from knowledge.parsers.timestamps import seconds_of
from knowledge.posts.line import Line

_OFTEN = 3
# The master waits up to an hour between restarts.
_LONGEST_GAP = 3900
_STARTED_FOR_EACH_JOB = frozenset(
    ("shadow", "starter", "dagman", "gridmanager", "preen", "tool", "submit", "transferer")
)
_SIGNS_OF_A_RESTART = ("(pid ", "restarting ", "Started DaemonCore")
_ONE_MESSAGE = 140
_ONCE_A_JOB = ("SUBMIT", "JOB_TERMINATED")
_START = re.compile(r"Starting a (?!PARALLEL|MPI)\w+ universe job|Request to run on .{0,600} was ACCEPTED")


def events_read_twice(facts: Facts) -> Iterator[Finding]:
    found = _reread_by_dagman(facts) or _written_twice(facts)
    if found:
        yield found


def _reread_by_dagman(facts: Facts) -> Finding | None:
    repeats = _repeated_runs(facts.dagman.events)
    once_only = [(first, again) for first, again in repeats if again.name in _ONCE_A_JOB]
    # One job that runs and ends twice may really have done so.
    if not any(again.name == "SUBMIT" or again.written or again.job != repeats[0][1].job for _, again in repeats):
        return None
    complaints = {(bad.job, bad.subproc): bad for bad in reversed(facts.dagman.bad_events)}
    # After a restart DAGMan rereads its log on purpose, and without complaint.
    recovering = "ecovery" in facts.lines.flat or "RECOVERY" in facts.lines.flat
    proven = [
        (first, again)
        for first, again in once_only
        if (again.read != first.read and not recovering) or _objected_later(complaints, first)
    ]
    if not proven:
        return None
    fatal = next((bad for bad in facts.dagman.bad_events if "aborting DAG" in bad.line.text), None)
    first, again = min(proven, key=lambda pair: (not fatal or pair[1].job != fatal.job, pair[1].job.startswith("0.")))
    complaint = fatal or complaints.get((again.job, again.subproc))
    return finding("events-read-twice", (each.line for each in (complaint, first, again) if each), job=again.job)


def _objected_later(complaints: dict[tuple[str, str], BadEvent], first: NodeEvent) -> bool:
    """Whether DAGMan took the event calmly the first time. It objects on the very next line."""
    complaint = complaints.get((first.job, first.subproc))
    return complaint is not None and complaint.offset > first.offset + len(first.node) + _ONE_MESSAGE


def _repeated_runs(events: Sequence[NodeEvent]) -> list[tuple[NodeEvent, NodeEvent]]:
    """Each event and its repeat, where two that followed each other do so again."""
    pairs: dict[object, tuple[NodeEvent, NodeEvent]] = {}
    repeats: list[tuple[NodeEvent, NodeEvent]] = []
    keys = [
        (event.name, event.job, event.subproc, event.written, event.line.part, event.line.quoted) for event in events
    ]
    for key, pair in zip(pairwise(keys), pairwise(events), strict=True):
        if (earlier := pairs.setdefault(key, pair)) is not pair:
            repeats += zip(earlier, pair, strict=True)
    return repeats


def _written_twice(facts: Facts) -> Finding | None:
    seen: dict[object, Event] = {}
    repeats = []
    for event in facts.events:
        if (first := seen.setdefault((event.code, event.job, event.time, event.body), event)) is not event:
            repeats.append((first, event))
    once_only = next(((first, again) for first, again in repeats if again.code in (SUBMIT, TERMINATED)), None)
    if len(repeats) < 2 or not once_only or not _in_one_paste(facts, *once_only):
        return None
    first, again = once_only
    return finding("events-read-twice", (again.line, first.line), job=again.job)


def _in_one_paste(facts: Facts, first: Event, again: Event) -> bool:
    start, end = first.line, again.line
    if (start.part, start.file, start.quoted) != (end.part, end.file, end.quoted):
        return False
    in_events = {id(line) for event in facts.events for line in event.lines}
    between = (line for line in facts.lines if line.part == start.part and start.number < line.number < end.number)
    return all(id(line) in in_events or line.text in ("...", "{", "}", "<c>", "</c>") for line in between)


def job_restarted(facts: Facts) -> Iterator[Finding]:
    # Each log is counted by itself, since one start shows in several.
    starts: dict[tuple[str, str], dict[str, Line]] = defaultdict(dict)
    for event in facts.events:
        if event.code == EXECUTE:
            starts[event.job, "events"].setdefault(event.time, event.line)
        elif event.code == SUBMIT and len(starts.get((event.job, "events"), ())) < _OFTEN:
            starts.pop((event.job, "events"), None)  # a new queue has reused the id
    for node_event in facts.dagman.events:
        if node_event.name == "EXECUTE" and (node_event.written or not facts.dagman.bad_events):
            starts[node_event.job, "dagman"].setdefault(node_event.written or node_event.read, node_event.line)
    for words in ("universe job with", "was ACCEPTED"):
        for line in facts.lines.lines_with(words) if facts.lines.flat.count(words) >= _OFTEN else ():
            if (record := parse_record(line)) and _START.match(record.message):
                starts[record.job or job_named_in(record.message), words].setdefault(record.time, line)

    counted = [(len(lines), job, list(lines.values())) for (job, _), lines in starts.items() if job]
    counted += (
        (ad.integer("NumJobStarts") or 0, ad.job, [ad.line("NumJobStarts")])
        for ad in facts.ads
        if ad.text("NumJobStarts")
    )
    reported = set()
    for count, job, lines in sorted(counted, key=lambda each: -each[0]):
        if count >= _OFTEN and job not in reported:
            reported.add(job)
            yield finding("job-restarted", lines, job=job, count=count)


def daemon_restarting(facts: Facts) -> Iterator[Finding]:
    text = facts.lines.flat
    long_lived_starts = text.count("STARTING UP") - text.count("STARTER) STARTING") - text.count("SHADOW) STARTING")
    if long_lived_starts < _OFTEN and all(text.count(sign) < _OFTEN for sign in _SIGNS_OF_A_RESTART):
        return
    series: dict[tuple[str, int, str], dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    longest: dict[str, tuple[bool, int, list[Record]]] = {}
    for change in facts.daemon_changes:
        if change.daemon in _STARTED_FOR_EACH_JOB:
            continue
        by_kind = series[change.daemon, change.record.line.part, change.record.line.file]
        if change.what == "stopped":
            by_kind.clear()  # somebody restarted it on purpose
            continue
        run = by_kind[change.what]
        gap = seconds_of(change.record.time) - seconds_of(run[-1].time) if run else 1
        if not 0 <= gap <= _LONGEST_GAP:
            run = by_kind[change.what] = []
        if gap:
            run.append(change.record)
        candidate = (change.what in ("died", "crashed"), len(run), run)
        if len(run) >= _OFTEN and candidate[:2] > longest.get(change.daemon, (False, 0))[:2]:
            longest[change.daemon] = candidate
    for daemon, (_, count, run) in longest.items():
        name = f"condor_{daemon}"
        yield finding("daemon-restarting", (record.line for record in run), name, daemon=name, count=count)
