"""The known issue threads that the classifier is trained on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from knowledge.catalogue.cause import Record, Text
from knowledge.catalogue.files import read_toml, toml_files

THREADS = Path(__file__).parent
OTHER = "other"
UNCLEAR = "unclear/"
UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Thread:
    cause: str
    """A cause's id, `other`, `unclear/<topic>`, or `unknown` for a cause that the catalogue lacks."""
    text: str
    held_out: bool = False
    """From another source than the training text, so that confidence can be calibrated on it."""
    url: str = ""
    title: str = ""
    also: tuple[str, ...] = ()
    """Other causes that would be a right answer."""


class _Entry(Record, frozen=True, kw_only=True):
    cause: Text
    texts: tuple[Text, ...]
    url: str = ""
    title: str = ""
    also: tuple[str, ...] = ()


class _File(Record, frozen=True, kw_only=True):
    origin: Literal["model-written", "captured", "retold"]
    held_out: bool = False
    threads: tuple[_Entry, ...]

    def __post_init__(self) -> None:
        if self.origin == "retold" and not all(entry.url for entry in self.threads):
            raise ValueError("a retold thread needs its report's `url`")


def read_threads(path: Path) -> list[Thread]:
    file = read_toml(path, _File)
    held_out = file.held_out or file.origin != "model-written"
    return [
        Thread(entry.cause, text, held_out, entry.url, entry.title, entry.also)
        for entry in file.threads
        for text in entry.texts
    ]


def bundled_threads() -> list[Thread]:
    return [thread for path in toml_files(THREADS) for thread in read_threads(path)]
