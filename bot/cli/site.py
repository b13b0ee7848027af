"""The site's knowledge, for the commands that work without it. The store is imported only when they ask for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.progress import model_progress_bar
from bot.cli.terminal import complain
from knowledge.catalogue import Catalogue, load_catalogue

if TYPE_CHECKING:
    from bot.engines import EngineHolder
    from bot.settings import Settings
    from bot.store.database import Database
    from classifiers.engine import Engine

SiteData = Annotated[
    Path | None,
    typer.Option("--data-dir", metavar="DIR", file_okay=False, help="Use what this site has learned."),
]
SiteConfig = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The same, from its settings file.")]


@contextmanager
def opened_site(config: Path | None, data_dir: Path | None) -> Iterator[tuple["Settings", "Database", "EngineHolder"]]:
    from bot.cli.options import opened_store
    from bot.engines import EngineHolder
    from bot.learning.following import refresh
    from bot.learning.threads import learn_from_tickets

    with opened_store(config, data_dir) as (settings, database):
        engines = EngineHolder(settings.site)
        refresh(settings, database, engines, model_progress_bar)
        # No service may have run since staff last worked on the queue.
        learn_from_tickets(database, engines.current)
        refresh(settings, database, engines)
        yield settings, database, engines


def engine_and_templates(config: Path | None, data_dir: Path | None) -> tuple["Engine", Path | None]:
    from classifiers.engine import load_engine

    if not _has_site(config, data_dir):
        return load_engine(progress_bar=model_progress_bar), None
    with opened_site(config, data_dir) as (_, _, engines):
        return engines.current, engines.templates


def catalogue_of(config: Path | None, data_dir: Path | None) -> Catalogue:
    if not _has_site(config, data_dir):
        return load_catalogue()
    from bot.cli.options import opened_store
    from bot.learning.site import load_site

    with opened_store(config, data_dir) as (settings, database):
        return load_site(settings.site, database).catalogue


def _has_site(config: Path | None, data_dir: Path | None) -> bool:
    if data_dir and not config and not data_dir.exists():
        complain(f"there is no {data_dir}, so only the bundled knowledge is used")
        return False
    return bool(config or data_dir)
