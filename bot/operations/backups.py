"""A backup is one zip file: the database's rows, the site's folder and the settings file."""

import os
import tempfile
import tomllib
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

import msgspec

from bot.settings import SETTINGS_FILE, Settings
from bot.store import copying
from bot.store.database import SQLITE_FILE, open_database, revision_of, upgrade

Progress = Callable[[float], None]

_MANIFEST = "condorbot-backup.json"
_SETTINGS_ASIDE = "restored-settings.toml"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, msgspec.DecodeError)


class BackupError(Exception):
    """The message is for the operator."""


@dataclass(frozen=True, slots=True)
class Manifest:
    revision: str
    rows: dict[str, int]
    counters: dict[str, int]
    site_files: list[str]


def back_up(
    settings: Settings, settings_file: Path | None, target: Path, *, replace: bool, progress: Progress
) -> Manifest:
    """The rows are those of one moment, however busy the service is."""
    if not settings.database.url and not (settings.data_dir / SQLITE_FILE).exists():
        raise BackupError(f"there is no database in {settings.data_dir}: give the service's --data-dir or --config")
    if target.exists() and not replace:
        raise BackupError(f"{target} exists: choose another name, or give --replace")
    site_files = sorted(path for path in settings.site.rglob("*") if path.is_file() and path != target.absolute())
    with (
        open_database(settings, migrate=False) as database,
        database.snapshot() as connection,
        _whole_or_not_at_all(target) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        if not (revision := revision_of(connection)):
            raise BackupError("the database is empty: give the service's --data-dir or --config")
        tables, rows = copying.stored_tables(connection), {}
        for table in tables:
            with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as member:
                rows[str(table.name)] = sum(bool(member.write(line)) for line in copying.dump(connection, table))
            progress(len(rows) / len(tables))
        names = [path.relative_to(settings.site).as_posix() for path in site_files]
        for name in names:
            archive.write(settings.site / name, f"site/{name}")
        if settings_file:
            archive.write(settings_file, SETTINGS_FILE)
        manifest = Manifest(revision, rows, copying.counters(connection), names)
        archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
    return manifest


def restore(
    settings: Settings, settings_file: Path | None, source: Path, *, replace: bool, progress: Progress
) -> tuple[Manifest, Path | None]:
    """Also tells where the backup's settings went. The database changes in one transaction, or not at all."""
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = msgspec.json.decode(archive.read(_MANIFEST), type=Manifest)
            files = {_inside(settings.site, name): archive.read(f"site/{name}") for name in manifest.site_files}
            settings_path = None
            if SETTINGS_FILE in archive.namelist():
                content = archive.read(SETTINGS_FILE)
                if settings_path := _place_for_settings(settings, settings_file, content):
                    files[settings_path] = content
            files = {path: data for path, data in files.items() if not (path.exists() and path.read_bytes() == data)}
            if not replace and (taken := next(filter(Path.exists, files), None)):
                raise BackupError(f"{taken} differs from the backup's: give --replace to overwrite it")
            _load(settings, archive, manifest, files, replace=replace, progress=progress)
    except _DAMAGE:
        raise BackupError(f"{source} is damaged, or is no backup of condorbot. Nothing was changed") from None
    return manifest, settings_path


def _load(
    settings: Settings,
    archive: zipfile.ZipFile,
    manifest: Manifest,
    files: dict[Path, bytes],
    *,
    replace: bool,
    progress: Progress,
) -> None:
    with open_database(settings, migrate=False) as database:
        if database.is_used_elsewhere():
            raise BackupError("the database is in use: stop every `condorbot serve` and `condorbot worker` first")
        with database.write() as connection:
            if copying.holds_data(connection) and not replace:
                raise BackupError("the database holds data: give --replace to delete it all and restore the backup")
            copying.drop_all(connection)
            upgrade(connection, manifest.revision)
            tables = copying.stored_tables(connection)
            for done, table in enumerate(tables, 1):
                with archive.open(f"tables/{table.name}.jsonl") as lines:
                    copying.load(connection, table, lines)
                progress(done / len(tables))
            copying.resume_counters(connection, manifest.counters)
            upgrade(connection)
            for path, content in files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                with _whole_or_not_at_all(path) as stream:
                    stream.write(content)


def _place_for_settings(settings: Settings, in_use: Path | None, content: bytes) -> Path | None:
    """They take effect only where there are none yet, and if they would not lead away from what was restored."""
    if in_use and in_use.read_bytes() == content:
        return None
    names_a_place = {"database", "data_dir", "site_dir"} & tomllib.loads(content.decode("utf-8-sig")).keys()
    return settings.data_dir / (_SETTINGS_ASIDE if in_use or names_a_place else SETTINGS_FILE)


def _inside(folder: Path, name: str) -> Path:
    if name.startswith("/") or ".." in PurePosixPath(name).parts:
        raise BackupError(f"the backup names a file outside the site's folder: {name}")
    return folder / name


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read the file."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".condorbot-") as folder:
        partial = Path(folder, path.name)
        partial.touch(mode=0o600)
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
