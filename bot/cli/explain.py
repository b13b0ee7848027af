"""`condorbot explain`."""

from typing import Annotated

import typer

from bot import lookup
from bot.cli.site import SiteConfig, SiteData, catalogue_of
from bot.cli.terminal import fail
from bot.plain_text import printable

app = typer.Typer(add_completion=False)


@app.command()
def explain(
    name: Annotated[list[str], typer.Argument(help="Such as request_memory, transfer/output-missing or hold 13.")],
    data_dir: SiteData = None,
    config: SiteConfig = None,
) -> None:
    """Explain a knob, submit command, cause or code."""
    explanation = lookup.explain(" ".join(name), catalogue_of(config, data_dir))
    if not explanation.found:
        fail(explanation.text.rstrip())
    print(printable(explanation.text), end="")
