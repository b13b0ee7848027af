"""What the nearest line of the same log tells about a record that says nothing itself.

>>> lines = paste('''
... 1/31 11:27:13 vm1: Remote job ID is 12768.0
... 1/31 11:27:14 DaemonCore: Command received''')
>>> Neighbours(lines, -1, lambda line, record: record.slot or None).nearest(1)
'vm1'
"""

from collections.abc import Callable, Sequence

from knowledge.parsers.daemon_log import Record, parse_record
from knowledge.posts.line import Line


class Neighbours:
    """Looks one way. Only the lines asked about are parsed, and each only once, however many are asked about."""

    def __init__(self, lines: Sequence[Line], step: int, tell: Callable[[Line, Record | None], str | None]) -> None:
        """`tell` gives what a line tells, "" to end the search there, or None to go on."""
        self._lines = lines
        self._step = step
        self._tell = tell
        self._known: dict[int, str] = {}

    def nearest(self, index: int) -> str:
        origin = self._lines[index]
        passed = []
        while (told := self._known.get(index)) is None:
            passed.append(index)
            index += self._step
            line = self._lines[index] if 0 <= index < len(self._lines) else None
            if line is None or line.part != origin.part or line.file != origin.file:
                break
            if (told := self._tell(line, parse_record(line))) is not None:
                break
        self._known.update(dict.fromkeys(passed, told or ""))
        return told or ""
