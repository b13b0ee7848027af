from typing import Annotated

import typer

from bot.cli.options import Config, DataDir, reporting_errors
from bot.service import Service, run
from bot.settings import load_settings

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def serve(
    data_dir: DataDir = None,
    config: Config = None,
    smtp_port: Annotated[int | None, typer.Option(metavar="N", help="The port for mail; 0 picks a free one.")] = None,
    http_port: Annotated[
        int | None, typer.Option(metavar="N", help="The port of the triage queue; 0 picks a free one.")
    ] = None,
) -> None:
    """Take in posts, diagnose them and send the replies, until SIGTERM or Ctrl-C."""
    with reporting_errors():
        run(Service(load_settings(config, data_dir=data_dir, smtp={"port": smtp_port}, http={"port": http_port})))
