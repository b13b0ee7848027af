import sys
from datetime import datetime
from typing import Annotated

import typer

from bot.accounts import AccountError, account_name, set_password
from bot.cli.options import Config, DataDir, opened_store
from bot.cli.terminal import fail
from bot.store import staff

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, help="Manage the queue's accounts."
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name to sign in with.")]


@app.command()
def add(name: Name, data_dir: DataDir = None, config: Config = None) -> None:
    """Add an account, or give it a new password. Asks for the password, or reads it from standard input."""
    name = account_name(name)
    with opened_store(config, data_dir) as (_, database):
        with database.read() as connection:
            known = staff.get(connection, name)
        try:
            set_password(database, name, _read_password())
        except AccountError as error:
            fail(str(error))
    print(f"Changed the password of {name}, and ended its sessions." if known else f"Added {name}.")


@app.command("list")
def list_accounts(data_dir: DataDir = None, config: Config = None) -> None:
    """List the accounts."""
    with opened_store(config, data_dir) as (_, database), database.read() as connection:
        accounts = staff.accounts(connection)
    for account in accounts:
        remark = "" if account.password_hash else "\tno password"
        print(f"{account.name}\tadded {datetime.fromtimestamp(account.created_at):%Y-%m-%d}{remark}")
    if not accounts:
        print("No accounts yet. Add one with `condorbot staff add NAME`.", file=sys.stderr)


@app.command()
def remove(name: Name, data_dir: DataDir = None, config: Config = None) -> None:
    """Remove an account, and sign it out everywhere."""
    name = account_name(name)
    with opened_store(config, data_dir) as (_, database), database.write() as connection:
        if not staff.remove(connection, name):
            fail(f"There is no account {name}.")
    print(f"Removed {name}.")


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        fail("The password on standard input is not UTF-8 text.")
