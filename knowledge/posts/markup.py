"""HTML mail and archive pages as text."""

import re

from knowledge.posts.limits import MAX_HTML_BYTES, MB
from knowledge.posts.post import UnreadableError

_PAGE_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!-- MHonArc|<!doctype html|<html)", re.IGNORECASE)
_XML_DECLARATION = re.compile(r"^\s*<\?xml[^>]*>")
_ARCHIVED_BODY_START = "<!--X-Body-of-Message-->"
_ARCHIVED_BODY_END = "<!--X-Body-of-Message-End-->"


def is_page(text: str) -> bool:
    return bool(_PAGE_START.match(text))


def html_to_text(page: str) -> str:
    # Imported here because it takes longer than a whole diagnosis, and most posts are plain text.
    from inscriptis import get_text
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig

    if len(page) > MAX_HTML_BYTES:
        raise UnreadableError(f"it has more than {MAX_HTML_BYTES // MB} MB of HTML; send the log as a file")
    archived = page.partition(_ARCHIVED_BODY_START)[2].partition(_ARCHIVED_BODY_END)[0]
    return str(get_text(_XML_DECLARATION.sub("", archived or page), ParserConfig(css=CSS_PROFILES["strict"])))
