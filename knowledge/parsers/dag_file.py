"""DAG input files.

>>> [dag] = parse_dag_files(paste('''
... JOB prep prep.sub
... JOB fit fit.sub
... PARENT prep CHILD fit'''))
>>> [node.name for node in dag.nodes], dag.dependencies[0].parents, dag.dependencies[0].children
(['prep', 'fit'], ('prep',), ('fit',))
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knowledge.parsers.text import Text
from knowledge.posts.line import Line

_NODE = re.compile(
    r"(JOB|NODE|FINAL|SPLICE|SUBDAG EXTERNAL|PROVISIONER|SERVICE) (\S+) (\S+)(?: DIR \S+| NOOP| DONE)*$", re.I
)
_COMMAND = re.compile(r"#|(?:VARS|RETRY|SCRIPT|PRIORITY|CATEGORY|MAXJOBS|CONFIG|DOT|ABORT-DAG-ON|PRE_SKIP) ", re.I)
_PARENT = re.compile(r"(?:^| )PARENT ")
_CHILD = re.compile(" CHILD ", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Node:
    line: Line
    name: str
    file: str


@dataclass(frozen=True, slots=True)
class Dependency:
    line: Line
    parents: tuple[str, ...]
    children: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class DagFile:
    nodes: tuple[Node, ...]
    dependencies: tuple[Dependency, ...]


def parse_dag_files(lines: Sequence[Line]) -> tuple[DagFile, ...]:
    return tuple(dag for dag in _dags(Text.of(lines)) if dag.dependencies or _is_shouted(dag))


def _is_shouted(dag: DagFile) -> bool:
    """Without dependencies, only capitals tell `JOB a a.sub` from the words "job is held"."""
    return any(node.line.text[:3].isupper() for node in dag.nodes)


def _dags(text: Text) -> Iterator[DagFile]:
    nodes: dict[str, Node] = {}
    dependencies: list[Dependency] = []
    part = 0
    for line in text:
        if line.starts_record:
            continue
        node = _NODE.match(line.text)
        found = _dependencies(line, nodes)
        # Words after the dependencies may introduce another version of the file.
        interrupted = dependencies and not (node or found or _COMMAND.match(line.text))
        if line.part != part or interrupted or (node and node[2] in nodes):
            yield DagFile(tuple(nodes.values()), tuple(dependencies))
            nodes, dependencies, part = {}, [], line.part
        if node:
            nodes[node[2]] = Node(line, node[2], node[3])
        dependencies += found
    yield DagFile(tuple(nodes.values()), tuple(dependencies))


def _dependencies(line: Line, nodes: dict[str, Node]) -> list[Dependency]:
    if line.text[:7].upper() != "PARENT ":
        return []
    found = []
    for statement in _PARENT.split(line.text[7:]):
        sides = [tuple(side.split()) for side in _CHILD.split(statement)]
        if len(sides) == 2 and all(sides) and (line.text[:6].isupper() or sides[0][0] in nodes):
            found.append(Dependency(line, *sides))
    return found
