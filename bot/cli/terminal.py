"""Writing to a terminal, where posted text must stay text."""

import sys
from typing import NoReturn

from bot.plain_text import printable


def complain(message: str) -> None:
    print(f"condorbot: {printable(message)}", file=sys.stderr)


def fail(message: str) -> NoReturn:
    complain(message)
    raise SystemExit(1)
