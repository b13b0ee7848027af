"""Configuration knobs: the manual joined with param_info.in and the source, in every series."""

import re
from itertools import takewhile

from knowledge.reference.generate.checkout import HEAD, Checkout
from knowledge.reference.generate.manual import page_of
from knowledge.reference.generate.row import Row
from knowledge.reference.templates import ACCESS_LEVELS, BLANK, template_pattern

_PARAM_INFO = r"/param_info\.in$"
_OLD_MANUAL = r"^doc/admin-man/configure\.tex$|^docs/admin-manual/configuration(-macros|/\w+)\.rst$"
_OLD_DEFINITION = re.compile(r"\\Macro\{([A-Z][A-Z0-9_\\]+)\}|:macro-def:`([A-Z][A-Z0-9_]+)[`\[]")
_INDEX = "admin-manual/configuration/index.html"
_TYPES = {"long": "int", "double": "float"}
# Host-based authorization, which no release declared knob by knob.
_RETIRED_TEMPLATES = {"HOSTALLOW_*": "8.8", "HOSTDENY_*": "8.8"}


def read_knobs(checkout: Checkout) -> list[Row]:
    documented = _documented(checkout)
    declared = _declared(checkout.text(HEAD, _PARAM_INFO))
    read_in_source = re.findall(r'"(\w+)"', checkout.grep_source(r'\bparam[a-z_]* ?\( *([a-z_]+, *)?"[A-Z][A-Z0-9_]+"'))
    by_level = [name.replace("*", level) for name in documented if "*" in name for level in ACCESS_LEVELS]
    templates = {
        re.compile(template_pattern(name), re.I): row for name, row in documented.items() if BLANK.search(name)
    }

    def template_of(name: str) -> Row | None:
        fits = [row for pattern, row in templates.items() if pattern.fullmatch(name)]
        return max(fits, key=lambda row: len(BLANK.sub("", row.name)), default=None)

    def placed(name: str) -> Row:
        row = documented.get(name.upper()) or template_of(name)
        return row._replace(name=name) if row else _beside_nearest(name, documented)

    rows = dict(documented)
    for name in (*by_level, *read_in_source):
        if not name.endswith("_") and not name.startswith(("ALLOW_DEFAULT", "DENY_DEFAULT")):
            rows.setdefault(name.upper(), placed(name))
    for name, (type_, default) in declared.items():
        rows[name.upper()] = rows.get(name.upper(), placed(name))._replace(type=type_, default=default)

    # A knob that left the manual lives on while the source names it.
    in_source = set(re.findall(r"\w+", checkout.grep_source('"[A-Z][A-Z0-9]+_[A-Z0-9_]+"')))
    for series, tag in reversed(checkout.series.items()):
        old = _declared(checkout.text(tag, _PARAM_INFO))
        in_manual = [
            "".join(names).replace("\\", "") for names in _OLD_DEFINITION.findall(checkout.text(tag, _OLD_MANUAL))
        ]
        for name in (*old, *in_manual):
            if name.upper() not in rows and not name.endswith("_") and not template_of(name):
                type_, default = old.get(name, ("", ""))
                retired = placed(name)._replace(type=type_, default=default, until=series)
                rows[name.upper()] = retired._replace(default="", until="") if name in in_source else retired
    for name, series in _RETIRED_TEMPLATES.items():
        rows[name] = placed("ALLOW_WRITE")._replace(name=name, until=series)
    return sorted(rows.values())


def _documented(checkout: Checkout) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for path, text in checkout.files(HEAD, r"^docs/admin-manual/configuration/\w+\.rst$").items():
        section = path.rpartition("/")[2].removesuffix(".rst")
        for name, entry in re.findall(r":macro-def:`([^`\[]+)(?=[^\n]*((?:\n(?: [^\n]*)?)*))", text):
            type_, default = _stated(" ".join(entry.split()))
            rows.setdefault(name.upper(), Row(name, type_, default, f"{page_of(path)}#{name}", section))
    return rows


def _stated(entry: str) -> tuple[str, str]:
    """The type and default that a manual entry states plainly, for knobs that param_info.in lacks."""
    kind = re.match(r"(?:An?|This) (bool|int|string)(?:ean|eger)? (?!expression)", entry, re.IGNORECASE)
    defaults = re.findall(
        r"\b[Dd]efault(?:s to| value is| is) (?:``([^`]+)``|(\d+|[Tt]rue|[Ff]alse))(?=\.(?: |$))", entry
    )
    return kind[1].lower() if kind else "", "".join(defaults[0]) if len(defaults) == 1 else ""


def _declared(param_info: str) -> dict[str, tuple[str, str]]:
    declared = {}
    for name, body in re.findall(r"^\[([^\]\n]+)\][^\n]*((?:\n(?!\[)[^\n]*)*)", param_info, re.MULTILINE):
        if re.fullmatch(r"\w+", name):
            kind = re.search(r"^type *= *(\w+)", body, re.MULTILINE)
            value = re.search(r"^default *(?:=([^\n]*)|: *(@\w+)(.*?)^\2)", body, re.MULTILINE | re.DOTALL)
            default = " ".join((value[1] or value[3] or "").split()) if value else ""
            declared[name] = (_TYPES.get(kind[1], kind[1]) if kind else "", default)
    return declared


def _beside_nearest(name: str, documented: dict[str, Row]) -> Row:
    """An undocumented knob links the page of the knob that shares most of its leading words."""
    words = name.upper().split("_")
    shared, nearest = max((_shared_words(words, key), row) for key, row in documented.items())
    if words[0] == "GSI":
        return Row(name, "", "", "admin-manual/configuration/security.html", "security")
    if shared == 0 or (shared == 1 and nearest.section != words[0].lower()):
        named = [row for row in documented.values() if row.section.upper() in words]
        if not named:
            return Row(name, "", "", _INDEX, "global")
        nearest = named[0]
    return Row(name, "", "", nearest.link.partition("#")[0], nearest.section)


def _shared_words(words: list[str], name: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(words, name.split("_"), strict=False))))
