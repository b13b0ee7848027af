"""Each thing that people can do, through real Bolt, over HTTP and over a WebSocket."""

import pytest

from bot import actions
from bot.store import votes
from bot.store.records import Priority
from tests.bot.slack.standin.workspace import ALICE, BOB
from tests.mails import ANSWERABLE, HELD_LOG, OFF_TOPIC, VAGUE

MEMORY = "request_memory"
TWO_PROBLEMS = f"""{ANSWERABLE}
012 (4712.000.000) 2024-03-09 08:16:02 Job was held.
\tError from slot1@node8.example.org: Failed to execute '/home/alice/run.sh': (errno=8: 'Exec format error')
\tCode 6 Subcode 8
...
"""


@pytest.fixture(params=["http", "socket"])
def transport(request):
    return request.param


def test_a_command_is_answered_in_private_and_shared_once(chat):
    chat.command(ANSWERABLE, channel="CNOTJOINED")
    answer = chat.reply()
    assert answer.only_for == ALICE
    assert MEMORY in answer.text
    assert answer.payload["text"].startswith("Likely cause")
    assert list(answer.buttons) == ["This helped", "Not it", "Ask a person", "Share in channel"]

    chat.press(answer, "Share in channel")
    chat.press(answer, "Share in channel")
    shared = chat.reply()
    assert (shared.channel, shared.only_for, shared.buttons) == ("CNOTJOINED", None, {})
    assert MEMORY in shared.text
    assert f"<@{ALICE}>" in shared.text


def test_the_form_takes_text_and_files(chat, slack):
    chat.command()
    assert "question" in chat.submit(" ")["errors"]
    assert chat.submit("Held at <192.0.2.1:9618> &lt; why?", [slack.upload("job.log", HELD_LOG)]) == {}
    answer = chat.reply()
    assert answer.only_for == ALICE
    assert MEMORY in answer.text
    assert chat.queue.thread()[0].post.body == "Held at <192.0.2.1:9618> &lt; why?"


def test_help_explain_and_queue(start_chat):
    chat = start_chat(staff=[BOB])
    for command, words in [
        ("Help ", "/condor explain"),
        ("explain request_memory", "is a submit command"),
        ("explain hold 13", "Hold code 13"),
        ("explain MAX_JOBS_RUNING", "Did you mean MAX_JOBS_RUNNING"),
        ("queue", "Only support staff"),
    ]:
        chat.command(command)
        reply = chat.reply()
        assert words in reply.text
        assert reply.only_for == ALICE
    assert not chat.queue.tickets()

    chat.command(VAGUE)
    chat.press(chat.reply(), "Ask a person")
    chat.news()
    chat.command("queue", user=BOB)
    listing = chat.reply()
    assert listing.only_for == BOB
    assert "the asker wants a person" in listing.text
    assert VAGUE[:40] in listing.text


def test_a_mention_and_its_twin_and_retries_give_one_answer(chat):
    asked = chat.say(f"@UBOT ```{HELD_LOG}```")
    assert [payload["event"]["type"] for _, payload in chat.sent] == ["message", "app_mention"]
    for kind, payload in list(chat.sent):
        assert chat.deliver(kind, payload, attempt=1) == {}
    answer = chat.reply()
    assert (answer.channel, answer.thread_ts, answer.only_for) == ("CHELP", asked["ts"], None)
    assert MEMORY in answer.text
    assert [ticket.subject for ticket in chat.queue.tickets()] == [HELD_LOG.partition("\n")[0]]


def test_a_log_in_the_thread_continues_a_direct_message(chat, slack):
    asked = chat.say(VAGUE, channel="DALICE")
    assert "cannot tell the cause" in chat.reply().text
    chat.say("", channel="DALICE", thread=asked["ts"], files=[slack.upload("job.log", HELD_LOG)])
    answer = chat.reply()
    assert (answer.channel, answer.thread_ts) == ("DALICE", asked["ts"])
    assert MEMORY in answer.text
    assert len(chat.queue.tickets()) == 1


def test_diagnose_reads_the_thread_above_and_its_files(chat, slack):
    slack.page_size = 1
    start = chat.say("Here is what I get", user=BOB)
    chat.say("Which job?", thread=start["ts"])
    chat.say("", user=BOB, thread=start["ts"], files=[slack.upload("job.log", HELD_LOG)])
    picked = chat.say("Any idea?", user=BOB, thread=start["ts"])
    chat.say("Written later", thread=start["ts"])
    assert chat.news() == []
    chat.diagnose(picked)
    answer = chat.reply()
    assert (answer.thread_ts, answer.only_for) == (start["ts"], None)
    assert MEMORY in answer.text
    assert chat.queue.thread()[0].post.body == "Here is what I get\n\nWhich job?\n\nAny idea?"


def test_a_listed_channel_is_answered_unasked_when_sure_and_once(start_chat):
    chat = start_chat(channels=["CHELP"])
    chat.say(ANSWERABLE, channel="CGENERAL")
    chat.say(OFF_TOPIC)
    chat.say(VAGUE)
    assert chat.news() == []
    assert [ticket.state for ticket in chat.queue.tickets()] == ["ignored", "open"]

    asked = chat.say(ANSWERABLE)
    assert chat.reply().thread_ts == asked["ts"]
    chat.say(f"And again:\n{HELD_LOG}", thread=asked["ts"])
    assert chat.news() == []


def test_the_buttons(chat):
    asked = chat.say(f"@UBOT {TWO_PROBLEMS}")
    answer = chat.reply()
    causes = chat.queue.ticket().diagnosis.causes
    assert list(answer.buttons) == ["This helped", "Not it", "Ask a person"]

    chat.press(answer, "Not it")
    chat.press(answer, "Not it")
    second = chat.reply()
    assert (second.thread_ts, second.only_for) == (asked["ts"], None)
    assert causes[1].title[:25] in second.text.partition("\n")[0]

    chat.press(second, "This helped")
    assert chat.reply().only_for == ALICE
    cast = [(vote.cause, vote.helpful) for vote in chat.queue.read(votes.of_ticket, 1)]
    assert cast == [(causes[0].id, False), (causes[1].id, True)]

    chat.press(second, "Ask a person")
    assert "top of the support staff's queue" in chat.reply().text
    assert (chat.queue.ticket().state, chat.queue.ticket().priority) == ("open", Priority.PERSON_WANTED)


def test_a_reply_by_staff_reaches_the_thread_or_a_private_asker(chat):
    asked = chat.say(f"@UBOT {VAGUE}")
    chat.command("Why is my condor job idle?", user=BOB)
    chat.news()
    for ticket in chat.queue.tickets():
        actions.send_draft(chat.queue.database, ticket.id, staff="kim", version=ticket.version, text="The pool is off.")
    in_thread, direct = chat.news()
    assert (in_thread.channel, in_thread.thread_ts) == ("CHELP", asked["ts"])
    assert (direct.channel, direct.only_for) == ("DBOB", None)
    assert all("The pool is off." in each.text and "kim" in each.text for each in (in_thread, direct))
    assert "Why is my condor job idle?" in direct.text

    chat.say("Until when?", channel="DBOB", user=BOB, thread=direct.ts)
    assert chat.news() == []
    assert (chat.queue.ticket(2).state, chat.queue.thread(2)[-1].post.body) == ("open", "Until when?")
