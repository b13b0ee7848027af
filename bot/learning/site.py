"""A site's catalogue: the bundled one, the causes that staff made, and the site's folder."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from jinja2 import TemplateError, TemplateSyntaxError

from bot.replies import render_text
from bot.store import site_causes
from bot.store.database import Database
from classifiers.cache import fingerprint
from classifiers.diagnosis import Diagnosis, Evidence, Harmless, KnobAdvice, Link, RankedCause, SimilarThread
from knowledge.catalogue import Catalogue, CatalogueError, Cause, load_catalogue
from knowledge.catalogue.files import KNOWLEDGE, toml_files

_SAMPLE_CAUSE = RankedCause("a/b", "", "", 1, (Evidence(1, ""),), ("",), (KnobAdvice("", ""),), (Link("", ""),))
_SAMPLE = Diagnosis("answer", (_SAMPLE_CAUSE,), ("",), (Harmless(1, "", ""),), (SimilarThread("", ""),))


@dataclass(frozen=True, slots=True)
class Site:
    catalogue: Catalogue
    templates: Path | None
    edition: str
    """Changes with the code, the bundled data and the site's causes, and so with what a thread's label would be."""


def load_site(folder: Path, database: Database) -> Site:
    """Raises CatalogueError, which names the file and the field."""
    with database.read() as connection:
        made = site_causes.all_causes(connection)
    templates = folder / "templates"
    check_templates(templates)
    catalogue = load_catalogue(folder)
    # A file has the last word, so that an operator can take over a cause that staff made.
    causes = {**catalogue.causes, **{cause.id: cause for cause in made if cause.id not in catalogue.causes}}
    edition = hashlib.blake2b(fingerprint(folder).encode() + msgspec.json.encode(made), digest_size=12).hexdigest()
    return Site(replace(catalogue, causes=causes), templates if templates.is_dir() else None, edition)


def own_causes(catalogue: Catalogue) -> list[Cause]:
    """Those that the bundled model knows nothing of."""
    bundled = {f"{path.parent.name}/{path.stem}" for path in toml_files(KNOWLEDGE / "causes")}
    return [cause for cause in catalogue.causes.values() if cause.id not in bundled]


def folder_stamp(folder: Path) -> Sequence[tuple[Path, int, int]]:
    """Changes when a file does."""
    paths = [*toml_files(folder), *sorted(folder.glob("templates/*"))]
    return tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths)


def check_templates(folder: Path) -> None:
    if not folder.is_dir():
        return
    for sample in (_SAMPLE, replace(_SAMPLE, verdict="ask"), Diagnosis("ignore")):
        try:
            render_text(sample, templates=folder)
        except TemplateSyntaxError as error:
            raise CatalogueError(f"{error.filename}: {error.message} - at line {error.lineno}") from None
        except (TemplateError, UnicodeDecodeError) as error:
            raise CatalogueError(f"{folder}: {sample.verdict}.txt or a template that it includes: {error}") from None
