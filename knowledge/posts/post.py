"""What a person sent, as text with its secrets masked. This is the form that is stored."""

from collections.abc import Iterable
from dataclasses import dataclass


class UnreadableError(Exception):
    """The input cannot become a post. The message gives the reason, for the person who sent it."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    first_line: int
    text: str


@dataclass(frozen=True, slots=True)
class Part:
    """The body, which has no name, or an attached file. Only a very large one has several excerpts."""

    name: str
    excerpts: tuple[Excerpt, ...]

    @property
    def text(self) -> str:
        return "\n[...]\n".join(excerpt.text for excerpt in self.excerpts)


@dataclass(frozen=True, slots=True)
class Post:
    subject: str
    parts: tuple[Part, ...]
    unread: tuple[str, ...] = ()
    """One message for each attachment that could not be read, with its name and the reason."""

    @property
    def body(self) -> str:
        return "\n\n".join(part.text for part in self.parts if not part.name)


def join_posts(posts: Iterable[Post]) -> Post:
    """A thread as one post, so that a log sent later is read together with the question."""
    thread = list(posts)
    return Post(
        subject=next((post.subject for post in thread if post.subject), ""),
        parts=tuple(part for post in thread for part in post.parts),
        unread=tuple(message for post in thread for message in post.unread),
    )
