"""Bytes to text."""

import re

from charset_normalizer import from_bytes

from knowledge.posts.post import UnreadableError

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SAMPLE_CHARACTERS = 4096


def text_encoding(sample: bytes) -> str:
    """The encoding of a file that starts with this sample. Raises UnreadableError if the file is not text."""
    best = from_bytes(sample).best()
    start = str(best)[:_SAMPLE_CHARACTERS]
    if best is None or len(_CONTROL_CHARACTER.findall(start)) * 20 > len(start):
        raise UnreadableError("it is a binary file, not text")
    return "utf-8" if best.encoding == "ascii" else best.encoding
