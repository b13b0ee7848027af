"""`condorbot causes new`. It imports the store only when it runs, since `causes` alone needs none."""

import getpass
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import rtoml
import typer

from bot.cli.site import opened_site
from bot.cli.terminal import fail
from bot.plain_text import printable
from knowledge.catalogue import Cause


def new(
    name: Annotated[str, typer.Argument(metavar="[ID]", help="Such as site/scratch-full; else from the title.")] = "",
    title: Annotated[str, typer.Option(help="The cause as one statement.")] = "",
    answer: Annotated[str, typer.Option(help="What happened and what to do, in at most 100 words.")] = "",
    line: Annotated[str, typer.Option(help="The telling line. Its names, paths and numbers may vary.")] = "",
    step: Annotated[
        list[str] | None, typer.Option(help="Something to try. May be repeated, like the next two.")
    ] = None,
    knob: Annotated[list[str] | None, typer.Option(help="A knob or submit command.")] = None,
    link: Annotated[list[str] | None, typer.Option(help="An address, with an optional title before it.")] = None,
    ticket: Annotated[int | None, typer.Option(metavar="N", help="The ticket that shows the problem.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the cause and its tickets, and save nothing.")
    ] = False,
    data_dir: Annotated[Path | None, typer.Option(metavar="DIR", help="Where the site's data is kept.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The settings file.")] = None,
) -> None:
    """Create a cause, as a file in the site's folder or, from a ticket, in the database. Asks for what is missing."""
    from bot.actions import ActionError, get_ticket
    from bot.learning import teaching

    asks = sys.stdin.isatty() and not (title and answer)
    with opened_site(config, data_dir) as (settings, database, engines):
        try:
            with database.read() as connection:
                source = None if ticket is None else get_ticket(connection, ticket)
            if asks:
                line = line or _ask_for_line(teaching.lines_to_pick(database, engines.current, source))
                title, answer = title or typer.prompt("Title"), answer or typer.prompt("Answer")
            phrase = teaching.telling_phrase(line, source)
            if line and not phrase:
                fail("the line has no words besides names, paths and numbers")
            lesson = teaching.Lesson(
                title=title, answer=answer, phrase=phrase, steps=step or (), knobs=knob or (), links=link or ()
            )
            cause_id = f"{teaching.AREA}/{name}" if name and "/" not in name else name
            cause = teaching.new_cause(engines.current, lesson, source, cause_id)
            matching = teaching.matching_tickets(database, engines.current, cause, source)
            print(printable(_as_file(cause)))
            print(f"Past tickets that it would answer: {len(matching)}")
            for each in matching:
                print(printable(f"{each.id:>7}  {each.subject}"))
            if dry_run or (asks and not typer.confirm("Save it?")):
                return
            if source:
                teaching.teach(settings, database, engines, cause, source, staff=getpass.getuser())
                print(f"Saved {cause.id}, and redrafted ticket {source.id} with it.")
            else:
                print(f"Wrote {_write(settings.site, cause)}")
        except ActionError as error:
            fail(str(error))


def _ask_for_line(lines: list[str]) -> str:
    for number, line in enumerate(lines, 1):
        print(printable(f"{number:>3}  {line}"))
    typed: str = typer.prompt(f"The telling line{' or its number' * bool(lines)}, if there is one", default="")
    return lines[int(typed) - 1] if typed.isdecimal() and 0 < int(typed) <= len(lines) else typed


def _as_file(cause: Cause) -> str:
    def filled(value: object) -> object:
        if isinstance(value, dict):
            return {name: filled(each) for name, each in value.items() if each and name != "id"}
        return list(map(filled, value)) if isinstance(value, tuple) else value

    return rtoml.dumps(filled(msgspec.to_builtins(cause)), pretty=True)


def _write(site: Path, cause: Cause) -> Path:
    path = site / "causes" / f"{cause.id}.toml"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_as_file(cause), encoding="utf-8")
    except OSError as error:
        fail(f"{path}: {error.strerror}")
    return path
