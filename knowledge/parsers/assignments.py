"""Runs of `name = value` lines, and whether each is a submit file, a configuration or a ClassAd.

>>> [block.kind for block in parse_blocks(paste('''
... executable = sim
... queue
... The node has this:
... START = KeyboardIdle > 900
... And the job's ad says:
... JobStatus = 5'''))]
['submit', 'config', 'ad']
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from knowledge.parsers.text import Text
from knowledge.posts.line import Line
from knowledge.reference import load_reference

BlockKind = Literal["submit", "config", "ad", "other"]

_ASSIGNMENT = re.compile(r"(\+?[A-Za-z_][\w.-]{0,100}) ?(@?)=(?![=?!]) ?")
_QUEUE = re.compile(
    r"(?i:queue)(?: ?\d{1,9}| \$\w{0,8}\([\w:]{1,80}\))?"
    r"(?:(?: [\w, ]{1,200}?)? (?i:in ?\(|in [\w.]{1,80},|from\b|matching\b)[^\n]*| ?#[^\n]*)?(?![^\n])"
)
_USE = re.compile(r"(?i:use (?:role|feature|policy|security)) ?: ?\w")
_OPENING = re.compile(rf"\n(?=[+A-Za-z_])(?:{_ASSIGNMENT.pattern}|{_QUEUE.pattern}|{_USE.pattern})")
_PASSED_OVER = re.compile(
    r"#(?! ?(?:cat|condor_\w+) )|(?i:if (?:defined|version|\$|!)|elif |else$|endif$|include\b.{0,30}:)"
)
_CAMEL_CASE = re.compile(r"[A-Z]+[a-z0-9]+[A-Z]\w*")
_SHOUTED = re.compile(r"[A-Z][A-Z0-9.]*_[A-Z0-9_.]+")
_ONLY_IN_SUBMIT_FILES = ("universe", "executable", "arguments", "getenv")


@dataclass(frozen=True, slots=True)
class Assignment:
    line: Line
    name: str
    value: str


@dataclass(frozen=True, slots=True)
class Statement:
    """A `queue` or `use` line."""

    line: Line
    position: int
    """How many of the block's assignments come before it."""


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    assignments: tuple[Assignment, ...]
    queues: tuple[Statement, ...]
    uses: tuple[Statement, ...]
    following: tuple[Line, ...]
    """The next few lines, which tell whether the block was cut short."""


def parse_blocks(lines: Sequence[Line]) -> tuple[Block, ...]:
    return tuple(_blocks(Text.of(lines)))


def _blocks(text: Text) -> Iterator[Block]:
    offset = 0
    while opening := _OPENING.search(text.joined, offset):
        index = text.index_at(opening.start())
        part = text[index].part
        assignments: list[Assignment] = []
        queues: list[Statement] = []
        uses: list[Statement] = []
        closing = ""
        while index < len(text) and (line := text[index]).part == part and not line.starts_record:
            if closing:
                closing = "" if line.text.startswith(closing) or line.text.endswith(closing) else closing
            elif assignment := _ASSIGNMENT.match(line.text):
                value = line.text[assignment.end() :]
                closing = "@" + value if assignment[2] else ""
                assignments.append(Assignment(line, assignment[1], "" if closing else value))
            elif _QUEUE.match(line.text):
                queues.append(Statement(line, len(assignments)))
                closing = ")" if line.text.count("(") > line.text.count(")") else ""
            elif _USE.match(line.text):
                uses.append(Statement(line, len(assignments)))
            elif not _PASSED_OVER.match(line.text):
                break
            index += 1
        offset = max(text.end_of(index - 1) if index else 0, opening.start() + 1)
        if assignments or uses:
            kind = "submit" if queues else "config" if uses else _kind(assignments)
            yield Block(kind, tuple(assignments), tuple(queues), tuple(uses), tuple(text[index : index + 12]))


def _kind(assignments: list[Assignment]) -> BlockKind:
    votes: dict[BlockKind, int] = {"other": 0, "submit": 0, "config": 0, "ad": 0}
    for assignment in assignments[:40]:
        votes[_vote(assignment.name)] += 1
    votes["other"] = 0
    return max(votes, key=votes.__getitem__)


def _vote(name: str) -> BlockKind:
    if name[0] == "+" or name.lower() in _ONLY_IN_SUBMIT_FILES or name.lower().startswith(("request_", "transfer_")):
        return "config" if name.isupper() and load_reference().setting(name, "knob") else "submit"
    if _CAMEL_CASE.fullmatch(name) and "_" not in name.removesuffix("_RAW"):
        return "ad"
    if "_" not in name and not name.isupper():
        return "other"  # log, output, Memory and Rank could be anything
    setting = load_reference().setting(name)
    if setting and setting.kind != "dag":
        return "submit" if setting.kind == "submit" else "config"
    return "config" if _SHOUTED.fullmatch(name) else "other"
