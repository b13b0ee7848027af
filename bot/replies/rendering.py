"""Renders the templates."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from classifiers.diagnosis import Diagnosis, Evidence
from knowledge.catalogue.cause import fill

WIDTH = 78
SURE = 0.85
"""Below this confidence a reply says that it is not sure."""

_TEMPLATES = Path(__file__).parent / "templates"
_LEADING_STAMP = re.compile(r"^\d\d?/\d\d?(?:/\d+)? (?=\d\d:)")
_SAME_ENDING = 120
_ONLY_CODES = re.compile(r"Code \d+ Subcode -?\d+")
_ITEM_INDENT = 2
# A link, an item of a list, a quotation or a log's record.
_STANDS_ALONE = re.compile(r" *(?:https?://|[-*>] |\d+\. |\d+[/:-]\d|\d{3} \()")
_LINK = re.compile(r"(https://[\w./#%?=&~+:-]*[\w/])")


def render_text(diagnosis: Diagnosis, *, automatic: bool = True, templates: Path | None = None) -> str:
    return render(f"{diagnosis.verdict}.txt", templates, diagnosis=diagnosis, automatic=automatic, sure=SURE)


def render(template: str, site_templates: Path | None = None, /, **values: object) -> str:
    return template_environment(site_templates).get_template(template).render(values).strip() + "\n"


def text_to_html(text: str) -> str:
    """The HTML alternative of a draft, which staff may have edited."""
    paragraphs = [_LINK.split(paragraph) for paragraph in re.split(r"\n\s*\n", unwrap(text.strip()))]
    return render("mail.html", paragraphs=paragraphs)


@cache
def template_environment(site_templates: Path | None) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([site_templates, _TEMPLATES] if site_templates else _TEMPLATES),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=bool(site_templates),
    )
    environment.filters.update(wrap=wrap, clip=clip, telling=telling, unfilled=lambda text: fill(text, {}))
    return environment


def wrap(text: str, first: str = "", rest: str | None = None) -> str:
    """Like textwrap.fill with long words kept whole, which would take half of a diagnosis's time."""
    rest = " " * len(first) if rest is None else rest
    return first + f"\n{rest}".join(_line_pattern(WIDTH - len(rest)).findall(text))


def unwrap(text: str) -> str:
    """Undoes `wrap`, for what wraps by itself: on a phone, every long line would otherwise end in a stub."""
    paragraphs: list[list[str]] = []
    for line in text.split("\n"):
        if paragraphs and _carries_on(paragraphs[-1], line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return "\n".join(" ".join([first, *map(str.strip, rest)]) for first, *rest in paragraphs)


def _carries_on(paragraph: list[str], line: str) -> bool:
    first, last, words = paragraph[0], paragraph[-1], line.split(maxsplit=1)
    indent, first_indent = (len(each) - len(each.lstrip()) for each in (line, first))
    # Under a hanging indent, `wrap` ends the first line that much earlier.
    room = WIDTH - first_indent * (len(paragraph) == 1)
    if not words or len(last) > WIDTH or len(last) + 1 + len(words[0]) <= room or _STANDS_ALONE.match(line):
        return False
    # What is indented further is a cited line or a command.
    return indent > first_indent if first_indent == _ITEM_INDENT else indent == first_indent == 0


@lru_cache
def _line_pattern(width: int) -> re.Pattern[str]:
    return re.compile(rf"(\S(?:.{{0,{width - 2}}}\S)?|\S+)(?:\s+|$)")


def telling(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Up to three lines that each add something, with those of one log together."""
    shown: list[Evidence] = []
    for line in evidence:
        ending = line.text[-_SAME_ENDING:]
        if not shown or not (_ONLY_CODES.fullmatch(line.text) or any(ending in each.text for each in shown)):
            shown.append(line)
    logs = [line.log for line in shown]
    return sorted(shown[:3], key=lambda line: logs.index(line.log))


def clip(line: str, length: int = 400) -> str:
    """Shortens a cited line in the middle, since a message's reason is at its end."""
    line = _LEADING_STAMP.sub("", line)
    return line if len(line) <= length else f"{line[: length // 3]} [...] {line[-length * 2 // 3 :]}"
