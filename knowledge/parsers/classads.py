"""ClassAds, as `-long`, `-json` and `-xml` print them.

>>> [ad] = parse_classads(paste('''
... ClusterId = 12
... ProcId = 3
... HoldReason = "via condor_hold (by user ana)"
... RequestMemory = 2048'''))
>>> ad.job, ad.text("holdreason"), ad.number("RequestMemory")
('12.3', 'via condor_hold (by user ana)', 2048.0)
>>> [ad.job for ad in parse_classads(paste('[{"ClusterId": 7, "ProcId": 0}, {"ClusterId": 7, "ProcId": 1}]'))]
['7.0', '7.1']
"""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from knowledge.parsers.assignments import Assignment, Block, parse_blocks
from knowledge.parsers.text import Text
from knowledge.posts.line import Line

_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d{0,20})?(?:[eE][-+]?\d{1,2})?")
_JSON_NAME = re.compile(r'"(?<=[ {,]")([A-Z]\w{0,80})" ?: ?')
_JSON_VALUE = re.compile(r'"(.*)"(?=,? ?$| ?\})|([-+.\w]*)')
_JSON_BREAK = re.compile(r"\}[,. ]{0,8}\{ ?$")
_JSON_ESCAPE = re.compile(r'\\(["\\/])')
_XML_NAME = re.compile(r'<a n="(\w{1,80})"> ?')
_XML_VALUE = re.compile(r'<[sire]>(.*?)</[sire]>|<b v="([tf])')
_LONGEST_VALUE = 8000


@dataclass(frozen=True, slots=True)
class ClassAd:
    attributes: Mapping[str, Assignment]
    """By name in lower case. Strings are without their quotes."""

    def text(self, name: str) -> str:
        attribute = self.attributes.get(name.lower())
        return attribute.value if attribute else ""

    def number(self, name: str) -> float | None:
        value = self.text(name)
        return float(value) if _NUMBER.fullmatch(value) else None

    def integer(self, name: str) -> int | None:
        number = self.number(name)
        return None if number is None else int(number)

    def line(self, name: str) -> Line:
        return self.attributes[name.lower()].line

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple({id(each.line): each.line for each in self.attributes.values()}.values())

    @property
    def job(self) -> str:
        cluster = self.text("ClusterId") or self.text("Cluster")
        return f"{cluster}.{self.text('ProcId') or self.text('Proc') or 0}" if cluster.isdecimal() else ""


def parse_classads(lines: Sequence[Line]) -> tuple[ClassAd, ...]:
    return classads_in(parse_blocks(lines)) + parse_serialised_ads(lines)


def classads_in(blocks: Sequence[Block]) -> tuple[ClassAd, ...]:
    return tuple(ad for block in blocks if block.kind == "ad" for ad in _ads(map(_unquoted, block.assignments)))


def parse_serialised_ads(lines: Sequence[Line]) -> tuple[ClassAd, ...]:
    """JSON and XML are read name by name, since a paste is seldom well formed. Nested ads merge into their parent."""
    text = Text.of(lines)
    return (*_ads(_json_attributes(text)), *_ads(_xml_attributes(text))) if '"' in text.flat else ()


def _ads(attributes: Iterable[Assignment | None]) -> Iterator[ClassAd]:
    """An ad ends at None, or where a name comes again: the blank line between two ads is lost in a paste."""
    ad: dict[str, Assignment] = {}
    for attribute in chain(attributes, [None]):
        if ad and (attribute is None or attribute.name.lower() in ad):
            yield ClassAd(ad)
            ad = {}
        if attribute:
            ad[attribute.name.lower()] = attribute


def _unquoted(attribute: Assignment) -> Assignment:
    value = attribute.value.removesuffix(";")
    return Assignment(attribute.line, attribute.name, value[1:-1] if value[:1] == '"' == value[-1:] else value)


def _named_stretches(text: Text, name: re.Pattern[str]) -> Iterator[tuple[Line, str, str]]:
    for this, following in pairwise(chain(name.finditer(text.flat), [None])):
        assert this is not None
        end = min(following.start() if following else len(text.flat), this.end() + _LONGEST_VALUE)
        yield text.line_at(this.start()), this[1], text.flat[this.end() : end]


def _json_attributes(text: Text) -> Iterator[Assignment | None]:
    for line, name, rest in _named_stretches(text, _JSON_NAME):
        if value := _JSON_VALUE.match(rest):
            yield Assignment(line, name, _JSON_ESCAPE.sub(r"\1", value[1] or value[2] or ""))
        if _JSON_BREAK.search(rest):
            yield None


def _xml_attributes(text: Text) -> Iterator[Assignment | None]:
    for line, name, rest in _named_stretches(text, _XML_NAME):
        value = _XML_VALUE.match(rest)
        truth = {"t": "true", "f": "false"}.get(value[2], "") if value else ""
        yield Assignment(line, name, html.unescape(value[1] or truth) if value else "")
        if "</c> <c>" in rest or "</c><c>" in rest:
            yield None
