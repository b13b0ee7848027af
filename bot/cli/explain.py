"""`condorbot explain`."""

from typing import Annotated

import typer

from bot import lookup
from bot.cli.terminal import fail, printable
from knowledge.catalogue import load_catalogue

app = typer.Typer(add_completion=False)


@app.command()
def explain(
    name: Annotated[list[str], typer.Argument(help="Such as request_memory, transfer/output-missing or hold 13.")],
) -> None:
    """Explain a knob, submit command, cause or code."""
    explanation = lookup.explain(" ".join(name), load_catalogue())
    if not explanation.found:
        fail(explanation.text.rstrip())
    print(printable(explanation.text), end="")
