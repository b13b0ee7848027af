"""`condorbot forget`."""

from email.utils import parseaddr
from typing import Annotated

import typer

from bot.cli.options import Config, DataDir, opened_store
from bot.cli.terminal import fail
from bot.cli.train import label_threads, labelling_engine, train_and_report
from bot.learning import forgetting
from bot.learning.site import load_site
from bot.mail.headers import is_address

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def forget(
    addresses: Annotated[list[str], typer.Argument(metavar="ADDRESS...", help="Mail addresses and Slack member IDs.")],
    data_dir: DataDir = None,
    config: Config = None,
    train: Annotated[bool, typer.Option(help="Train a model without them afterwards.")] = True,
) -> None:
    """Remove a person's messages from the tickets, the search index, the learned threads and the model, for good."""
    identities = [parseaddr(each)[1] for each in addresses]
    for typed, identity in zip(addresses, identities, strict=True):
        if not (is_address(identity) or (identity == typed and identity.isalnum() and identity.isupper())):
            fail(f"{typed} is neither a mail address nor a Slack member ID such as U012AB3CD")
    with opened_store(config, data_dir) as (settings, database):
        gone = forgetting.forget(settings, database, identities)
        print(
            f"Removed {gone.archived_messages:,} imported messages, {gone.ticket_messages:,} messages in tickets "
            f"and {gone.tickets:,} whole tickets. Later imports leave this person out."
        )
        if not gone.is_off_disk:
            print("Another process is reading the database, so its log still has old pages. Run this again later.")
        site = load_site(settings.site, database)
        label_threads(database, site, labelling_engine(site))
        if train:
            train_and_report(settings, database, site)
