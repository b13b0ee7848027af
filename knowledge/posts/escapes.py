"""Undoes what editors, terminals, archives and other programs do to a paste's characters. No line moves."""

import html
import re

SPLIT = "\x1e"
"""Marks a line break that the original does not have, so that the pieces keep its line number."""

_PLAIN_CHARACTERS = {
    **dict.fromkeys("‘’‚′", "'"),
    **dict.fromkeys("“”„″", '"'),
    **dict.fromkeys("‐‑–—−", "-"),
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " "),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", ""),
    "…": "...",
    "Â\u00a0": " ",
}
_TYPOGRAPHY = re.compile("|".join(_PLAIN_CHARACTERS))
_COLOUR_CODE = re.compile(r"(?:\x1b|\\x1b|\\033|\\u001b|\^\[|␛|\ufffd)\[[\d;]{0,20}[mK]")
_ENTITY = re.compile(r"&(?:amp;)?(lt|gt|quot|apos|amp|nbsp|#39|#34|#x27|#45|#160);")
_LABELLED_LINK = re.compile(r"<(?:mailto:|https?://)[^\s<>|]{1,500}\|([^<>\n]{1,500})>")
_MAIL_LINK = re.compile(r"(?<=\S) ?<mailto:[^\s<>]{1,500}>")
_SPELT_AT = re.compile(r"((?:slot|vm)\d[\d_]{0,12}) at (?=[\w-]{1,63}[.:]|[a-z-]{1,63}\d)")
_EMPHASIS = re.compile(r"\*\*(?=[\w'\"(])([^*\n]{1,300})(?<=[^\s*])\*\*")
_CODE_SPAN = re.compile(r"(?<!`)`([^`\n]{1,1000})`(?!`)")
# A literal \n is a line break unless it is in a Windows path or a format string.
_ESCAPED_BREAK = re.compile(r"(?<![%\\])(?<!%\w)\\n(?![a-z\d_])|[.:!)'\"]\\n(?<!\b[A-Za-z]:\\n)(?<!\.\.\\n)")
_PATH_OR_ESCAPE = re.compile(r"\b[A-Za-z]:\\[^\s'\"]*|(\\r\\n|\\{1,2}n)|(\\t)")
_ESCAPED_QUOTE = re.compile(r"\\{1,3}([\"'])")


def undo_escapes(text: str) -> str:
    # Each step first makes a substring test, which is far quicker than a regular expression that finds nothing.
    if "[" in text and any(mark in text for mark in ("\x1b", "1b[", "033[", "^[", "␛", "\ufffd")):
        text = _COLOUR_CODE.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
    if not text.isascii():
        text = _TYPOGRAPHY.sub(lambda found: _PLAIN_CHARACTERS[found[0]], text)
    if "<mailto:" in text or "<http" in text:
        text = _MAIL_LINK.sub("", _LABELLED_LINK.sub(r"\1", text))
    if " at " in text:
        text = _SPELT_AT.sub(r"\1@", text)
    if "**" in text:
        text = _EMPHASIS.sub(r"\1", text)
    if "`" in text:
        text = _CODE_SPAN.sub(r"\1", text)
    if "\\n" in text:
        text = "\n".join(_break_at_escapes(line) if "\\n" in line else line for line in text.split("\n"))
    if '\\"' in text or "\\'" in text:
        text = _ESCAPED_QUOTE.sub(r"\1", text)
    return text.replace("_expression_", "expression")


def _break_at_escapes(line: str) -> str:
    if not _ESCAPED_BREAK.search(line):
        return line
    return _PATH_OR_ESCAPE.sub(lambda found: SPLIT if found[1] else "\t" if found[2] else found[0], line)
