"""Text in Slack's mrkdwn, made so that it stays text: it pings no one and opens no formatting."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from markupsafe import Markup

FENCE = "```"
MAX_SECTION = 3000

_MAX_VALUE = 900
# Escaping makes a character at most five, so a line of this length always fits a section.
_MAX_TYPED_LINE = 550
_BROADCAST = re.compile(r"(?i)@(?=here|channel|everyone|group)")
_TOKEN = re.compile(r"(?P<code>`[^`]+`)|(?P<url>https?://[^\s<>|`\"]*[\w/])|[^\s`]+|`")
# mrkdwn has no escape for these, but leaves them alone in inline code.
_FORMATTING = re.compile(r"[*~]|(?<![A-Za-z0-9_])_|:[a-z][\w+-]*:")
_FENCE_LINE = re.compile(r"(?m)^[ \t]*```\w*[ \t]*$")
_LINK = re.compile(r"<(https?://[^|>]*)(?:\|([^>]*))?>")
_BOLD = re.compile(r"(?m)^\*(.+)\*$")


def size(text: str) -> int:
    """In UTF-16 units, the most that Slack may count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def prose(value: object) -> Markup:
    """One line of bounded length. The templates pass every value through this."""
    return value if isinstance(value, Markup) else _bounded(str(value), _prose)


def code(text: str) -> Markup:
    """One line of bounded length, to stand between fences."""
    return _bounded(text, _code)


def link(label: str, url: str) -> Markup:
    if not re.fullmatch(r"https?://[^\s<>|`]{1,500}", url):
        return prose(label)
    return Markup(f"<{escape(url)}|{_bounded(label[:200], _code)}>")


def mention(user: str) -> Markup:
    return Markup(f"<@{escape(user)}>")


def typed_sections(text: str) -> list[str]:
    """All of a plain text, with its lines, links and fenced code, as sections."""
    sections: list[str] = []
    for index, stretch in enumerate(_FENCE_LINE.split(text)):
        lines = [piece for line in stretch.strip("\n").splitlines() for piece in _pieces(line)]
        if index % 2:
            sections += [f"{FENCE}\n{each}\n{FENCE}" for each in pack(map(_code, lines), MAX_SECTION - 8)]
        else:
            sections += pack((_prose(line, links=True) for line in lines), MAX_SECTION)
    return sections


def pack(lines: Iterable[str], limit: int) -> list[str]:
    """The lines, joined into as few texts as the limit allows."""
    return [text for group in groups(lines, limit) if (text := "\n".join(group)).strip()]


def groups(texts: Iterable[str], limit: int) -> Iterator[list[str]]:
    group: list[str] = []
    used = 0
    for text in texts:
        if group and used + size(text) > limit:
            yield group
            group, used = [], 0
        group.append(text)
        used += size(text) + 1
    yield group


def plain(text: str) -> str:
    """mrkdwn without its layout, for notifications and screen readers."""
    return _BOLD.sub(r"\1", _LINK.sub(lambda match: match[2] or match[1], text)).replace(FENCE, "")


def _pieces(line: str) -> list[str]:
    return [line] if len(line) <= _MAX_TYPED_LINE else textwrap.wrap(line, _MAX_TYPED_LINE, break_on_hyphens=False)


def _bounded(text: str, convert: Callable[[str], str]) -> Markup:
    """Cuts before converting, since a cut through an entity or a code span would break it."""
    text = " ".join(text.split())
    length = _MAX_VALUE
    while size(converted := convert(text if len(text) <= length else f"{text[:length]}…")) > _MAX_VALUE:
        length = length * 3 // 4
    return Markup(converted)


def _code(text: str) -> str:
    return _BROADCAST.sub("@\N{WORD JOINER}", escape(text)).replace("`", "'")


def _prose(text: str, *, links: bool = False) -> str:
    def convert(match: re.Match[str]) -> str:
        word = _code(match[0].strip("`") or "'")
        if match["url"] and links:
            return f"<{word}>"
        return f"`{word}`" if match["code"] or _FORMATTING.search(word) else word

    return _TOKEN.sub(convert, text.replace(FENCE, "'''")).replace("``", "")
