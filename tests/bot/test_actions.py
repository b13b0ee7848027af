from concurrent.futures import ThreadPoolExecutor

import pytest

from bot import actions
from bot.store import history
from bot.store.records import Priority
from tests.mails import ALICE, HELD_LOG, LIST, ON_LIST, TOKEN, VAGUE, follow_up, mail


@pytest.fixture
def database_url(either_database_url):
    return either_database_url


@pytest.fixture
def ticket(desk):
    return desk.receive(mail(Message_ID="<first@example.org>"))


@pytest.fixture
def other_cause(ticket, engine):
    return next(cause for cause in engine.catalogue.causes if cause.startswith("auth/"))


def send(desk, ticket_id=1, **options):
    actions.send_draft(desk.database, ticket_id, staff="sam", version=desk.ticket(ticket_id).version, **options)
    return desk.ticket(ticket_id)


def test_of_many_who_send_one_draft_only_one_does(desk, ticket):
    def try_to_send(staff):
        try:
            actions.send_draft(desk.database, ticket.id, staff=staff, version=ticket.version)
        except actions.StaleTicketError:
            return None
        return staff

    with ThreadPoolExecutor(6) as pool:
        senders = [staff for staff in pool.map(try_to_send, "abcdef") if staff]
    assert [entry.staff for entry in desk.outbox()] == senders
    assert len(senders) == 1
    with pytest.raises(actions.ActionError, match="no draft"):
        send(desk)


def test_a_follow_up_that_the_sender_has_not_seen_stops_the_send(desk, ticket):
    desk.receive(mail("Never mind.", In_Reply_To="<first@example.org>"))
    with pytest.raises(actions.StaleTicketError):
        actions.send_draft(desk.database, ticket.id, staff="sam", version=ticket.version)


def test_a_draft_through_a_browser_counts_as_unchanged_and_confirms_the_cause(desk, ticket):
    sent = send(desk, text=ticket.draft.replace("\n", "\r\n"))
    assert (sent.state, sent.sent_unchanged, sent.staff_verdict) == ("answered", True, "confirmed")
    assert sent.first_reply_at >= sent.created_at
    assert [message.role for message in desk.thread()] == ["asker", "staff"]


def test_an_edit_is_sent_masked_and_still_confirms(desk, ticket):
    sent = send(desk, text=f"{ticket.draft}\nTry the token {TOKEN}")
    (entry,) = desk.outbox()
    assert (sent.sent_unchanged, sent.staff_verdict, entry.diagnosis) == (False, "confirmed", None)
    assert "Try the token" in entry.text
    assert TOKEN not in entry.text


def test_a_reply_in_other_words_confirms_nothing(desk, ticket):
    send(desk, text="That node is broken, and we have drained it.")
    actions.resolve(desk.database, 1, staff="sam")
    assert desk.ticket().staff_verdict == ""


def test_another_cause_redrafts_and_outlasts_a_follow_up(desk, ticket, other_cause):
    actions.choose_cause(desk.database, desk.engines, 1, other_cause, staff="sam")
    chosen = desk.ticket()
    assert (chosen.cause, chosen.bot_cause, chosen.staff_verdict) == (other_cause, ticket.cause, "corrected")
    assert chosen.draft != ticket.draft
    assert chosen.version > ticket.version
    assert desk.receive(mail(HELD_LOG, In_Reply_To="<first@example.org>")).cause == other_cause
    sent = send(desk)
    assert (sent.staff_verdict, sent.sent_unchanged, sent.bot_cause) == ("corrected", False, ticket.cause)


def test_assign_note_resolve_and_reopen_leave_a_history(desk, ticket):
    actions.assign(desk.database, 1, "kim", staff="sam")
    actions.add_note(desk.database, 1, f"Her token is {TOKEN}", staff="kim")
    actions.resolve(desk.database, 1, staff="kim")
    assert (desk.ticket().state, desk.ticket().staff_verdict) == ("resolved", "confirmed")
    actions.reopen(desk.database, 1, staff="sam")
    reopened = desk.ticket()
    assert (reopened.state, reopened.assignee, reopened.draft) == ("open", "kim", ticket.draft)
    assert desk.history() == ["rule", "assigned", "note", "resolved", "reopened"]
    assert TOKEN not in str(desk.read(history.of_ticket, 1))


def test_the_asker_reopens_a_resolved_ticket_by_writing(desk, ticket):
    send(desk)
    actions.resolve(desk.database, 1, staff="sam")
    assert desk.receive(mail("It is back.", In_Reply_To="<first@example.org>")).state == "open"


def test_dismissing_records_that_it_was_no_question(desk, ticket):
    actions.dismiss(desk.database, 1, staff="sam")
    assert (desk.ticket().state, desk.ticket().staff_verdict, desk.ticket().cause) == ("ignored", "no-question", "")


def test_a_merged_thread_is_diagnosed_whole_and_takes_the_follow_ups(desk):
    log = mail(HELD_LOG)
    desk.receive(mail(VAGUE), log)
    actions.merge(desk.database, 2, into=1, staff="sam")
    merged = desk.receive(follow_up(log, "Thanks."))
    assert (merged.id, merged.verdict, len(desk.thread()), desk.ticket(2).merged_into) == (1, "answer", 3, 1)
    assert [each.id for each in desk.tickets(words="cgroup")] == [1]
    with pytest.raises(actions.ActionError, match="merged into ticket 1"):
        actions.merge(desk.database, 1, into=2, staff="sam")


def test_a_private_log_merged_into_a_list_thread_stays_private(make_desk):
    desk = make_desk(mail={"lists": [{"address": LIST, "public": True}]})
    desk.receive(mail(VAGUE, **ON_LIST), mail(HELD_LOG))
    assert [each.visibility for each in desk.tickets()] == ["public", "private"]
    actions.merge(desk.database, 2, into=1, staff="sam")
    merged = desk.receive()
    assert (merged.verdict, merged.visibility) == ("ask", "private")
    assert "node7" not in merged.draft


@pytest.mark.parametrize("answered_by", ["staff", "the list"])
def test_an_answer_in_a_merged_thread_does_not_count_for_an_asker_who_never_saw_it(desk, ticket, answered_by):
    question = mail(From="bob@example.org", **ON_LIST)
    desk.receive(question)
    if answered_by == "staff":
        send(desk, 2)
    else:
        desk.receive(follow_up(question, "Ask for more memory.", From="carol@example.org", **ON_LIST))
    actions.merge(desk.database, 2, into=1, staff="sam")
    merged = desk.receive()
    assert (merged.state, merged.draft) == ("open", ticket.draft)


def test_asking_for_a_person_goes_to_the_top_until_staff_reply(desk, ticket):
    for _ in range(2):
        actions.ask_for_person(desk.database, 1, asker=ALICE)
    assert (desk.ticket().priority, desk.history().count("person-wanted")) == (Priority.PERSON_WANTED, 1)
    assert send(desk).priority == Priority.NORMAL


def test_refusals_say_why(desk, ticket):
    refusals = {
        "no ticket 7": lambda: actions.resolve(desk.database, 7, staff="sam"),
        "no cause": lambda: actions.choose_cause(desk.database, desk.engines, 1, "no/such", staff="sam"),
        "is empty": lambda: send(desk, text=" \r\n"),
        "longer than": lambda: send(desk, text="x" * 200_000),
        "into itself": lambda: actions.merge(desk.database, 1, into=1, staff="sam"),
        "no failed reply": lambda: actions.retry_delivery(desk.database, 1, staff="sam"),
    }
    for reason, action in refusals.items():
        with pytest.raises(actions.ActionError, match=reason):
            action()
    assert desk.ticket() == ticket
