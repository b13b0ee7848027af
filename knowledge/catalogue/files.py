"""Reads the data files, with errors that name the file and the field."""

from pathlib import Path
from typing import TypeVar

import msgspec
import rtoml

from knowledge.posts.decoding import text_encoding
from knowledge.posts.post import UnreadableError

KNOWLEDGE = Path(__file__).parent.parent

T = TypeVar("T")


class CatalogueError(Exception):
    pass


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        data = path.read_bytes()
        # The project's own files are UTF-8. A site's come from any editor.
        encoding = "utf-8" if path.is_relative_to(KNOWLEDGE) else text_encoding(data)
        return msgspec.convert(rtoml.loads(data.decode(encoding).removeprefix("\ufeff")), shape)
    except (OSError, ValueError, UnreadableError, msgspec.ValidationError) as error:
        raise CatalogueError(f"{path}: {str(error).replace('`$.', '`')}") from None


def toml_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.toml"))
