"""A line of a post as its program or its author wrote it, with the mangling undone."""

from dataclasses import dataclass
from typing import Literal

LineKind = Literal["prose", "paste", "boilerplate"]


# Not frozen: a post has thousands, and a frozen dataclass takes four times as long to build.
@dataclass(slots=True)
class Line:
    text: str
    """Unquoted and unwrapped, with single spaces and no indentation. Never empty."""
    number: int
    """Where it starts in its part, from 1."""
    part: int = 0
    """The index in Post.parts."""
    kind: LineKind = "paste"
    """Boilerplate is disclaimers, list footers and mail headers."""
    file: str = ""
    """The attachment's name, or the one in grep's prefix."""
    quoted: bool = False
    starts_record: bool = False
    """It opens a log record, a job event or a row of condor_q. Other lines carry on from the one before."""
    prefix: str = ""
    """What another program's logger put before the text."""
