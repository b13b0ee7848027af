from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from knowledge.posts.line import Line

MOST_LINES = 5


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    detail: str
    values: Mapping[str, str]
    """A value that the post does not show is left out."""
    lines: tuple[Line, ...]
    """Strongest first."""


def finding(name: str, lines: Iterable[Line], detail: str = "", /, **values: object) -> Finding:
    distinct = tuple({id(line): line for line in lines}.values())
    return Finding(
        name, detail, {key: str(value) for key, value in values.items() if value != ""}, distinct[:MOST_LINES]
    )
