"""Names with a blank to fill in, such as <SUBSYS>_DEBUG and SEC_*_ENCRYPTION."""

import re
from functools import cache

ACCESS_LEVELS = (
    *("DEFAULT", "CLIENT", "READ", "WRITE", "ADMINISTRATOR", "CONFIG", "OWNER", "DAEMON", "NEGOTIATOR"),
    *("ADVERTISE_MASTER", "ADVERTISE_STARTD", "ADVERTISE_SCHEDD"),
)
_SUBSYSTEMS = (
    "MASTER|COLLECTOR|NEGOTIATOR|SCHEDD|SHADOW|STARTD|STARTER|TOOL|SUBMIT|DAGMAN|PROCD|CREDD|CREDMON_OAUTH|CREDMON_KRB|"
    "KBDD|GRIDMANAGER|C_GAHP|C_GAHP_WORKER_THREAD|EC2_GAHP|GCE_GAHP|VM_GAHP|SHARED_PORT|JOB_ROUTER|HAD|REPLICATION|"
    "TRANSFERER|DEFRAG|GANGLIAD|ROOSTER|ANNEXD|ADSTASH|LIBRARIAN|VIEW_SERVER|CKPT_SERVER|EVENTD|QUILL"
)
_LEVEL = f"(?:{'|'.join(ACCESS_LEVELS)})"
_BLANKS = {
    "<subsys>": f"(?:{_SUBSYSTEMS})",
    "<daemonname>": f"(?:{_SUBSYSTEMS})",
    "<n>": r"\d+",
    "<access-level>": _LEVEL,
    "<permission-level>": _LEVEL,
    "*": f"{_LEVEL}(?:_(?:{_SUBSYSTEMS}))?",
}
BLANK = re.compile(r"(<[^>]*>|\*)")


@cache
def template_pattern(template: str) -> str:
    """A regular expression, without capturing groups, for the names that fit a template."""
    return "".join(
        _BLANKS.get(piece.lower(), r"[\w.]{1,80}") if BLANK.fullmatch(piece) else re.escape(piece)
        for piece in BLANK.split(template)
    )
