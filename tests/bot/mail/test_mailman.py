"""The bot as a member of a real Mailman 3 list that munges From."""

import pytest

from bot import actions
from tests.desk import Queue
from tests.mailman import running_mailman
from tests.mails import ALICE, HELD_LOG, LIST, VAGUE, follow_up, mail, send
from tests.programs import wait_for
from tests.relay import running_relay

BOT = "condorbot@example.org"
BOB = "bob@example.org"


@pytest.fixture(scope="module")
def relay():
    with running_relay() as server:
        yield server


@pytest.fixture(scope="module")
def mailman(relay, tmp_path_factory):
    with running_mailman(tmp_path_factory.mktemp("mailman"), relay.port, [ALICE, BOB], bot=BOT) as server:
        relay.forwards[LIST] = server.lmtp_port
        yield server


@pytest.fixture
def join_list(mailman, relay, start_service):
    def join(mode):
        lists = [{"address": LIST, "mode": mode, "threshold": 0}]
        addresses = [{"address": BOT, "mode": mode, "threshold": 0}]
        service = start_service(mail={"addresses": addresses, "lists": lists})
        relay.envelopes.clear()
        relay.forwards[BOT] = service.ports["lmtp"]
        return Queue(service.database)

    return join


def replies_on_list(queue, relay, count=1):
    """The bot's replies as a member gets them, once their echoes have been dealt with."""
    wait_for(lambda: queue.history().count("echoed") >= count, "the echo of the reply")
    queue.wait_until_idle()
    assert len(queue.outbox()) == len(relay.mails(to=LIST)) == count

    def replies():
        return [each for each in relay.mails(to=BOB) if each["X-Loop"]]

    wait_for(lambda: len(replies()) == count, "the members' copies")
    return replies()


def test_in_auto_mode_a_post_gets_one_threaded_reply(join_list, mailman, relay):
    queue, question = join_list("auto"), mail(To=LIST)
    mailman.post(question)
    (reply,) = replies_on_list(queue, relay)
    assert (reply["In-Reply-To"], reply["Subject"]) == (question["Message-ID"], "[Users] Re: Trouble")
    assert "request_memory" in reply.get_body(["plain"]).get_content()
    assert LIST in relay.mails(to=BOB)[0]["From"]
    (ticket,) = queue.tickets()
    assert (ticket.asker, ticket.venue, ticket.state) == (ALICE, LIST, "answered")


def test_in_draft_mode_the_reply_waits_for_approval(join_list, mailman, relay):
    queue, question = join_list("draft"), mail(To=LIST)
    mailman.post(question)
    (ticket,) = queue.wait_for_tickets()
    queue.wait_until_idle()
    assert relay.mails(to=LIST) == []
    actions.send_draft(queue.database, ticket.id, staff="sam", version=ticket.version)
    (reply,) = replies_on_list(queue, relay)
    assert (reply["In-Reply-To"], len(queue.tickets())) == (question["Message-ID"], 1)


def test_the_log_that_the_bot_asked_for_comes_back_through_the_list(join_list, mailman, relay):
    queue = join_list("auto")
    mailman.post(mail(VAGUE, To=LIST))
    (question,) = replies_on_list(queue, relay)
    mailman.post(follow_up(question, HELD_LOG, To=LIST))
    assert "request_memory" in replies_on_list(queue, relay, 2)[1].get_body(["plain"]).get_content()


def test_a_vacation_responder_starts_no_loop(join_list, mailman, relay):
    queue = join_list("auto")
    mailman.post(mail(To=LIST))
    (reply,) = replies_on_list(queue, relay)
    away = f"I am away until Monday.\n\n{reply.get_body(['plain']).get_content()}"
    mailman.post(follow_up(reply, away, From=BOB, To=LIST, Auto_Submitted="auto-replied"), sender=BOB)
    mailman.post(follow_up(reply, away, To=LIST))
    mailman.post(mail(away, From=BOB, To=LIST, Subject="Out of office"), sender=BOB)
    send(relay.port, mail(away, From=BOB, To=BOT, Subject="Away", Auto_Submitted="auto-replied"), to=BOT)
    relay.wait_for_mails(6, to=BOT)
    queue.wait_until_idle()
    assert [ticket.rule for ticket in queue.tickets()] == ["already-answered", "auto-reply", "auto-reply"]
    assert sum(envelope.mail_from == BOT for envelope in relay.envelopes) == 1
