"""Moves a model between the database and the local copy that a process maps into memory."""

import shutil
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from filelock import FileLock

from bot.store import models
from bot.store.database import Database
from classifiers.model import Model
from knowledge.posts.limits import MB

_PIECE_BYTES = 2 * MB


def store_model(database: Database, training_id: int, model: Model) -> None:
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as packed:
        model.save(Path(name))
        with zipfile.ZipFile(packed, "w") as archive:
            for path in Path(name).iterdir():
                archive.write(path, path.name)
        packed.seek(0)
        for position, piece in enumerate(iter(partial(packed.read, _PIECE_BYTES), b"")):
            with database.write(serial=False) as connection:
                models.add_piece(connection, training_id, position, piece)


def fetch_model(database: Database, data_dir: Path, training: models.Training) -> Model:
    copies = data_dir / "models"
    copies.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = copies / training.token
    with FileLock(copies / "lock"):
        try:
            return Model.load(folder)
        except (OSError, ValueError, EOFError):
            shutil.rmtree(folder, ignore_errors=True)
        with tempfile.TemporaryFile() as packed, database.read() as connection:
            packed.writelines(models.pieces(connection, training.id))
            with zipfile.ZipFile(packed) as archive:
                archive.extractall(folder)
        return Model.load(folder)


def remove_copies(data_dir: Path, *, but: models.Training | None) -> None:
    """A model holds its threads' words, so it must not outlive its place in the database."""
    for folder in data_dir.glob("models/*/"):
        if folder.is_dir() and (not but or folder.name != but.token):
            shutil.rmtree(folder, ignore_errors=True)
