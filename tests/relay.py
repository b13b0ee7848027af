"""A mail relay on loopback that keeps what it is given."""

import smtplib
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.programs import free_port, wait_for


class Relay:
    def __init__(self):
        self.port = free_port()
        self.envelopes = []
        self.refusals = []
        """Statuses with which to refuse the next mails, one each."""
        self.forwards = {}
        """Recipient to the LMTP port that its mail is passed on to."""

    @property
    def settings(self):
        return {"host": "127.0.0.1", "port": self.port, "security": "none"}

    def mails(self, to=None):
        envelopes = [each for each in self.envelopes if to is None or to in each.rcpt_tos]
        return [message_from_bytes(each.content, policy=policy.default) for each in envelopes]

    def wait_for_mails(self, count=1, to=None):
        wait_for(lambda: len(self.mails(to)) >= count, f"{count} mails at the relay")
        return self.mails(to)

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            return self.refusals.pop(0)
        for recipient in self.forwards.keys() & envelope.rcpt_tos:
            with smtplib.LMTP("127.0.0.1", self.forwards[recipient], "localhost") as onward:
                onward.sendmail(envelope.mail_from, [recipient], envelope.content)
        self.envelopes.append(envelope)
        return "250 OK"


@contextmanager
def running_relay(relay=None, **options):
    """`options` are aiosmtpd's, for TLS and authentication."""
    relay = relay or Relay()
    controller = Controller(relay, "127.0.0.1", relay.port, server_hostname="localhost", ready_timeout=60, **options)
    controller.start()
    try:
        yield relay
    finally:
        controller.stop()
