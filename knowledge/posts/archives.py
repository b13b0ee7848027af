"""Opens gzip, bzip2, xz, zip and tar files as streams, within the limits. Nothing is written to disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from knowledge.posts.limits import MAX_ARCHIVE_DEPTH, MAX_FILES, MAX_MESSAGE_BYTES, MAX_UNPACKED_BYTES, MB
from knowledge.posts.post import UnreadableError

DAMAGE = (
    OSError,
    ValueError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    NotImplementedError,
)
"""What the standard library raises for a damaged archive."""

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class LimitError(UnreadableError):
    """The whole input is refused, where a plain UnreadableError costs only one of its files."""


class Allowance:
    """A number of bytes that several streams share."""

    def __init__(self, size: int, refusal: str) -> None:
        self._left = size
        self._refusal = refusal

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise LimitError(self._refusal)

    def meter(self, stream: IO[bytes]) -> io.BufferedReader:
        return io.BufferedReader(_Metered(stream, self), buffer_size=64 * 1024)


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self._stream = stream
        self._allowance = allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._allowance.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


class Unpacker:
    """Unpacks the files of one post, which share the limits."""

    def __init__(self) -> None:
        self._bytes = Allowance(MAX_UNPACKED_BYTES, f"it unpacks to more than {MAX_UNPACKED_BYTES // MB} MB")
        self._files = Allowance(MAX_FILES, f"it holds more than {MAX_FILES} files")

    def files_in(self, name: str, stream: io.BufferedReader, depth: int = 0) -> Iterator[tuple[str, io.BufferedReader]]:
        """The file itself, or each file in it. Each stream must be read before the next is taken."""
        members = self._members(name, stream)
        if members is None:
            self._files.spend(1)
            yield name, stream
        elif depth >= MAX_ARCHIVE_DEPTH:
            raise LimitError(f"its archives are nested more than {MAX_ARCHIVE_DEPTH} deep")
        else:
            for member_name, member in members:
                yield from self.files_in(member_name, self._bytes.meter(member), depth + 1)

    def _members(self, name: str, stream: io.BufferedReader) -> Iterator[tuple[str, IO[bytes]]] | None:
        start = stream.peek(512)
        for magic, decompress in _DECOMPRESSORS.items():
            if start.startswith(magic):
                return iter([(name.rpartition(".")[0] or name, decompress(stream))])
        if start.startswith(b"PK\x03\x04"):
            return self._zip_members(stream)
        return self._tar_members(stream) if start[257:262] == b"ustar" else None

    def _zip_members(self, stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        # Its directory is at the end, so it cannot be streamed.
        packed = stream.read(2 * MAX_MESSAGE_BYTES + 1)
        if len(packed) > 2 * MAX_MESSAGE_BYTES:
            raise LimitError(f"it is a zip file of more than {2 * MAX_MESSAGE_BYTES // MB} MB; unpack it first")
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            for entry in archive.infolist():
                if entry.flag_bits & 1:
                    raise UnreadableError("it is encrypted")
                if entry.filename and not entry.is_dir() and not entry.filename.startswith("__MACOSX/"):
                    with archive.open(entry) as member:
                        yield entry.filename, member

    def _tar_members(self, stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for entry in archive:
                if entry.isfile() and (member := archive.extractfile(entry)):
                    yield entry.name, member
