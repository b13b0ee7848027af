"""The command line. A command's module is imported only when it runs, so that `diagnose` starts quickly."""

import sys
from importlib import import_module

import typer

from bot.cli.terminal import fail
from knowledge.catalogue import CatalogueError

COMMANDS = {
    "diagnose": "Diagnose posts, mails and logs.",
    "explain": "Explain a knob, submit command, cause or code.",
    "causes": "List, check and create causes.",
    "evaluate": "Score the bot on a folder of cases.",
    "demo": "Try the service with example posts.",
    "learn": "Learn from a site's archives.",
    "train": "Train the site's model, or roll it back.",
    "replay": "Show what the bot would have said to past questions.",
    "forget": "Remove a person's messages.",
    "serve": "Run the service.",
    "worker": "Run a worker without the listeners.",
    "check": "Test the database, relay, mailbox, Slack tokens and model.",
    "backup": "Save all that the site stores in one file.",
    "restore": "Load a backup.",
    "staff": "Add, list and remove the queue's accounts.",
    "queue": "Work on the triage queue.",
}


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    if command == "--version":
        from importlib.metadata import version

        print(f"condorbot {version('condorbot')}")
        return
    if command not in COMMANDS:
        _overview()(prog_name="condorbot")
        return
    try:
        import_module(f"bot.cli.{command}").app(args=sys.argv[2:], prog_name=f"condorbot {command}")
    except CatalogueError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _overview() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, help="A support bot for HTCondor.")
    for name, summary in COMMANDS.items():
        app.command(name, help=summary)(lambda: None)
    return app
