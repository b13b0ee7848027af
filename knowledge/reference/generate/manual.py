"""The manual's pages, and the anchors that Sphinx and HTCondor's extensions give them."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator

from knowledge.reference.generate.checkout import HEAD, Checkout

_TITLE = re.compile(r"^ ?(\S.*)\n([-=~^'\"`#*+.:_])\2{2,}[ \t]*$", re.MULTILINE)
_LABEL = re.compile(r"^\s*\.\. _`?([^:`\n]+)`?:\s*$", re.MULTILINE)
_DEFINITION = re.compile(r":(?:macro|subcom|dag-cmd|classad-attribute)-def:`([^`\[]+)")
_FUNCTION = re.compile(r":classad-function-def:`(?:[^`(]* )?(\w+)\(")
_TEMPLATE = re.compile(r":config-template:`(\w+)[^`<]*(?:<(\w+)>)?`")
_INCLUDE = re.compile(r"^\s*\.\. include::\s+(\S+\.rst)", re.MULTILINE)
_PYTHON = re.compile(
    r"^\s*\.\. (?:py:)?(module|currentmodule|auto(?:class|function|method|attribute)):: *([\w.]+)", re.M
)


def read_anchors(checkout: Checkout) -> dict[str, list[str]]:
    sources = checkout.files(HEAD, r"^docs/(?!dev/|extensions/|utils/).*\.rst$")
    pages = {}
    for path, text in sources.items():
        for name in _INCLUDE.findall(text):
            included = "docs" + name if name.startswith("/") else posixpath.join(posixpath.dirname(path), name)
            text += "\n\n" + sources.get(posixpath.normpath(included), "")
        pages[page_of(path)] = sorted(set(_anchors(text)) - {""})
    return pages


def page_of(source_path: str) -> str:
    return source_path.removeprefix("docs/").removesuffix(".rst") + ".html"


def _anchors(text: str) -> Iterator[str]:
    yield from (_make_id(_plain(title)) for title, _ in _TITLE.findall(text))
    yield from map(_make_id, _LABEL.findall(text))
    yield from _DEFINITION.findall(text)
    yield from (f"{name}()" for name in _FUNCTION.findall(text))
    for name, category in _TEMPLATE.findall(text):
        yield f"{category}:{name.upper()}" if category else name.upper()
    module = ""
    for directive, name in _PYTHON.findall(text):
        if directive.endswith("module"):
            module = name + "."
        else:
            yield name if name.startswith(module) else module + name
    if ".. glossary::" in text:
        for term in re.findall(r"^   (\w.*)$", text, re.MULTILINE):
            yield "term-" + re.sub(r"[^\w.]+", "-", term).strip("-")


def _plain(title: str) -> str:
    title = re.sub(r":index:`[^`]*`", "", title)
    return re.sub(r":[\w-]+:`([^`<\[]*)[^`]*`", r"\1", title)


def _make_id(name: str) -> str:
    """As docutils does."""
    letters = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", letters).lstrip("-0123456789").rstrip("-")
