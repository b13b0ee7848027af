"""Submit files, whole or in part.

>>> [submit] = parse_submit_files(paste('''
... sample = run7
... Executable = fit.sh
... arguments = $(sample)
... queue 10
... request_memory = 2G'''))
>>> submit.value("executable"), [command.name for command in submit.after_last_queue]
('fit.sh', ['request_memory'])
"""

from collections.abc import Sequence
from dataclasses import dataclass

from knowledge.parsers.assignments import Assignment, Block, parse_blocks
from knowledge.posts.line import Line


@dataclass(frozen=True, slots=True)
class SubmitFile:
    commands: tuple[Assignment, ...]
    """With the user's own macros and +Attributes."""
    queues: tuple[Line, ...]
    after_last_queue: tuple[Assignment, ...]
    """Empty if the paste is cut short, since another `queue` may follow."""

    def value(self, name: str) -> str | None:
        return next((each.value for each in reversed(self.commands) if each.name.lower() == name.lower()), None)


def parse_submit_files(lines: Sequence[Line]) -> tuple[SubmitFile, ...]:
    return submit_files_in(parse_blocks(lines))


def submit_files_in(blocks: Sequence[Block]) -> tuple[SubmitFile, ...]:
    return tuple(
        SubmitFile(block.assignments, tuple(queue.line for queue in block.queues), _after_last_queue(block))
        for block in blocks
        if block.kind == "submit"
    )


def _after_last_queue(block: Block) -> tuple[Assignment, ...]:
    elided = any(line.text.lower().strip("[]<>(). ") in ("", "snip", "etc") for line in block.following[:1])
    goes_on = any(line.text.lower().startswith("queue") for line in block.following)
    if not block.queues or elided or goes_on:
        return ()
    tail = block.assignments[block.queues[-1].position :]
    return () if any(each.value.lower().endswith(" queue") for each in tail) else tail
