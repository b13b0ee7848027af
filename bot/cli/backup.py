from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import Config, DataDir, reporting_errors
from bot.cli.progress import progress_bar
from bot.cli.terminal import fail
from bot.operations.backups import BackupError, back_up
from bot.settings import load_settings, settings_file

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False, help="The zip file to write.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite FILE if it exists.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Save the database, the site's folder and the settings file. The service may keep running."""
    try:
        with reporting_errors():
            settings = load_settings(config, data_dir=data_dir)
            with progress_bar("Backing up") as progress:
                saved = back_up(settings, settings_file(config, data_dir), file, replace=replace, progress=progress)
    except (BackupError, OSError) as error:
        fail(f"no backup was made: {error}")
    print(f"Saved {saved.rows['tickets']} tickets and {len(saved.site_files)} files of the site in {file}.")
