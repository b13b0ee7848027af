import time

import pytest

from bot import actions, policy
from bot.store import leases, tickets
from tests.mails import ALICE, ANSWERABLE, HELD_LOG, HELP, LIST, OFF_TOPIC, ON_LIST, VAGUE, follow_up, mail
from tests.programs import ROOT

BOB = "bob@example.org"


@pytest.fixture
def auto_desk(make_desk):
    def make(caps=None, **venue):
        venue = {"mode": "auto", "threshold": 0, **venue}
        venues = {"addresses": [{"address": HELP, **venue}], "lists": [{"address": LIST, **venue}]}
        return make_desk(mail=venues, policy=caps or {})

    return make


def test_by_default_a_draft_waits_for_staff(desk):
    ticket = desk.receive(mail())
    assert (ticket.state, ticket.rule, ticket.verdict) == ("open", "draft-mode", "answer")
    assert "request_memory" in ticket.draft
    assert desk.outbox() == []


def test_in_auto_mode_a_thread_is_answered_once(auto_desk):
    desk, question = auto_desk(), mail()
    ticket = desk.receive(question)
    assert (ticket.state, ticket.rule, ticket.draft) == ("answered", "auto", "")
    assert ticket.first_reply_at >= ticket.created_at
    ticket = desk.receive(follow_up(question, f"It happened again:\n{HELD_LOG}"))
    assert (ticket.id, ticket.state, ticket.rule, ticket.draft) == (1, "open", "already-answered", "")
    (reply,) = desk.outbox()
    assert "automatic reply" in reply.text


def test_the_log_that_was_asked_for_earns_one_more_reply(auto_desk):
    desk, question = auto_desk(), mail(VAGUE)
    assert desk.receive(question).state == "waiting"
    assert desk.receive(follow_up(question, VAGUE)).rule == "already-answered"
    ticket = desk.receive(follow_up(question, HELD_LOG))
    assert (ticket.id, ticket.state, ticket.verdict) == (1, "answered", "answer")
    desk.receive(follow_up(question, HELD_LOG))
    assert [reply.diagnosis.verdict for reply in desk.outbox()] == ["ask", "answer"]


@pytest.mark.parametrize(
    ("rule", "headers"),
    [
        ("own-message", {"From": HELP.upper()}),
        ("own-message", {"X_Loop": HELP, **ON_LIST}),
        ("bounce", {"From": "MAILER-DAEMON@example.org"}),
        ("bounce", {"Return_Path": "<>"}),
        ("auto-reply", {"Auto_Submitted": "Auto-Replied (vacation)"}),
        ("auto-reply", {"Precedence": "bulk"}),
        ("auto-reply", {"From": "no-reply@example.org"}),
        ("auto-reply", {"Subject": "[Users] Automatic reply: Trouble", **ON_LIST}),
        ("digest", {"Subject": "Users Digest, Vol 12, Issue 3", **ON_LIST}),
        ("list-notice", {"From": "users-bounces@lists.example.org", **ON_LIST}),
        ("list-notice", {"List_Post": "NO"}),
        ("list-copy", {"To": LIST, "Cc": HELP}),
        ("opted-out", {"Subject": "[NoBot] Trouble"}),
        ("mid-thread", {"In_Reply_To": "<unseen@example.org>", **ON_LIST}),
        ("draft-mode", {"List_Post": "<mailto:unnamed@example.org>"}),
    ],
)
def test_what_is_never_answered_unbidden(auto_desk, rule, headers):
    desk = auto_desk()
    assert desk.receive(mail(**headers)).rule == rule
    assert desk.outbox() == []


@pytest.mark.parametrize(
    "headers",
    [
        ON_LIST,
        {"Auto_Submitted": "no"},
        {"Subject": "Automatic retries fail"},
        {"To": LIST},
        {"Cc": "a@", "To": "(" * 999},
    ],
)
def test_what_only_looks_automatic_is_answered(auto_desk, headers):
    assert auto_desk().receive(mail(**headers)).rule == "auto"


def test_a_null_sender_and_an_announcement_are_ignored(auto_desk):
    desk = auto_desk()
    desk.receive(mail(), sender="")
    desk.receive(mail(OFF_TOPIC, Subject="Workshop"))
    assert [(each.state, each.rule) for each in desk.tickets()] == [("ignored", "bounce"), ("ignored", "no-question")]


def test_an_auto_reply_leaves_its_thread_as_it_was(desk):
    question = mail(**ON_LIST)
    before = desk.receive(question)
    assert desk.receive(follow_up(question, "I am away.", From=BOB, Auto_Submitted="auto-replied", **ON_LIST)) == before


def test_the_threshold_and_the_choice_to_send_questions(auto_desk):
    desk = auto_desk(threshold=1, send_questions=False)
    for body in (ANSWERABLE, VAGUE):
        ticket = desk.receive(mail(body))
        assert (ticket.rule, bool(ticket.draft), desk.outbox(ticket.id)) == ("unsure", True, [])


def test_the_caps(auto_desk):
    desk = auto_desk({"per_sender_per_day": 2, "per_hour": 3})
    desk.receive(*(mail(From=sender) for sender in (ALICE, ALICE, ALICE.upper(), BOB, "carol@example.org")))
    assert [ticket.rule for ticket in desk.tickets()] == ["auto", "auto", "sender-cap", "auto", "hourly-cap"]


def test_after_the_delay_the_bot_answers(auto_desk, monkeypatch):
    desk = auto_desk(delay_minutes=30)
    assert (desk.receive(mail()).state, desk.receive().rule, desk.outbox()) == ("scheduled", "people-first", [])
    later = time.time() + 31 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert (desk.receive().rule, len(desk.outbox())) == ("auto", 1)


def test_a_person_who_answers_during_the_delay_has_the_thread(auto_desk):
    desk, question = auto_desk(delay_minutes=30), mail(**ON_LIST)
    desk.receive(question)
    ticket = desk.receive(follow_up(question, "Ask for more memory.", From=BOB, **ON_LIST))
    assert (ticket.state, ticket.rule, ticket.draft) == ("answered", "person-answered", "")
    ticket = desk.receive(follow_up(question, HELD_LOG, **ON_LIST))
    assert (ticket.state, ticket.rule, desk.outbox()) == ("open", "people-talking", [])


def test_a_reply_that_has_not_left_is_withdrawn_when_a_person_answers(auto_desk):
    desk, question = auto_desk(), mail(**ON_LIST)
    desk.receive(question)
    desk.receive(follow_up(question, "Ask for more memory.", From=BOB, **ON_LIST))
    assert [entry.state for entry in desk.outbox()] == ["cancelled"]


def test_a_backlog_is_filed_whole_before_any_of_it_is_answered(auto_desk, monkeypatch):
    monkeypatch.setattr("bot.worker.BATCH", 1)
    desk, question = auto_desk(), mail(**ON_LIST)
    desk.receive(question, follow_up(question, "Ask for more memory.", From=BOB, **ON_LIST))
    assert desk.outbox() == []


def test_old_mail_is_not_answered_unbidden(auto_desk):
    assert auto_desk().receive(mail(), received_at=time.time() - 3 * policy.DAY).rule == "late"


def test_the_bot_keeps_out_of_a_ticket_that_staff_have_taken(auto_desk):
    desk = auto_desk(delay_minutes=30)
    desk.receive(mail())
    actions.assign(desk.database, 1, "sam", staff="sam")
    with desk.database.write() as connection:
        tickets.update(connection, 1, **leases.due(0))
    assert (desk.receive().rule, desk.outbox()) == ("staff-have-it", [])


def test_the_docs_list_the_rules_in_order():
    page = (ROOT / "docs" / "mail.md").read_text()
    places = [page.index(f"| `{rule.name}` |") for rule in policy.RULES]
    assert places == sorted(places)
