"""Writing to a terminal, where posted text must stay text."""

import re
import sys
from typing import NoReturn

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL_CHARACTER.sub("", text)


def complain(message: str) -> None:
    print(f"condorbot: {printable(message)}", file=sys.stderr)


def fail(message: str) -> NoReturn:
    complain(message)
    raise SystemExit(1)
