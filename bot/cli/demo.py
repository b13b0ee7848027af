"""`condorbot demo`: the whole service on loopback, with example posts. No mail leaves the machine."""

import logging
import os
import signal
import smtplib
import socket
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import make_msgid, parseaddr
from pathlib import Path
from typing import Annotated, Any

import typer
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import Envelope

from bot.cli.options import reporting_errors
from bot.cli.terminal import fail
from bot.plain_text import printable
from bot.service import Service
from bot.settings import PREFIX, Settings, load_settings
from bot.store import tickets
from bot.store.records import Ticket

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

ADDRESS = "condor-help@example.org"
LIST = "condor-users@lists.example.org"
_PATIENCE_SECONDS = 120


@app.command()
def demo(
    stay: Annotated[bool, typer.Option("--stay", help="Keep serving until Ctrl-C even without a terminal.")] = False,
) -> None:
    """Start the service with a throwaway data folder, mail it example posts, and print the way into the queue."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The report gives the sign-in link, which the service would log too.
    logging.getLogger("bot.service").setLevel(logging.ERROR)
    print("Starting the service. The first start builds the model, which takes a while.", flush=True)
    with (
        suppress(KeyboardInterrupt),
        reporting_errors(),
        tempfile.TemporaryDirectory(prefix="condorbot-demo-") as folder,
        _printing_relay() as relay_port,
        Service(demo_settings(Path(folder), relay_port)) as service,
    ):
        _report(mail_examples(service))
        typer.secho(f"The triage queue (this link signs in once):\n\n    {service.sign_in_link}\n", bold=True)
        if not (stay or sys.stdout.isatty()):
            print("This is not a terminal, so the demo stops here and the link with it.")
            print("To browse the queue, run it in a terminal, or run `condorbot demo --stay`.")
            return
        port = service.ports["smtp"]
        print(f"Mail your own post to {ADDRESS} through 127.0.0.1:{port}. Ctrl-C stops the demo.", flush=True)
        while True:
            time.sleep(1)


def demo_settings(data_dir: Path, relay_port: int) -> Settings:
    # The operator's own variables would put the examples into a real database, or reach a real workspace.
    for name in list(os.environ):
        if name.upper().startswith((PREFIX, "SLACK_")) and name != f"{PREFIX}CACHE_DIR":
            del os.environ[name]
    return load_settings(
        data_dir=data_dir,
        smtp={"port": 0},
        http={"port": 0},
        relay={"host": "127.0.0.1", "port": relay_port, "security": "none"},
        mail={"addresses": [{"address": ADDRESS}], "lists": [{"address": LIST, "public": True}]},
    )


def mail_examples(service: Service) -> list[Ticket]:
    """Their tickets, once all are triaged."""
    posts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["posts"]
    with smtplib.SMTP("127.0.0.1", service.ports["smtp"], "localhost") as session:
        for post in posts:
            session.send_message(_as_mail(post), parseaddr(post["author"])[1], [ADDRESS])
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        with service.database.read() as connection:
            found = tickets.find(connection, tickets.Filter())
        if len(found) >= len(posts):
            return sorted(found, key=lambda ticket: ticket.id)
        if time.monotonic() > deadline:
            fail("the example posts were not triaged in time")
        time.sleep(0.1)


def _as_mail(post: dict[str, Any]) -> EmailMessage:
    mail = EmailMessage()
    mail["From"], mail["Subject"] = post["author"], post["subject"]
    mail["Message-ID"] = make_msgid(domain="example.org")
    mail["To"] = LIST if post.get("list") else ADDRESS
    if post.get("list"):
        mail["List-Id"], mail["List-Post"] = f"<{LIST.replace('@', '.')}>", f"<mailto:{LIST}>"
    mail.set_content(post["body"])
    for name, text in post.get("files", {}).items():
        mail.add_attachment(text, filename=name)
    return mail


def _report(triaged: list[Ticket]) -> None:
    typer.secho(f"\nMailed {len(triaged)} model-written example posts over SMTP:\n", bold=True)
    for ticket in triaged:
        print(f"  {ticket.id:>2}  {ticket.subject:<48} {ticket.verdict or '':<7}{ticket.cause}".rstrip())
    typer.secho(f'\nThe reply to "{triaged[-1].subject}", which waits for approval:\n', bold=True)
    print(triaged[-1].draft)


class _Printer:
    async def handle_DATA(self, server: object, session: object, envelope: Envelope) -> str:
        subject = message_from_bytes(envelope.original_content or b"", policy=policy.default)["Subject"]
        print(printable(f"The demo's relay took a mail to {', '.join(envelope.rcpt_tos)}: {subject}"), flush=True)
        return "250 OK"


@contextmanager
def _printing_relay() -> Iterator[int]:
    # aiosmtpd's controller cannot be given port 0.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    relay = Controller(_Printer(), "127.0.0.1", port, server_hostname="localhost", ready_timeout=_PATIENCE_SECONDS)
    relay.start()
    try:
        yield port
    finally:
        relay.stop()
