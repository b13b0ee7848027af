"""The machines that a line names.

>>> parse_hosts("SHADOW at 192.0.2.1 failed to receive file(s) from slot1_2@node7.example.org, or slot1@xxxxxxxx")
('node7.example.org', '192.0.2.1')
"""

import re

_NAME = r"[A-Za-z0-9][\w.*-]{0,200}"
_ADDRESS = r"<(\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]{2,45}\]):\d{1,5}(?:[^> ]{0,400}?alias=([\w.-]{1,200}))?"
_EXECUTE_HOST = re.compile(
    rf"(?:slot|vm)\d[\d_]{{0,12}}(?:@| at )(?:[\w-]{{1,80}}@)?({_NAME})"
    rf"|(?:STARTER at|execution point(?! slot)|Error from starter on(?! slot| vm\d)) ({_NAME})"
    rf"|(?:executing on host:|Transferring to host:|Request to run on|startd(?: at)?) \"?{_ADDRESS}"
)
_OTHER_HOST = re.compile(rf"{_ADDRESS}|(?:SHADOW at|access point|from host|Submitting machine is) \"?({_NAME})")
_BLANKED = re.compile(r"(?:^|\.)(?:x{3,}|x+\.x+)|\*|\.\.\.|^(?:host|hostname|redacted|removed|while|the|failed)$", re.I)


def parse_hosts(text: str) -> tuple[str, ...]:
    """Execute machines come first. An address gives way to its alias, and blanked names are left out."""
    hosts = (
        next(filter(None, reversed(found.groups())))
        for each in (_EXECUTE_HOST, _OTHER_HOST)
        for found in each.finditer(text)
    )
    return tuple(dict.fromkeys(host.rstrip(".") for host in hosts if not _BLANKED.search(host)))
