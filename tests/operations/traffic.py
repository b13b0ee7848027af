"""Numbered posts that the bot answers by itself, from senders that try again as mail servers do."""

from collections import defaultdict

from tests.mails import HELP, mail, send
from tests.programs import wait_for

ANSWERING = {
    "mail": {"addresses": [{"address": HELP, "mode": "auto", "threshold": 0}]},
    "policy": {"per_sender_per_day": 10_000, "per_hour": 10_000},
}


def numbered(count):
    return [bytes(mail(Subject=f"Post {number}")) for number in range(count)]


def send_until_accepted(port, raw):
    def accepted():
        try:
            send(port, raw)
        except OSError as error:
            assert getattr(error, "smtp_code", 0) < 500, "a mail server would bounce it"
            return False
        return True

    wait_for(accepted, "the mail to be accepted")


def replies_by_post(relay):
    """The Message-ID of each reply, by its post's number."""
    found = defaultdict(list)
    for reply in relay.mails():
        found[int(reply["Subject"].split()[-1])].append(str(reply["Message-ID"]))
    return found


def assert_one_answered_ticket_each(queue, count):
    tickets = queue.tickets()
    assert sorted(int(ticket.subject.split()[-1]) for ticket in tickets) == list(range(count))
    assert {(ticket.state, ticket.trouble) for ticket in tickets} == {("answered", "")}
    assert {tuple(queue.history(ticket.id)) for ticket in tickets} == {("rule", "sent")}
    assert {tuple(message.role for message in queue.thread(ticket.id)) for ticket in tickets} == {("asker", "bot")}
