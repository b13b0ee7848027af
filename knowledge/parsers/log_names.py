"""Which daemon's log each record came from: by its file's name, by what it says, or by the words that introduce it.

>>> lines = paste('''
... From the startd log:
... 1/31 11:27:13 DaemonCore: Command received via TCP
... And elsewhere:
... 1/31 11:27:14 (28.3) (29653): Request to run on slot1@node7 was ACCEPTED''')
>>> [name for _, name in name_logs(lines, parse_daemon_log(lines))]
['StartLog', 'ShadowLog']
"""

import re
from collections.abc import Iterator, Sequence

from knowledge.parsers.daemon_log import Record
from knowledge.posts.line import Line

EVENT_LOG = "job event log"
DAGMAN_LOG = "dagman.out"

_LOGS = {
    "master": "MasterLog",
    "schedd": "SchedLog",
    "sched": "SchedLog",
    "shadow": "ShadowLog",
    "starter": "StarterLog",
    "startd": "StartLog",
    "start": "StartLog",
    "collector": "CollectorLog",
    "negotiator": "NegotiatorLog",
    "match": "MatchLog",
    "procd": "ProcLog",
    "proc": "ProcLog",
    "sharedport": "SharedPortLog",
    "gridmanager": "GridmanagerLog",
    "credd": "CredLog",
    "cred": "CredLog",
    "jobrouter": "JobRouterLog",
    "xferstats": "XferStatsLog",
    "dagman": DAGMAN_LOG,
}
_NAMED = re.compile(rf"(?<![a-z])({'|'.join(_LOGS)})(?:'s)?[ .]?log|(dagman)\.out")
_BANNER = re.compile(r"\*{2,4} \S+ \(condor_(\w+)\)", re.IGNORECASE)
# How messages start that only one daemon writes.
_CLUES = re.compile(
    r"(?P<dagman>Event: ULOG_|BAD EVENT|Of \d+ nodes total|DAG status|DAGMAN_|Number of idle job procs|Node \S+ job "
    r"|Submitting (?:HT)?Condor (?:Node|Job)|Aborting DAG|Writing Rescue DAG"
    r"|(?:Running )?(?:PRE|POST) [Ss]cript|From submit:)"
    r"|(?P<shadow>Initializing a \w+ shadow|Request to run on)"
    r"|(?P<starter>Starting a \w+ universe job|About to exec|Process exited, pid|Create_Process succeeded|IWD: "
    r"|Communicating with shadow|Submitting machine is|ShutdownFast all jobs|Job \S+ set to execute|JIC|Running job as)"
    r"|(?P<startd>State change:|Changing (?:state|activity)|Got activate_claim|Remote job ID is|Starter pid \d+)"
    r"|(?P<schedd>Started shadow for|Shadow pid \d+|Starting add_shadow|Negotiating for owner|Finished negotiating"
    r"|Sent ad to central manager|Match record|Activity on stashed negotiator|TransferQueueManager)"
    r"|(?P<negotiator>-+ (?:Started|Finished) Negotiation|Phase [1-4]|Negotiating with"
    r"|(?:Matched|Rejected|Request) \d+\.\d+)"
    r"|(?P<master>Started DaemonCore process|The [A-Z_]+ \(pid \d+\)|restarting \S+ in \d+|Sending obituary)"
    r"|(?P<collector>Query info:|Got QUERY_|\w+Ad ?: Inserting|Housekeeper:)"
    r"|(?P<procd>: )"
)


def log_named_in(text: str) -> str:
    """The last daemon log that a file's name or a sentence names."""
    names = _NAMED.findall(text.lower())
    return _LOGS["".join(names[-1])] if names else ""


def name_logs(lines: Sequence[Line], records: Sequence[Record]) -> Iterator[tuple[Record, str]]:
    for heading, run in _runs(lines, records):
        if named := log_named_in(run[0].line.file):
            yield from ((record, named) for record in run)
            continue
        clues = [_clue(record) for record in run]
        current = next(filter(None, clues), heading)
        for record, clue in zip(run, clues, strict=True):
            current = clue or current
            yield record, current


def _runs(lines: Sequence[Line], records: Sequence[Record]) -> Iterator[tuple[str, list[Record]]]:
    """Records with no prose between them, and the log that the prose before them names."""
    by_line = {id(record.line): record for record in records}
    run: list[Record] = []
    between: list[Line] = []
    heading = ""
    for line in lines:
        if not (record := by_line.get(id(line))):
            between.append(line)
            continue
        named = log_named_in(" ".join(each.text[-200:] for each in between[-2:])) if between else ""
        moved = not run or (line.part, line.file) != (run[-1].line.part, run[-1].line.file)
        if moved or named or any(each.kind == "prose" for each in between):
            if run:
                yield heading, run
            heading, run = named, []
        run.append(record)
        between = []
    if run:
        yield heading, run


def _clue(record: Record) -> str:
    if record.job:
        return _LOGS["shadow"]
    if record.slot:
        return _LOGS["startd"]
    if banner := _BANNER.match(record.message):
        return _LOGS.get(banner[1].lower().replace("_", ""), "")
    clue = _CLUES.match(record.message)
    return _LOGS[clue.lastgroup or ""] if clue else ""
