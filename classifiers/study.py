"""One post under diagnosis: its lines, and all that is read from them."""

from functools import cached_property

from classifiers.patterns import Finding, find_patterns
from knowledge.parsers.facts import Facts
from knowledge.posts.line import Line
from knowledge.posts.passages import Passages
from knowledge.posts.post import Post
from knowledge.posts.repair import repair, repair_text


class Study:
    def __init__(self, lines: list[Line]) -> None:
        self.passages = Passages(lines)
        self.lines = self.passages.lines
        self.facts = Facts(self.lines)

    @classmethod
    def of_post(cls, post: Post) -> "Study":
        subject = [Line(line.text, 0, kind="prose") for line in repair_text(post.subject)]
        return cls(subject + repair(post))

    @classmethod
    def of_text(cls, text: str) -> "Study":
        return cls(repair_text(text))

    @cached_property
    def findings(self) -> list[Finding]:
        return find_patterns(self.facts)
