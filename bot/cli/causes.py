"""`condorbot causes`: list the catalogue, and check its files."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.terminal import printable
from classifiers.checking import Checker
from classifiers.study import Study
from knowledge.catalogue import CatalogueError, load_catalogue
from knowledge.catalogue.cause import fill
from knowledge.catalogue.files import toml_files

app = typer.Typer(add_completion=False)


@app.callback(invoke_without_command=True)
def list_causes(
    context: typer.Context, as_json: Annotated[bool, typer.Option("--json", help="A JSON line for each cause.")] = False
) -> None:
    """List the causes that the bot knows."""
    if context.invoked_subcommand:
        return
    for cause in load_catalogue().causes.values():
        summary = {
            "id": cause.id,
            "title": fill(cause.title, {}),
            "explanation": fill(cause.explanation, {}),
            "kind": cause.kind,
            "actor": cause.actor,
            "knobs": [knob.name for knob in cause.knobs],
        }
        print(json.dumps(summary) if as_json else printable(f"{cause.id:<48} {summary['title']}"))


@app.command()
def check(
    paths: Annotated[
        list[Path], typer.Argument(exists=True, help="Files or folders of causes, threads or harmless lines.")
    ],
    quiet_on: Annotated[
        Path | None, typer.Option(exists=True, help="A folder of healthy logs, which no signature may answer.")
    ] = None,
) -> None:
    """Check fields, knobs and links, and run the examples."""
    checker = Checker(load_catalogue())
    files = [file for path in paths for file in (toml_files(path) if path.is_dir() else [path])]
    problems = []
    for file in files:
        try:
            problems += [f"{file}: {problem}" for problem in checker.file(file.resolve())]
        except CatalogueError as error:
            problems.append(str(error))
    for log in sorted(path for path in quiet_on.rglob("*") if path.is_file()) if quiet_on else ():
        if answer := checker.answer(Study.of_text(log.read_text(errors="replace"))):
            problems.append(f"{log}: is answered by {answer.cause.id}, on: {answer.hits[0].places[0][0].text}")
    for problem in dict.fromkeys(problems):
        print(printable(problem))
    print(f"{len(files)} files checked, {len(set(problems))} problems")
    raise typer.Exit(bool(problems))
