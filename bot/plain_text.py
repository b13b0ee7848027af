"""Posted text must stay text, in a terminal and in whatever shows a reply or an export."""

import re

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL_CHARACTER.sub("", text)
