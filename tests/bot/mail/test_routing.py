from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.mail.composing import compose
from bot.mail.headers import Headers
from bot.mail.routing import route_mail
from bot.settings import MailSettings
from knowledge.posts.post import Post
from tests.mails import ALICE, HELD_LOG, HELP, LIST, ON_LIST, TOKEN, VAGUE, follow_up, mail

BOB = "bob@example.org"


def routed(message, subject="Trouble"):
    return route_mail(MailSettings(), bytes(message), {}, Post(subject, ()))


def reply_to(incoming, text="Hello"):
    return compose(SimpleNamespace(route=incoming.route, key="0" * 32, created_at=0, text=text), "HTCondor help")


@pytest.mark.parametrize(
    "headers",
    [
        {"From": f"Alice via Users <{LIST}>", "Reply_To": f"Alice <{ALICE}>, Team <team@example.org>"},
        {"From": f'"Alice via Users" <{LIST}>', "Reply_To": LIST, "Cc": f"{BOB}, {ALICE}"},
        {"From": f"alice--- via Users <{LIST}>", "Reply_To": f"{BOB}, {LIST}", "Cc": ALICE},
        {"From": f"\"'Alice' via Users\" <{LIST}>", "X_Original_From": f"Alice <{ALICE}>"},
        {"From": "Alice@Example.org (Alice)", "Reply_To": LIST},
    ],
)
def test_the_author_of_a_list_post_is_found_and_the_reply_goes_to_the_list(headers):
    incoming = routed(mail(**headers, **ON_LIST))
    assert (incoming.author, incoming.route["to"]) == (ALICE, LIST)


def test_a_web_form_is_answered_at_its_reply_to():
    incoming = routed(mail(From="noreply@example.org", Reply_To=f"=?utf-8?q?Al=C3=AFce?= <{ALICE}>"))
    assert (incoming.mark, incoming.author_name, incoming.route["to"]) == ("", "Alïce", ALICE)


def test_a_sympa_post_is_no_bulk_mail():
    assert routed(b"Precedence: bulk\r\n" + bytes(mail(**ON_LIST))).mark == ""


def test_only_a_web_address_is_taken_as_the_archive():
    assert routed(mail(Archived_At="<https://example.org/a/\n 1>", **ON_LIST)).archive_url == "https://example.org/a/1"
    assert routed(mail(Archived_At="<javascript:alert(1)>", **ON_LIST)).archive_url == ""


def test_a_reply_threads_and_has_both_forms():
    long_id = f"<{'a' * 120}@example.org>"
    question = mail(Message_ID=long_id, References="<root@example.org>\n <parent@example.org>", **ON_LIST)
    raw = reply_to(routed(question, "[Users] Größe"), "Größe <b>\n\nhttps://example.org/x")
    assert raw.isascii()
    assert f"In-Reply-To: {long_id}\r\n".encode() in raw
    reply = message_from_bytes(raw, policy=policy.default)
    assert reply["References"].split() == ["<root@example.org>", "<parent@example.org>", long_id]
    assert (reply["Subject"], reply["To"], reply["Auto-Submitted"]) == ("Re: [Users] Größe", LIST, "auto-replied")
    assert reply.get_body(["plain"]).get_content().startswith("Größe <b>")
    assert "Größe &lt;b&gt;" in reply.get_body(["html"]).get_content()


NAMES = [
    "From",
    "To",
    "Cc",
    "Reply-To",
    "Subject",
    "Message-ID",
    "References",
    "In-Reply-To",
    "List-Post",
    "Archived-At",
    "Content-Type",
]
PIECES = [*'<>@,;:"()\\ \0é\x85\u2028', ALICE, LIST, "mailto:", "%0a", "\r\n ", " via ", "=?", "?="]
WORDS = ["=?utf-8?q?=0D=0ABcc:_a@b?=", "=?utf-16?b?2AA=?=", "=?unicode_escape?q?\\ud800?=", "=?x?q?=ff?="]
VALUES = st.lists(st.sampled_from(PIECES + WORDS), max_size=8).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(NAMES), VALUES), st.sampled_from(["utf-8", "latin-1"]))
def test_no_header_crashes_the_routing_or_adds_a_header_to_the_reply(headers, encoding):
    source = "".join(f"{name}: {value}\r\n" for name, value in ({"From": ALICE} | headers).items())
    raw = f"{source}\r\nbody".encode(encoding, errors="replace")
    incoming = routed(raw, Headers(raw).text("subject"))
    if incoming.route:
        reply = Headers(reply_to(incoming))
        assert "bcc" not in reply
        assert (len(reply.all("to")), reply.first("x-loop")) == (1, HELP)


def test_redelivery_makes_no_duplicate_but_a_reused_id_loses_nothing(desk):
    first = mail(Message_ID="<same@example.org>")
    desk.receive(first, b"Received: by another hop\n" + bytes(first).replace(b"\r\n", b"\n"))
    assert len(desk.thread()) == 1
    desk.receive(mail(VAGUE, Message_ID="<same@example.org>"))
    assert len(desk.thread()) == 2


def test_mails_without_an_id_or_a_sender_are_tickets_of_their_own(desk):
    desk.receive(mail(Message_ID="<>"), mail(VAGUE, Message_ID=None), mail(From="a@"), b"")
    assert [ticket.rule for ticket in desk.tickets()] == ["draft-mode", "draft-mode", "unreadable", "unreadable"]


def test_a_follow_up_joins_by_references_even_through_a_lost_mail(desk):
    question = mail(VAGUE)
    desk.receive(question)
    ticket = desk.receive(mail(HELD_LOG, References=f"{question['Message-ID']} <lost@example.org>"))
    assert (ticket.id, ticket.verdict) == (1, "answer")


def test_a_question_that_arrives_after_its_answer_is_not_answered_again(desk):
    question = mail(**ON_LIST)
    desk.receive(follow_up(question, "Ask for more memory.", From=BOB, **ON_LIST), question)
    assert [ticket.draft for ticket in desk.tickets()] == [""]


def test_private_mail_never_joins_a_list_thread_or_a_strangers_ticket(desk):
    on_list, private = mail(VAGUE, **ON_LIST), mail(VAGUE)
    desk.receive(on_list, private, follow_up(on_list, HELD_LOG), follow_up(private, HELD_LOG, From=BOB))
    assert [(each.venue, each.verdict) for each in desk.tickets()[:2]] == [(LIST, "ask"), (HELP, "ask")]
    assert len(desk.tickets()) == 4


def test_a_colleague_who_answers_private_mail_with_a_copy_counts(desk):
    question = mail()
    ticket = desk.receive(question, follow_up(question, "Ask for more memory.", From=BOB, To=ALICE, Cc=HELP))
    assert (ticket.id, ticket.rule) == (1, "person-answered")


def test_what_that_colleague_then_asks_the_bot_alone_is_a_ticket_of_their_own(desk):
    question = mail()
    answer = follow_up(question, "Ask for more memory.", From=BOB, To=ALICE, Cc=HELP)
    ticket = desk.receive(question, answer, follow_up(answer, HELD_LOG, From=BOB))
    assert (ticket.id, ticket.asker, ticket.state) == (2, BOB, "open")
    desk.receive(follow_up(answer, "That did not help."))
    assert desk.ticket(1).rule == "people-talking"


def test_an_archives_address_with_a_secret_is_not_kept(desk):
    assert desk.receive(mail(Archived_At=f"<https://example.org/1?access_token={TOKEN}>", **ON_LIST)).archive_url == ""
