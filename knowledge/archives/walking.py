"""Walks files and folders, and tells each file's format from its content."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, cast

from knowledge.archives import slack
from knowledge.archives.entries import Damage, Entry, Mail
from knowledge.archives.mbox import is_mbox, read_mbox
from knowledge.archives.pages import copy_as_mail, is_message_page, page_as_mail
from knowledge.archives.threads import has_reply_prefix
from knowledge.posts.archives import DAMAGE, Allowance
from knowledge.posts.decoding import text_encoding
from knowledge.posts.limits import MAX_ARCHIVE_DEPTH, MAX_MESSAGE_BYTES, MB
from knowledge.posts.mime import is_mail
from knowledge.posts.post import UnreadableError

MAX_ARCHIVE_BYTES = 16_384 * MB

_TOO_LARGE = f"it unpacks to more than {MAX_ARCHIVE_BYTES // MB} MB; split it"
_UNKNOWN = "it is no mbox, mail, MHonArc page, reply with its subject on top or Slack export"
_QUOTE = re.compile(r"(?im)^[ \t]*(?:>|-+ ?Original Message)")
_MAILDIR_FOLDERS = ("cur", "new")


def read_archives(paths: Sequence[Path], progress: Callable[[float], None] = lambda done: None) -> Iterator[Entry]:
    """`progress` is told the share that has been read."""
    found = [(path, file) for path in paths for file in _files_in(path)]
    sizes = [file.stat().st_size for _, file in found]
    done, total = 0, sum(sizes) or 1
    for (named, file), size in zip(found, sizes, strict=True):
        try:
            for entry, position in _entries(named, file):
                yield entry
                progress((done + position) / total)
        except UnreadableError as error:
            yield Damage(str(file), str(error))
        except DAMAGE as error:
            yield Damage(str(file), getattr(error, "strerror", None) or f"it is damaged or cut off ({error})")
        done += size


def _files_in(path: Path) -> Iterator[Path]:
    """Its files, and any folder that is an unpacked Slack export."""
    if not path.is_dir() or slack.is_export(path):
        yield path
        return
    is_maildir = (path / "cur").is_dir()
    for child in sorted(path.iterdir()):
        # A Maildir keeps half-written mail in tmp, and its other folders under names with a dot.
        if child.is_dir():
            if not child.is_symlink() and (child.name != "tmp" if is_maildir else not child.name.startswith(".")):
                yield from _files_in(child)
        elif child.is_file() and not is_maildir and not child.name.startswith("."):
            yield child


def _entries(named: Path, file: Path) -> Iterator[tuple[Entry, int]]:
    """Each entry, with how far into the file it ends."""
    if file.is_dir():
        yield from ((entry, 0) for entry in slack.read_export(file))
        return
    with file.open("rb") as packed:
        if packed.peek().startswith(b"PK\x03\x04"):
            entries = _zipped(packed, was_named=file == named)
        else:
            entries = _messages(named, file, _unpacked(packed))
        yield from ((entry, packed.tell() if packed.seekable() else 0) for entry in entries)


def _unpacked(stream: io.BufferedReader) -> io.BufferedReader:
    """A web server may have gzipped a gzipped file again."""
    for _ in range(MAX_ARCHIVE_DEPTH):
        if stream.peek().startswith(b"\x1f\x8b"):
            stream = Allowance(MAX_ARCHIVE_BYTES, _TOO_LARGE).meter(cast("IO[bytes]", _Gzip(fileobj=stream)))
    return stream


class _Gzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        """A whole buffer's worth would lose what comes just before the break in a file that is cut off."""
        return self.read1(size or -1)


def _zipped(packed: io.BufferedReader, *, was_named: bool) -> Iterator[Entry]:
    with zipfile.ZipFile(packed) as archive:
        top = zipfile.Path(archive)
        if root := next(filter(slack.is_export, (top, *top.iterdir())), None):
            yield from slack.read_export(root)
        elif was_named:
            raise UnreadableError("it is a zip file but no Slack export; unpack it first")


def _messages(named: Path, file: Path, stream: io.BufferedReader) -> Iterator[Entry]:
    start = stream.peek()
    if is_mbox(start):
        yield from read_mbox(str(file), stream)
        return
    data = stream.read(MAX_MESSAGE_BYTES + 1)
    if is_mail(data):
        yield Mail(str(file), data)
        return
    # An archive's folder also holds indexes, images and attachments.
    must_be_message = file == named or file.suffix.lower() == ".eml" or file.parent.name in _MAILDIR_FOLDERS
    if not must_be_message and file.suffix.lower() not in (".html", ".htm", ".shtml", ".php", ".txt", ".mbox", ".gz"):
        return
    text = _decoded(data)
    if is_message_page(text):
        yield Mail(str(file), page_as_mail(text), file.name if file == named else file.relative_to(named).as_posix())
    elif is_mbox(recoded := text.encode(errors="replace")) and len(data) <= MAX_MESSAGE_BYTES:
        yield from read_mbox(str(file), io.BytesIO(recoded))
    elif is_mail(recoded):
        yield Mail(str(file), recoded)
    elif has_reply_prefix(text.lstrip().removeprefix("Subject:")[:200]) and _QUOTE.search(text):
        yield Mail(str(file), copy_as_mail(text))
    elif must_be_message or file.suffix.lower() in (".mbox", ".gz"):
        raise UnreadableError(_UNKNOWN if text.strip() else "it is empty")


def _decoded(data: bytes) -> str:
    text = data.decode(text_encoding(data[:MB]), errors="replace")
    return io.StringIO(text.removeprefix("\ufeff"), newline=None).read()
