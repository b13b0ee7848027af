"""Which daemon's log each record came from: by its file's name, by what it says, or by the words that introduce it.

>>> lines = paste('''
... From the startd log:
... 1/31 11:27:13 DaemonCore: Command received via TCP
...
... And elsewhere:
... 1/31 11:27:14 (28.3) (29653): Request to run on slot1@node7 was ACCEPTED''')
>>> LogNames(lines).at(1), LogNames(lines).at(3)
('StartLog', 'ShadowLog')
"""

import re
from collections.abc import Sequence

from knowledge.parsers.daemon_log import Record, record_holding
from knowledge.parsers.neighbours import Neighbours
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


class LogNames:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._earlier = Neighbours(lines, -1, _clue_or_heading)
        self._later = Neighbours(lines, 1, _clue_before_prose)

    def at(self, index: int) -> str:
        """The log of the record that holds this line. Empty if there is none, or nothing near it tells."""
        if not (holding := record_holding(self._lines, index)):
            return ""
        index, record = holding
        own = log_named_in(record.line.file) or _clue(record)
        return own or self._earlier.nearest(index) or self._later.nearest(index)


def _clue_or_heading(line: Line, record: Record | None) -> str | None:
    if record:
        return _clue(record) or None
    return log_named_in(line.text[-200:]) or ("" if line.kind == "prose" else None)


def _clue_before_prose(line: Line, record: Record | None) -> str | None:
    told = _clue_or_heading(line, record)
    return told if record or told is None else ""


def _clue(record: Record) -> str:
    if record.job:
        return _LOGS["shadow"]
    if record.slot:
        return _LOGS["startd"]
    if banner := _BANNER.match(record.message):
        return _LOGS.get(banner[1].lower().replace("_", ""), "")
    clue = _CLUES.match(record.message)
    return _LOGS[clue.lastgroup or ""] if clue else ""
