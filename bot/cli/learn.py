"""`condorbot learn`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import Config, DataDir, opened_store
from bot.cli.progress import progress_bar
from bot.cli.terminal import complain, fail
from bot.cli.train import label_threads, labelling_engine, train_and_report
from bot.learning.importing import Tally, import_messages
from bot.learning.messages import Origin, read_messages
from bot.learning.site import load_site
from bot.store import learned
from knowledge.archives import read_archives

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Archives = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...", exists=True, help="mbox files, Maildirs, folders of mails or MHonArc pages, Slack exports."
    ),
]

_REASONS_SHOWN = 20


@app.command()
def learn(
    paths: Archives,
    data_dir: DataDir = None,
    config: Config = None,
    public: Annotated[
        bool | None,
        typer.Option("--public/--private", help="Whether replies may link to these threads. New ones are private."),
    ] = None,
    links: Annotated[
        str,
        typer.Option(
            metavar="PATTERN",
            help="A message's web address, where it has no Archived-At: with {id}, {hash}, {page}, {channel} or {ts}.",
        ),
    ] = "",
    train: Annotated[bool, typer.Option(help="Train a model afterwards.")] = True,
) -> None:
    """Import past threads and learn from them. It can be stopped and run again."""
    try:
        origin = Origin(public=bool(public), links=links)
    except ValueError as error:
        fail(f"--links: {error}")
    with opened_store(config, data_dir) as (settings, database):
        site = load_site(settings.site, database)
        engine = labelling_engine(site)
        with progress_bar("Reading messages") as progress:
            found = read_messages(read_archives(paths, progress), engine.reader, origin)
            tally = import_messages(database, found, set_visibility=public is not None)
        report_damage(tally)
        print(
            f"Messages: {tally.new:,} new, {tally.known:,} known already, {tally.automatic:,} automatic, "
            f"{tally.damaged.total():,} skipped as damaged."
        )
        if not (tally.new or tally.known or tally.automatic):
            fail("found no messages")
        if public and tally.private:
            print(f"{tally.private:,} stay private: direct mail, closed channels, or marked X-No-Archive.")
        label_threads(database, site, engine)
        with database.read() as connection:
            totals = learned.totals(connection)
        print(
            "Threads in all: {threads:,}, of which {labelled:,} are labelled and {linkable:,} may be linked.".format(
                **totals
            )
        )
        if train:
            train_and_report(settings, database, site)


def report_damage(tally: Tally) -> None:
    for reason, count in tally.damaged.most_common(_REASONS_SHOWN):
        complain(f"skipped {tally.first_damaged[reason]}{f' and {count - 1:,} more' * (count > 1)}: {reason}")
