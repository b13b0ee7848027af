import time

import pytest
from aiosmtpd.smtp import AuthResult

from bot import actions
from bot.store.records import Priority
from tests.mails import ALICE, HELD_LOG, HELP, VAGUE, mail
from tests.relay import Relay, running_relay

REPORT = """\
From: Mail Delivery System <MAILER-DAEMON@example.org>
Subject: Undelivered Mail
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b
Content-Type: message/delivery-status

Final-Recipient: rfc822; alice@example.org
Action: {action}
Diagnostic-Code: smtp; 550 5.1.1 User
    unknown

--b
Content-Type: text/rfc822-headers

Message-ID: {message_id}

--b--
"""


@pytest.fixture
def approved(make_desk):
    """A desk with an approved reply in its outbox."""

    def make(relay, question=None, **worker):
        desk = make_desk(relay=relay, worker={"retry_seconds": 100, **worker})
        ticket = desk.receive(question or mail())
        actions.send_draft(desk.database, ticket.id, staff="sam", version=ticket.version)
        return desk

    return make


@pytest.fixture
def pass_time(monkeypatch):
    def advance(seconds):
        later = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: later)

    return advance


def test_a_reply_is_delivered_once_and_an_answer_to_it_joins_the_ticket(approved, relay):
    desk = approved(relay.settings, mail(VAGUE))
    desk.deliver()
    desk.deliver()
    (envelope,), (reply,) = relay.envelopes, relay.mails()
    assert (envelope.mail_from, envelope.rcpt_tos, desk.outbox()[0].state) == (HELP, [ALICE], "sent")
    ticket = desk.receive(mail(HELD_LOG, In_Reply_To=reply["Message-ID"]))
    assert (ticket.id, ticket.verdict, bool(ticket.draft)) == (1, "answer", True)


def test_temporary_refusals_back_off(approved, relay, pass_time):
    relay.refusals = ["451 Busy", "451 Busy"]
    desk = approved(relay.settings)
    seen = []
    for seconds in (0, 99, 2, 199, 2):
        pass_time(seconds)
        desk.deliver()
        seen += [(entry.state, entry.failures) for entry in desk.outbox()]
    assert seen == [("pending", 1), ("pending", 1), ("pending", 2), ("pending", 2), ("sent", 2)]


def test_a_relay_that_is_down_is_waited_for(approved, pass_time):
    relay = Relay()
    desk = approved(relay.settings)
    desk.deliver()
    with running_relay(relay):
        pass_time(101)
        desk.deliver()
    assert len(relay.mails()) == 1


def test_a_permanent_refusal_shows_on_the_ticket_and_can_be_retried(approved, relay):
    relay.refusals = ["550 No such user"]
    desk = approved(relay.settings)
    desk.deliver()
    assert (desk.ticket().state, desk.ticket().priority) == ("open", Priority.TROUBLE)
    assert "550 No such user" in desk.ticket().trouble
    actions.retry_delivery(desk.database, 1, staff="sam")
    desk.deliver()
    assert (len(relay.mails()), desk.ticket().trouble) == (1, "")


def test_without_a_relay_a_reply_waits_and_is_given_up_in_the_end(approved, pass_time):
    desk = approved({}, give_up_hours=1)
    desk.deliver()
    assert desk.outbox()[0].state == "pending"
    pass_time(3601)
    desk.deliver()
    assert "relay.host" in desk.ticket().trouble


def test_a_later_bounce_shows_on_the_ticket_but_a_delay_does_not(approved, relay):
    desk = approved(relay.settings)
    desk.deliver()
    troubles = []
    for action in ("delayed", "failed"):
        desk.receive(REPORT.format(action=action, message_id=relay.mails()[0]["Message-ID"]).encode(), sender="")
        troubles.append(desk.ticket().trouble)
    assert troubles == ["", "The reply was not delivered: 550 5.1.1 User unknown"]


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({}, ""),
        ({"ca_file": None}, "certificate verify failed"),
        ({"host": "localhost"}, "mismatch"),
        ({"password": "wrong"}, "535"),
        ({"username": None, "password": None}, "530"),
    ],
)
def test_starttls_checks_the_certificate_before_signing_in(approved, tls, change, error):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login == (b"bot", b"hunter2"), handled=False)

    with running_relay(tls_context=tls.server, require_starttls=True, auth_required=True, authenticator=check) as relay:
        secure = {"security": "starttls", "ca_file": tls.ca_file, "username": "bot", "password": "hunter2"}
        desk = approved(relay.settings | secure | change)
        desk.deliver()
    (entry,) = desk.outbox()
    assert (entry.state, len(relay.mails())) == (("pending", 0) if error else ("sent", 1))
    assert error in entry.error


def test_implicit_tls(approved, tls):
    with running_relay(ssl_context=tls.server) as relay:
        approved(relay.settings | {"security": "tls", "ca_file": tls.ca_file}).deliver()
    assert len(relay.mails()) == 1


def test_there_is_no_fallback_to_the_clear(approved, relay):
    desk = approved(relay.settings | {"security": "starttls"})
    desk.deliver()
    assert relay.mails() == []
    assert "STARTTLS" in desk.outbox()[0].error


def test_control_characters_reach_neither_a_tickets_subject_nor_a_reply(make_desk, relay):
    desk = make_desk(relay=relay.settings)
    ticket = desk.receive(mail(HELD_LOG.replace("Consider", "\x9b2JConsider"), Subject="=?utf-8?q?a=1B=07=E2=80=AEb?="))
    actions.send_draft(desk.database, 1, staff="sam", version=ticket.version)
    desk.deliver()
    (reply,) = relay.mails()
    assert (ticket.subject, reply["Subject"]) == ("ab", "Re: ab")
    assert all(
        "2JConsider" in text and "\x9b" not in text for text in (part.get_content() for part in reply.iter_parts())
    )
