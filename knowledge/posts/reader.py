"""Mail, chat text and files become a Post."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from knowledge.posts.archives import DAMAGE, Allowance, LimitError, Unpacker
from knowledge.posts.decoding import text_encoding
from knowledge.posts.limits import (
    MAX_FILE_BYTES,
    MAX_HTML_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_SUBJECT_CHARACTERS,
    MB,
    WHOLE_TEXT_CHARACTERS,
)
from knowledge.posts.markup import html_to_text, is_page
from knowledge.posts.masking import mask_secrets
from knowledge.posts.mime import is_mail, take_apart
from knowledge.posts.post import Excerpt, Part, Post, UnreadableError
from knowledge.posts.sieve import Sieve, read_chunks

_MAX_NAME_CHARACTERS = 200
FILE_TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // MB} MB"


class Reader:
    """Each method masks secrets, and raises UnreadableError for input past the limits."""

    def __init__(self, sieve: Sieve) -> None:
        self._sieve = sieve

    def text(self, text: str, *, subject: str = "", files: Iterable[tuple[str, bytes]] = ()) -> Post:
        if len(text) > MAX_MESSAGE_BYTES:
            raise UnreadableError(f"the text is larger than {MAX_MESSAGE_BYTES // MB} MB")
        post = _PostInProgress(self._sieve)
        post.add_text("", read_chunks(io.StringIO(text, newline=None)))
        for name, data in files:
            post.add_files(name or "attachment", io.BufferedReader(io.BytesIO(data)))
        return post.finish(subject)

    def mail(self, raw: bytes) -> Post:
        content = take_apart(raw)
        return self.text("\n\n".join(content.texts), subject=content.subject, files=content.files)

    def file(self, name: str, source: IO[bytes]) -> Post:
        """A saved mail, an archive page, a typed post, a log of any size or an archive of logs."""
        stream = Allowance(MAX_FILE_BYTES, FILE_TOO_LARGE).meter(source)
        if is_mail(stream.peek()):
            return self.mail(stream.read(MAX_MESSAGE_BYTES + 1))
        post = _PostInProgress(self._sieve)
        post.add_files(name, stream, as_body=True)
        if post.failures and not post.parts:
            failed, reason = post.failures[0]
            raise UnreadableError(reason if failed == name else f"{failed}: {reason}")
        return post.finish("")


class _PostInProgress:
    def __init__(self, sieve: Sieve) -> None:
        self._sieve = sieve
        self._unpacker = Unpacker()
        self._room = WHOLE_TEXT_CHARACTERS
        self.parts: list[Part] = []
        self.failures: list[tuple[str, str]] = []

    def add_text(self, name: str, chunks: Iterator[str]) -> None:
        start: list[str] = []
        size = 0
        for chunk in chunks:
            start.append(chunk)
            size += len(chunk)
            if size > self._room:
                excerpts = self._sieve.condense(chain(start, chunks))
                break
        else:
            self._room -= size
            excerpts = (Excerpt(1, "".join(start)),)
        # PostgreSQL cannot store NUL, which a log on NFS can hold after a crash.
        masked = tuple(Excerpt(each.first_line, mask_secrets(each.text.replace("\0", ""))) for each in excerpts)
        self.parts.append(Part(_label(name, _MAX_NAME_CHARACTERS), masked))

    def add_files(self, name: str, stream: io.BufferedReader, *, as_body: bool = False) -> None:
        try:
            for member_name, member in self._unpacker.files_in(name, stream):
                try:
                    self.add_text("" if as_body and member is stream else member_name, _decoded_chunks(member))
                except LimitError:
                    raise
                except UnreadableError as error:
                    self.failures.append((member_name, str(error)))
        except UnreadableError as error:
            if as_body:
                raise
            self.failures.append((name, str(error)))
        except DAMAGE as error:
            self.failures.append((name, f"it is damaged ({error})"))

    def finish(self, subject: str) -> Post:
        unread = tuple(f"{_label(name, _MAX_NAME_CHARACTERS)}: {reason}" for name, reason in self.failures)
        return Post(_label(subject, MAX_SUBJECT_CHARACTERS), tuple(self.parts), unread)


def _decoded_chunks(stream: io.BufferedReader) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding=text_encoding(stream.peek()), errors="replace")
    start = text.read(1024).removeprefix("\ufeff")
    if is_page(start):
        return read_chunks(io.StringIO(html_to_text(start + text.read(MAX_HTML_BYTES))))
    chunks = read_chunks(text)
    return chain([start + next(chunks, "")], chunks)


def _label(text: str, length: int) -> str:
    return text and mask_secrets(" ".join(text.replace("\0", "").split()))[:length]
