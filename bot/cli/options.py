"""What the commands that use the settings or the store share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from sqlalchemy.exc import DBAPIError

from bot.cli.terminal import fail
from bot.settings import Settings, SettingsError, load_settings
from bot.store.database import Database, StoreError, open_database

DataDir = Annotated[Path | None, typer.Option(metavar="DIR", help="Where the database and the site's files are kept.")]
Config = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The settings file. By default condorbot.toml in the data directory."),
]


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Ends the command with a message where the fault is the operator's to mend."""
    try:
        yield
    except (SettingsError, StoreError) as error:
        fail(str(error))
    except DBAPIError as error:
        fail(f"the database failed: {error.orig}")


@contextmanager
def opened_store(config: Path | None, data_dir: Path | None, **options: Any) -> Iterator[tuple[Settings, Database]]:
    with reporting_errors():
        settings = load_settings(config, data_dir=data_dir, **options)
        with open_database(settings) as database:
            yield settings, database
