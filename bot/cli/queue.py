"""The triage queue in a terminal."""

import getpass
import json
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, cast, get_args

import msgspec
import typer

from bot import actions
from bot.cli.options import Config, DataDir, opened_store
from bot.cli.terminal import complain, fail
from bot.plain_text import printable
from bot.policy import REASONS
from bot.settings import Settings
from bot.store import history, messages, outbox, tickets
from bot.store.database import Database
from bot.store.records import Message, State, Ticket
from knowledge.posts.decoding import text_encoding
from knowledge.posts.post import UnreadableError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, help="Work on the triage queue."
)

TicketId = Annotated[int, typer.Argument(metavar="ID", help="The ticket's number.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, a line for each ticket.")]
Staff = Annotated[str | None, typer.Option(metavar="NAME", help="Your name in the history. By default your login.")]

_STATES = get_args(State)
_SHOWN_LINES = 60


@app.command("list")
def list_tickets(
    data_dir: DataDir = None,
    config: Config = None,
    state: Annotated[list[str] | None, typer.Option(help=f"Any of {', '.join(_STATES)}.")] = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="Only tickets with all these words.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="At most so many tickets.")] = None,
    as_json: AsJson = False,
) -> None:
    """List tickets, those that need a person first."""
    if unknown := set(state or ()).difference(_STATES):
        fail(f"there is no state {min(unknown)}; the states are {', '.join(_STATES)}")
    with _queue(config, data_dir) as (_, database), database.read() as connection:
        wanted = tickets.Filter(states=cast(list[State], state or []), words=search)
        found = tickets.find(connection, wanted, limit=limit)
    for ticket in found:
        if as_json:
            print(json.dumps(_summary(ticket)))
        else:
            about = ticket.cause or ticket.verdict or ""
            _say(f"{ticket.id:>6}  {ticket.state:<9}  {_when(ticket.created_at)}  {about:<36}  {ticket.subject}")
    if not found and not as_json:
        print("No tickets.")


@app.command()
def show(ticket_id: TicketId, data_dir: DataDir = None, config: Config = None, as_json: AsJson = False) -> None:
    """Show a ticket's thread, history and draft."""
    with _queue(config, data_dir) as (_, database), database.read() as connection:
        ticket = actions.get_ticket(connection, ticket_id)
        thread = messages.thread(connection, ticket_id)
        events = history.of_ticket(connection, ticket_id)
        undelivered = [entry for entry in outbox.of_ticket(connection, ticket_id) if entry.state == "pending"]
    if as_json:
        whole = {"diagnosis": ticket.diagnosis, "messages": [_message(each) for each in thread], "history": events}
        print(json.dumps(_summary(ticket) | msgspec.to_builtins(whole)))
        return
    facts = {
        "Ticket": f"{ticket.id} (version {ticket.version})",
        "Subject": ticket.subject,
        "From": f"{ticket.asker}, by {ticket.channel} to {ticket.venue}",
        "State": f"merged into {ticket.merged_into}" if ticket.merged_into else ticket.state,
        "Assignee": ticket.assignee,
        "Rule": ticket.rule and f"{ticket.rule}. {REASONS.get(ticket.rule, '')}",
        "Cause": ticket.cause and f"{ticket.cause} ({ticket.confidence:.0%})",
        "Trouble": ticket.trouble,
        "Outbox": "; ".join(entry.error or "a reply waits to be delivered" for entry in undelivered),
    }
    _say("\n".join(f"{name + ':':<10}{value}" for name, value in facts.items() if value))
    for message in thread:
        for part in message.post.parts:
            heading = f"{message.author or 'condorbot'} ({message.role}), {_when(message.created_at)} {part.name}"
            _section(heading, _shortened(part.text))
    lines = (f"{_when(each.created_at)}  {each.actor or 'condorbot'}: {each.kind} {each.detail}" for each in events)
    _section("History", "\n".join(lines))
    if ticket.draft:
        _section("Draft", ticket.draft)


@app.command()
def send(
    ticket_id: TicketId,
    data_dir: DataDir = None,
    config: Config = None,
    file: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="Send this text in place of the draft; - is standard input.")
    ] = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="Send only if the ticket is still at the version that you saw.")
    ] = None,
    staff: Staff = None,
) -> None:
    """Approve a ticket's draft. The running service delivers it."""
    text = _text_of(file) if file else None
    with _queue(config, data_dir) as (settings, database):
        with database.read() as connection:
            ticket = actions.get_ticket(connection, ticket_id)
        seen = ticket.version if version is None else version
        actions.send_draft(database, ticket_id, staff=staff or getpass.getuser(), version=seen, text=text)
    print(f"The reply to ticket {ticket_id} is in the outbox.")
    if ticket.channel == "mail" and not settings.relay.host:
        complain("relay.host is not set, and the reply will wait until it is")


@app.command()
def resolve(
    ticket_ids: Annotated[list[int], typer.Argument(metavar="ID...", help="The tickets' numbers.")],
    data_dir: DataDir = None,
    config: Config = None,
    staff: Staff = None,
) -> None:
    """Close tickets."""
    with _queue(config, data_dir) as (_, database):
        for ticket_id in ticket_ids:
            actions.resolve(database, ticket_id, staff=staff or getpass.getuser())
            print(f"Ticket {ticket_id} is resolved.")


@contextmanager
def _queue(config: Path | None, data_dir: Path | None) -> Iterator[tuple[Settings, Database]]:
    try:
        with opened_store(config, data_dir) as store:
            yield store
    except actions.ActionError as error:
        fail(str(error))


def _text_of(file: typer.FileBinaryRead) -> str:
    content = file.read(4 * actions.MAX_TEXT_CHARACTERS + 1)
    try:
        return content.decode(text_encoding(content), errors="replace").removeprefix("\ufeff")
    except UnreadableError as error:
        fail(f"{file.name}: {error}")


def _summary(ticket: Ticket) -> dict[str, Any]:
    names = "id subject state verdict cause confidence rule channel venue asker assignee trouble version draft"
    return {name: getattr(ticket, name) for name in names.split()} | {"created_at": ticket.created_at}


def _message(message: Message) -> dict[str, Any]:
    return {"role": message.role, "author": message.author, "created_at": message.created_at, "post": message.post}


def _shortened(text: str) -> str:
    lines = text.strip().splitlines()
    if len(lines) > _SHOWN_LINES:
        lines[_SHOWN_LINES:] = [f"[{len(lines) - _SHOWN_LINES} more lines, which --json shows]"]
    return "\n".join(lines)


def _when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"


def _section(heading: str, text: str) -> None:
    _say(f"\n{heading.strip()}\n{textwrap.indent(text.rstrip(), '    ')}")


def _say(text: str) -> None:
    print(printable(text))
