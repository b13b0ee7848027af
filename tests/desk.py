"""The service's parts without its threads, for tests that step through the work."""

import os
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from bot.mail.channel import MailChannel, accept_mail
from bot.store import history, inbox, messages, outbox, tickets
from bot.worker import Worker
from tests.mails import ALICE, HELP
from tests.programs import ROOT, running, wait_for

CONDORBOT = [sys.executable, "-m", "bot"]


class Queue:
    """Looks into a store."""

    def __init__(self, database):
        self.database = database

    def read(self, function, *arguments, **options):
        with self.database.read() as connection:
            return function(connection, *arguments, **options)

    def tickets(self, **wanted):
        return sorted(self.read(tickets.find, tickets.Filter(**wanted), limit=None), key=lambda ticket: ticket.id)

    def ticket(self, ticket_id=1):
        return self.read(tickets.get, ticket_id)

    def thread(self, ticket_id=1):
        return self.read(messages.thread, ticket_id)

    def history(self, ticket_id=1):
        return [event.kind for event in self.read(history.of_ticket, ticket_id)]

    def outbox(self, ticket_id=1):
        return self.read(outbox.of_ticket, ticket_id)

    def wait_for_tickets(self, count=1):
        wait_for(lambda: self.read(tickets.count, tickets.Filter()) >= count, f"{count} tickets")
        return self.tickets()

    def wait_until_idle(self):
        """Until all that was accepted is triaged and delivered. The checks follow the way of a post."""

        def idle():
            if self.read(inbox.backlog):
                return False
            with self.database.read() as connection:
                due = connection.exec_driver_sql("SELECT count(*) FROM tickets WHERE due_at IS NOT NULL").scalar()
            return not due and not self.read(outbox.backlog)

        wait_for(idle, "the service to finish its work")


class Desk(Queue):
    def __init__(self, settings, database, engines, channel=None):
        super().__init__(database)
        self.settings = settings
        self.engines = engines
        self.worker = Worker(settings, database, engines, channel or MailChannel(settings))

    def accept(self, message, *, sender=ALICE, **options):
        accept_mail(self.database, bytes(message), {"sender": sender, "recipients": [HELP]}, **options)

    def receive(self, *mails, **options):
        """Accept and triage these mails, and return the newest ticket."""
        for message in mails:
            self.accept(message, **options)
        while self.worker.take_in():
            pass
        return self.tickets()[-1]

    def deliver(self):
        while self.worker.deliver():
            pass


def http_get(port, path):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()


def condorbot(*arguments, **options):
    return subprocess.run([*CONDORBOT, *map(str, arguments)], cwd=ROOT, capture_output=True, text=True, **options)


@contextmanager
def service_process(log, *arguments, under=(), **variables):
    """A real `condorbot serve` or `worker`, once it is ready. `process.ports` has its ports by protocol.

    `under` is a command that confines it and then becomes it.
    """
    command = [*under, *CONDORBOT, *map(str, arguments)]
    variables = {"CONDORBOT_HTTP_PORT": "0"} | variables
    with log.open("w") as stream, running(command, cwd=ROOT, stderr=stream, env=os.environ | variables) as process:
        wait_for(lambda: re.search(r"\bready\b", log.read_text()) or process.poll() is not None, "the service to start")
        assert process.poll() is None, log.read_text()
        listening = re.findall(r"listening for (\w+) on \S+:(\d+)", log.read_text())
        process.ports = {protocol.lower(): int(port) for protocol, port in listening}
        yield process
