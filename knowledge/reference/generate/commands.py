"""The commands of submit files and DAG files."""

import re

from knowledge.reference.generate.checkout import HEAD, Checkout, without_comments
from knowledge.reference.generate.manual import page_of
from knowledge.reference.generate.row import Row

_SUBMIT_MANUAL = "docs/man-pages/htcondor-jdl.rst"
_DAG_MANUAL = "docs/automated-workflows/dagman-reference.rst"
_SUBMIT_SOURCE = r"/submit_utils\.(h|cpp)$|/condor_submit\.V6/submit\.(C|cpp)$"
_KEY = re.compile(r'^#define\s+(SUBMIT_KEY_\w+)\s+"(\w+)"', re.MULTILINE)
_OLD_KEY = re.compile(r'^(?:const )?char\s*(?:const\s*)?\*\s*[A-Z]\w+\s*=\s*"([a-z]\w+)"', re.MULTILINE)
_LOOKUP = re.compile(r'\{\s*(SUBMIT_KEY_\w+),\s*("?\w+"?)|submit_param\w*\s*\(\s*("?\w+"?)\s*(?:,\s*("?\w+"?))?')
_TYPE_WORDS = {"true": "bool", "expression": "expression", "pathname": "path", "integer": "int", "seconds": "int"}


def read_submit_commands(checkout: Checkout) -> list[Row]:
    page = page_of(_SUBMIT_MANUAL)
    rows: dict[str, Row] = {}
    manual = checkout.text(HEAD, _SUBMIT_MANUAL)
    for name, syntax, entry in re.findall(r":subcom-def:`([^`]+)`(?=([^\n]*)((?:\n(?:  [^\n]*)?)*))", manual):
        type_ = next((kind for word, kind in _TYPE_WORDS.items() if word in syntax.lower()), "string")
        stated = re.findall(
            r"\b[Dd]efault(?:s to| value is| is) [`*]*([A-Z]\w+|\d+|true|false)[`*]*[.,] ",
            " ".join(entry.split()) + " ",
        )
        default = stated[0] if len(stated) == 1 else ""
        rows.setdefault(name.lower(), Row(name, type_, default, f"{page}#{name}", "submit"))
    rows.setdefault("queue", Row("queue", "", "", page, "submit"))

    # Groups with a documented name come first, so that its aliases share its link.
    for spellings in sorted(_spellings(checkout), key=lambda names: not any(name.lower() in rows for name in names)):
        known = next((rows[name.lower()] for name in spellings if name.lower() in rows), None)
        for name in spellings:
            rows.setdefault(name.lower(), known._replace(name=name) if known else Row(name, "", "", page, "submit"))

    for series, tag in reversed(checkout.series.items()):
        source = without_comments(checkout.text(tag, _SUBMIT_SOURCE))
        for name in [name for _, name in _KEY.findall(source)] or _OLD_KEY.findall(source):
            if not name.endswith("_") and not name.startswith("_"):
                rows.setdefault(name.lower(), Row(name, "", "", page, "submit", series))
    return sorted(rows.values())


def _spellings(checkout: Checkout) -> list[list[str]]:
    """The names that today's source accepts for each command. Many also go by their job attribute's name."""
    source = without_comments(checkout.text(HEAD, _SUBMIT_SOURCE))
    attributes = re.findall(r'#define\s+(ATTR_\w+)\s+"(\w+)"', checkout.text(HEAD, r"/condor_attributes\.h$"))
    keys = dict(_KEY.findall(source))
    values = keys | dict(attributes)
    groups = [
        [word.strip('"') if word.startswith('"') else values.get(word, "") for word in words]
        for words in _LOOKUP.findall(source)
    ]
    groups += ([name, keys.get(key.removesuffix("Alt"), "")] for key, name in keys.items())
    return [[name for name in group if re.fullmatch(r"[A-Za-z]\w*[^_]", name)] for group in groups]


def read_dag_commands(checkout: Checkout) -> list[Row]:
    anchors = re.findall(r":dag-cmd-def:`([^`]+)`", checkout.text(HEAD, _DAG_MANUAL))
    page = page_of(_DAG_MANUAL)
    return sorted(Row(name, "", "", f"{page}#{anchor}", "dag") for anchor in anchors for name in anchor.split("/"))
