"""`condorbot causes`: list the catalogue, check its files, and create a cause."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.new_cause import new
from bot.cli.site import SiteConfig, SiteData, catalogue_of
from bot.cli.terminal import fail
from bot.plain_text import printable
from classifiers.checking import Checker
from classifiers.study import Study
from knowledge.catalogue import Catalogue, CatalogueError, Cause, load_catalogue
from knowledge.catalogue.cause import fill
from knowledge.catalogue.files import toml_files
from knowledge.catalogue.loading import read_cause

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

_FOLDERS = ("causes", "harmless", "threads")


@app.callback(invoke_without_command=True)
def list_causes(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="A JSON line for each cause.")] = False,
    data_dir: SiteData = None,
    config: SiteConfig = None,
) -> None:
    """List the causes that the bot knows."""
    if context.invoked_subcommand:
        if data_dir or config:
            fail(f"put --data-dir and --config after `{context.invoked_subcommand}`")
        return
    for cause in catalogue_of(config, data_dir).causes.values():
        summary = {
            "id": cause.id,
            "title": fill(cause.title, {}),
            "explanation": fill(cause.explanation, {}),
            "kind": cause.kind,
            "actor": cause.actor,
            "knobs": [knob.name for knob in cause.knobs],
        }
        print(json.dumps(summary) if as_json else printable(f"{cause.id:<48} {summary['title']}"))


app.command()(new)


@app.command()
def check(
    paths: Annotated[
        list[Path] | None, typer.Argument(exists=True, help="Files or folders of causes, threads or harmless lines.")
    ] = None,
    data_dir: SiteData = None,
    config: SiteConfig = None,
    quiet_on: Annotated[
        Path | None, typer.Option(exists=True, help="A folder of healthy logs, which no signature may answer.")
    ] = None,
) -> None:
    """Check fields, knobs, links and templates, and run the examples. Without paths, checks the site's folder."""
    files = [file for path in paths or () for file in (toml_files(path) if path.is_dir() else [path])]
    problems: list[str] = []
    others: list[Path] = []
    made: tuple[Cause, ...] = ()
    if data_dir or config or not paths:
        others, made, problems = _of_site(config, data_dir)
        files = files if paths else others
    checker = Checker(_with_causes(made, [*others, *files]))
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


def _of_site(config: Path | None, data_dir: Path | None) -> tuple[list[Path], tuple[Cause, ...], list[str]]:
    """Its files, the causes that staff made, and the problems of its layout and templates."""
    from bot.cli.options import opened_store
    from bot.learning.site import check_templates
    from bot.store import site_causes

    with opened_store(config, data_dir) as (settings, database), database.read() as connection:
        made = site_causes.all_causes(connection)
    files = [file for name in _FOLDERS for file in toml_files(settings.site / name)]
    strays = [file for file in toml_files(settings.site) if file not in files and file.name != "condorbot.toml"]
    problems = [f"{file}: is not read, since it is not under {', '.join(_FOLDERS)}" for file in strays]
    try:
        check_templates(settings.site / "templates")
    except CatalogueError as error:
        problems.append(str(error))
    return files, made, problems


def _with_causes(made: tuple[Cause, ...], files: list[Path]) -> Catalogue:
    """A cause's examples are run against all the others, wherever its file stands."""
    catalogue = load_catalogue()
    causes = {**catalogue.causes, **{cause.id: cause for cause in made}}
    for file in files:
        with suppress(CatalogueError):  # it is no cause, or its own check will say what is wrong
            cause = read_cause(file.resolve())
            causes[cause.id] = cause
    return replace(catalogue, causes=causes)
