from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import Config, DataDir, reporting_errors
from bot.cli.progress import progress_bar
from bot.cli.terminal import fail
from bot.operations import backups
from bot.settings import SETTINGS_FILE, load_settings, settings_file

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file that `condorbot backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Delete what the database holds now.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Load a backup into SQLite or PostgreSQL, whichever it came from. Stop the service first."""
    try:
        with reporting_errors():
            settings, in_use = load_settings(config, data_dir=data_dir), settings_file(config, data_dir)
            with progress_bar("Restoring") as progress:
                loaded, placed = backups.restore(settings, in_use, file, replace=replace, progress=progress)
    except (backups.BackupError, OSError) as error:
        fail(str(error))
    print(f"Restored {loaded.rows['tickets']} tickets and {len(loaded.site_files)} files of the site.")
    if placed:
        remark = "" if placed.name == SETTINGS_FILE else ", and are not in use: copy from them what you need"
        print(f"The backup's settings are in {placed}{remark}.")
