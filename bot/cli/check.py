import textwrap

import typer

from bot.cli.options import Config, DataDir, reporting_errors
from bot.operations.checks import CHECKS
from bot.plain_text import printable
from bot.settings import load_settings

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

_INDENT = " " * 18


@app.command()
def check(data_dir: DataDir = None, config: Config = None) -> None:
    """Test the database, relay, mailbox, Slack tokens and model. Exits with 1 if one fails. It sends nothing."""
    with reporting_errors():
        settings = load_settings(config, data_dir=data_dir)
    failed = False
    for name, run in CHECKS.items():
        result = run(settings)
        words = textwrap.indent(printable(f"{result.detail.strip()}\n{result.mend}"), _INDENT).strip()
        print(f"{name:10}{result.status:8}{words}", flush=True)
        failed |= result.status == "failed"
    raise typer.Exit(int(failed))
