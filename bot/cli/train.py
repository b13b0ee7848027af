"""`condorbot train`."""

from datetime import datetime
from typing import Annotated

import typer

from bot.cli.options import Config, DataDir, opened_store
from bot.cli.progress import model_progress_bar, progress_bar
from bot.cli.terminal import fail
from bot.engines import bundled_model
from bot.learning.following import running_fingerprint
from bot.learning.retraining import retrain
from bot.learning.site import Site, load_site
from bot.learning.threads import learn_from_archive, learn_from_tickets, withdraw_links
from bot.settings import Settings
from bot.store import models
from bot.store.database import Database
from classifiers.engine import Engine

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

_OUTCOMES = {
    "active": "The new model is in use. `condorbot train --rollback` goes back to the old one.",
    "rejected": "The new model is worse, so the old one stays in use.",
    "discarded": "The new model is not used, since a later training, a rollback or `forget` has overtaken it.",
    "unchanged": "Nothing has changed since the last training.",
    "nothing": "The site has no labelled threads and no causes of its own, so the bundled model is in use.",
}


@app.command()
def train(
    data_dir: DataDir = None,
    config: Config = None,
    rollback: Annotated[bool, typer.Option("--rollback", help="Go back to the model before the one in use.")] = False,
    history: Annotated[bool, typer.Option("--history", help="List the trainings and what came of them.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Train even if nothing has changed.")] = False,
) -> None:
    """Train a model on the site's threads, and use it if it is no worse. Running services take it up by themselves."""
    with opened_store(config, data_dir) as (settings, database):
        if rollback:
            _roll_back(database)
        elif history:
            _print_history(database)
        else:
            site = load_site(settings.site, database)
            label_threads(database, site, labelling_engine(site))
            train_and_report(settings, database, site, again=again)


def labelling_engine(site: Site) -> Engine:
    return Engine(site.catalogue, bundled_model(model_progress_bar))


def label_threads(database: Database, site: Site, engine: Engine) -> None:
    with progress_bar("Labelling threads") as progress:
        learn_from_tickets(database, engine, site.edition)
        learn_from_archive(database, engine, site.edition, progress)
    with database.write() as connection:
        withdraw_links(connection, site.templates)


def train_and_report(settings: Settings, database: Database, site: Site, *, again: bool = False) -> None:
    with progress_bar("Training") as progress:
        outcome = retrain(settings, database, site, progress, again=again)
    print(f"{outcome.report}\n{_OUTCOMES[outcome.state]}".strip())


def _roll_back(database: Database) -> None:
    with database.write() as connection:
        if not models.active(connection):
            fail("the bundled model is in use, and there is none before it")
        previous = models.roll_back(connection, running_fingerprint())
    print(f"The model of {_when(previous)} is in use again." if previous else "The bundled model is in use again.")


def _print_history(database: Database) -> None:
    with database.read() as connection:
        trainings = models.history(connection)
    for training in trainings:
        stale = training.state == "active" and training.fingerprint != running_fingerprint()
        state = "unused since the upgrade" if stale else training.state
        print(f"{_when(training)}  {state}", *training.report.splitlines(), sep="\n    ")
    if not trainings:
        print("No model has been trained here yet.")


def _when(training: models.Training) -> str:
    return f"{datetime.fromtimestamp(training.started_at):%Y-%m-%d %H:%M}"
