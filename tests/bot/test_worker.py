import time
from dataclasses import replace

import pytest

from bot import actions
from bot.channels import TemporaryError
from bot.mail.channel import MailChannel
from bot.store import inbox, leases, tables
from bot.store.records import Priority
from tests.desk import Queue
from tests.mails import ALICE, ANSWERABLE, HELD_LOG, HELP, TOKEN, VAGUE, follow_up, mail, send


@pytest.fixture
def database_url(either_database_url):
    return either_database_url


@pytest.fixture
def altered_desk(make_desk, make_settings):
    """A desk whose channel passes each Incoming through a function."""

    def make(alter):
        class Altered(MailChannel):
            def read(self, arrival, engine):
                return alter(super().read(arrival, engine))

        return make_desk(Altered(make_settings()))

    return make


def test_a_message_that_crashes_the_reader_goes_to_a_person(altered_desk, caplog):
    def crash(incoming):
        if incoming.post.subject == "Poison":
            raise IndexError(TOKEN)
        return incoming

    desk = altered_desk(crash)
    desk.receive(mail(f"My token {TOKEN} is refused", Subject="Poison"), mail())
    poisoned, ordinary = desk.tickets()
    assert (poisoned.subject, poisoned.state, poisoned.rule, poisoned.draft) == ("Poison", "open", "unreadable", "")
    assert (poisoned.priority, ordinary.verdict) == (Priority.TROUBLE, "answer")
    assert "IndexError" in poisoned.trouble
    assert "is refused" in desk.thread()[0].post.body
    assert TOKEN[-20:] not in f"{desk.thread()} {poisoned} {caplog.text}"
    actions.send_draft(desk.database, 1, staff="sam", version=poisoned.version, text="Please send it again.")
    assert len(desk.outbox()) == 1


def test_a_message_that_cannot_be_stored_spares_its_batch(altered_desk):
    desk = altered_desk(lambda each: replace(each, route={"bad": object()}) if each.post.subject == "Bad" else each)
    desk.receive(mail(), mail(Subject="Bad"), mail())
    assert [ticket.rule for ticket in desk.tickets()] == ["draft-mode", "unreadable", "draft-mode"]
    assert "went on hold" in desk.thread(desk.tickets()[1].id)[0].post.body


def test_a_thread_that_crashes_the_diagnosis_goes_to_a_person(desk, engine, monkeypatch):
    diagnose = engine.diagnose
    monkeypatch.setattr(engine, "diagnose", lambda post, **_: 1 / 0 if post.subject == "Bad" else diagnose(post))
    desk.receive(mail(Subject="Bad"), mail())
    assert [(each.state, each.rule) for each in desk.tickets()] == [("open", "unreadable"), ("open", "draft-mode")]


def test_a_message_that_keeps_killing_the_process_is_read_no_more(desk):
    desk.accept(mail())
    with desk.database.write() as connection:
        connection.execute(tables.arrivals.update().values(attempts=leases.MAX_ATTEMPTS))
    assert "stopped the worker" in desk.receive().trouble


def test_a_message_past_a_limit_gets_a_ticket_that_says_so(desk):
    message = mail()
    for number in range(250):
        message.add_attachment(b"log", maintype="text", subtype="plain", filename=f"{number}.log")
    assert "more than 200" in desk.receive(message).trouble


def test_a_read_that_must_wait_is_not_lost(altered_desk, monkeypatch):
    outages = [TemporaryError("the file server is down", retry_after=600)]

    def flaky(incoming):
        if outages:
            raise outages.pop()
        return incoming

    desk = altered_desk(flaky)
    desk.accept(mail())
    for _ in range(2):
        desk.worker.take_in()
    assert (desk.tickets(), desk.read(inbox.backlog)) == ([], 1)
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert desk.receive().verdict == "answer"


def test_a_summons_is_answered_each_time_whatever_the_mode(altered_desk):
    desk, question = altered_desk(lambda incoming: replace(incoming, summons=True)), mail()
    desk.receive(question)
    assert desk.receive(follow_up(question, HELD_LOG)).rule == "summoned"
    assert [entry.capped for entry in desk.outbox()] == [False, False]


def test_a_merged_summons_is_not_sent_another_askers_diagnosis(altered_desk):
    desk = altered_desk(lambda incoming: replace(incoming, summons=incoming.author != ALICE))
    stranger = mail(VAGUE, From="bob@example.org")
    desk.receive(mail(), stranger)
    actions.merge(desk.database, 2, into=1, staff="sam")
    desk.receive(follow_up(stranger, "Any news?", From="bob@example.org"))
    assert [entry.diagnosis.verdict for entry in desk.outbox()] == ["ask"]


def test_staff_who_close_a_ticket_during_its_diagnosis_win(make_desk, engine, monkeypatch):
    desk = make_desk(mail={"addresses": [{"address": HELP, "mode": "auto", "threshold": 0}]})
    diagnose = engine.diagnose
    monkeypatch.setattr(
        engine, "diagnose", lambda post, **_: actions.resolve(desk.database, 1, staff="sam") or diagnose(post)
    )
    assert (desk.receive(mail()).state, desk.outbox()) == ("resolved", [])


def test_two_services_share_the_work_and_keep_one_cap(start_service, relay):
    settings = {"mail": {"addresses": [{"address": HELP, "mode": "auto", "threshold": 0}]}, "policy": {"per_hour": 15}}
    services = [start_service(**settings) for _ in range(2)]
    for number in range(30):
        message = mail(From=f"user{number}@example.org")
        for service in services:
            send(service.ports["smtp"], message)
    queue = Queue(services[0].database)
    queue.wait_until_idle()
    recipients = [reply["To"] for reply in relay.mails()]
    assert (len(queue.tickets()), len(recipients), len(set(recipients))) == (30, 15, 15)


@pytest.mark.parametrize("database_url", [None])
def test_a_secret_is_in_no_file_once_its_mail_is_filed(desk, tmp_path):
    message = mail(Subject=f"Token {TOKEN}")
    message.set_content(f"{ANSWERABLE}\nMy token is {TOKEN}\n", cte="8bit")

    def on_disk():
        stored = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("*.db*"))
        return TOKEN[-20:].lower().encode() in stored.lower()

    desk.accept(message)
    assert on_disk()
    desk.receive()
    assert not on_disk()
