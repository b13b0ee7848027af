"""When the bot speaks, what it reads, and who sees it."""

import pytest

from bot import actions
from bot.replies.rendering import wrap
from bot.slack.channel import SlackChannel
from bot.slack.staff import Announcer
from bot.store import inbox, tickets
from bot.worker import Worker
from tests.bot.slack.standin import limits
from tests.bot.slack.standin.workspace import ALICE, BOB
from tests.mails import ANSWERABLE, HELD_LOG, OFF_TOPIC, TOKEN, VAGUE, mail, send
from tests.programs import wait_for

MEMORY = "request_memory"


@pytest.fixture
def paused(monkeypatch):
    """Holds Slack's arrivals back until it is called."""
    with monkeypatch.context() as patch:
        held = [True]
        take_in = Worker.take_in
        patch.setattr(Worker, "take_in", lambda self: not held and take_in(self))
        yield held.clear


def test_the_askers_log_continues_a_thread_and_a_bystanders_does_not(chat):
    asked = chat.say(f"@UBOT {VAGUE}")
    assert "Post the log in this thread" in chat.reply().text
    chat.say(f"Mine said ```{HELD_LOG}```", user=BOB, thread=asked["ts"])
    assert chat.news() == []
    chat.say(HELD_LOG, thread=asked["ts"])
    assert MEMORY in chat.reply().text
    chat.say("Thanks!", thread=asked["ts"])
    assert chat.news() == []


def test_the_author_of_a_diagnosed_message_may_bring_the_log(chat):
    asked = chat.say(VAGUE, user=BOB)
    chat.diagnose(asked)
    assert "cannot tell" in chat.reply().text
    chat.say(HELD_LOG, user=BOB, thread=asked["ts"])
    assert MEMORY in chat.reply().text


def test_messages_that_come_before_the_worker_does_are_read_together(paused, start_chat, either_database_url):
    chat = start_chat({"database": {"url": either_database_url}})
    asked = chat.say(f"@UBOT {VAGUE}")
    chat.say(HELD_LOG, thread=asked["ts"])
    chat.say("Same here", user=BOB, thread=asked["ts"])
    paused()
    assert MEMORY in chat.reply().text


def test_a_second_mention_stores_no_message_twice(chat):
    asked = chat.say(f"@UBOT {VAGUE}")
    chat.news()
    chat.say(HELD_LOG, user=BOB, thread=asked["ts"])
    chat.news()
    chat.say("@UBOT", thread=asked["ts"])
    assert MEMORY in chat.reply().text
    assert chat.queue.thread()[-2].post.body == HELD_LOG.strip()


@pytest.mark.parametrize("directly", [False, True])
def test_a_log_continues_only_its_senders_private_question(chat, directly):
    chat.command(VAGUE)
    chat.news()
    chat.command(HELD_LOG, user=BOB)
    chat.news()
    chat.say(HELD_LOG, channel="DALICE") if directly else chat.command(HELD_LOG)
    assert MEMORY in chat.reply().text
    assert [(ticket.asker, ticket.state) for ticket in chat.queue.tickets()] == [(ALICE, "answered"), (BOB, "answered")]


def test_private_logs_that_pile_up_get_an_answer_each(chat):
    chat.command(VAGUE)
    chat.command(VAGUE)
    chat.news()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.worker.file_arrivals", lambda *_, **__: 0)
        chat.command(HELD_LOG)
        chat.command(HELD_LOG, channel="CGENERAL")
        chat.command(HELD_LOG, channel="COPS")
    assert sorted(each.channel for each in chat.news()) == ["CGENERAL", "CHELP", "COPS"]


def test_when_the_causes_run_out_it_takes_another_log(chat):
    asked = chat.say(f"@UBOT {ANSWERABLE}")
    reply = chat.reply()
    while "Not it" in reply.buttons:
        chat.press(reply, "Not it")
        reply = chat.reply()
    assert "no other cause" in reply.text
    assert list(reply.buttons) == ["Ask a person"]
    assert chat.queue.ticket().state == "waiting"
    chat.say(HELD_LOG, thread=asked["ts"])
    assert chat.reply().thread_ts == asked["ts"]


def test_words_for_the_bot_itself(chat):
    for words, expected in [
        ("@UBOT", "/condor explain"),
        ("@UBOT explain `MAX_JOBS_RUNNING`?", "configuration knob"),
        (f"@UBOT {OFF_TOPIC}", "does not look like a question about HTCondor"),
        ("@UBOT explain why my condor job stays idle", "Ask a person"),
    ]:
        chat.say(words)
        assert expected in chat.reply().text


def test_talk_that_is_not_for_the_bot_is_never_stored(paused, start_chat):
    chat = start_chat(channels=["CHELP"])
    elsewhere = chat.say(ANSWERABLE, channel="CGENERAL")
    chat.say(ANSWERABLE, channel="CGENERAL", thread=elsewhere["ts"])
    chat.say(f"@UBOT {ANSWERABLE}", user="UOTHERBOT", bot_id="BOTHER")
    chat.say(ANSWERABLE, channel="DALICE", user="UBOT", bot_id="BBOT")
    chat.say("has joined the channel", subtype="channel_join")
    chat.event({"type": "message", "subtype": "message_changed", "channel": "CHELP", "message": elsewhere, "ts": "2.0"})
    chat.event({"type": "app_home_opened", "user": ALICE, "channel": "DALICE"})
    assert chat.queue.read(inbox.backlog) == 0


def test_a_monitoring_bots_alert_can_be_diagnosed(chat):
    alert = chat.say("", user="UMONITOR", bot_id="BMONITOR", attachments=[{"text": HELD_LOG}])
    chat.say("@UBOT explain this", thread=alert["ts"])
    assert MEMORY in chat.reply().text


def test_in_a_listed_channel_people_and_pictures_are_left_alone(paused, start_chat, slack):
    chat = start_chat(channels=["CHELP"])
    asked = chat.say(ANSWERABLE)
    chat.say("Ask for more memory.", user=BOB, thread=asked["ts"])
    chat.say("", files=[slack.upload("cat.png", b"\x89PNG\0\0", mimetype="image/png")])
    paused()
    assert chat.news() == []
    assert [ticket.rule for ticket in chat.queue.tickets()] == ["person-answered"]


def test_a_channel_in_draft_mode_waits_for_staff(start_chat):
    chat = start_chat(channels=[{"id": "CHELP", "mode": "draft"}])
    chat.say(ANSWERABLE)
    assert chat.news() == []
    actions.send_draft(chat.queue.database, 1, staff="kim", version=chat.queue.ticket().version)
    assert "This helped" in chat.reply().buttons


@pytest.mark.parametrize("channel", ["CNOTJOINED", "DBOBANDALICE"])
def test_diagnose_answers_privately_where_the_bot_is_no_member(chat, channel):
    chat.diagnose(chat.say(ANSWERABLE, channel=channel, user=BOB), channel=channel)
    answer = chat.reply()
    assert answer.only_for == ALICE
    assert MEMORY in answer.text


def test_a_private_question_stays_private(chat):
    chat.command(ANSWERABLE)
    answer = chat.reply()
    chat.press(answer, "Not it")
    assert chat.reply().only_for == ALICE
    for label in answer.buttons:
        chat.press(answer, label, user=BOB)
        assert "no longer have" in chat.reply().text

    chat.say(f"@UBOT {VAGUE}", user=BOB)
    chat.news()
    actions.merge(chat.queue.database, 1, into=2, staff="kim")
    chat.say("@UBOT and now?", user=BOB, thread=chat.slack.history["CHELP"][0]["ts"])
    assert "node7" not in chat.reply().text
    assert {ticket.visibility for ticket in chat.queue.tickets()} == {"private"}


def test_a_button_of_a_deleted_ticket_says_so(chat):
    chat.command(ANSWERABLE)
    answer = chat.reply()
    with chat.queue.database.write() as connection:
        tickets.delete(connection, [1])
    chat.press(answer, "Ask a person")
    assert "no longer have" in chat.reply().text


def test_pasted_pings_and_secrets_do_not_come_back(chat):
    line = f"memory limit of 2048 megabytes. <!channel> @here <@UBOB> {TOKEN} ```"
    chat.command(HELD_LOG.replace("memory limit of 2048 megabytes.", line))
    answer = chat.reply()
    assert "&lt;!channel&gt;" in answer.text
    assert not limits.pings(answer.payload)
    assert TOKEN not in answer.text + chat.queue.thread()[0].post.body


def test_a_long_reply_by_staff_arrives_whole_and_in_order(chat, slack):
    chat.say(f"@UBOT {VAGUE}")
    chat.news()
    lines = [f"step {number} <a> & more words to fill the line" for number in range(900)]
    slack.failures["/api/chat.postMessage"] += [503]
    actions.send_draft(chat.queue.database, 1, staff="kim", version=chat.queue.ticket().version, text="\n".join(lines))
    pages = chat.news()
    assert len(pages) > 1
    assert [line.split()[1] for page in pages for line in page.text.split("\n") if line.startswith("step")] == [
        str(number) for number in range(900)
    ]


def test_a_message_that_crashes_the_reader_goes_to_a_person(chat, monkeypatch):
    monkeypatch.setattr(SlackChannel, "_answered_without_ticket", lambda *_: 1 / 0)
    chat.command(f"{ANSWERABLE} {TOKEN}")
    assert "passed it to the support staff" in chat.reply().text
    assert (chat.queue.ticket().state, chat.queue.ticket().rule) == ("open", "unreadable")
    assert TOKEN not in chat.queue.thread()[0].post.body


def test_the_staff_channel_hears_of_each_need_and_incident_once(start_chat, slack):
    chat = start_chat({"http": {"url": "https://queue.example.org"}}, staff_channel="GSTAFF")
    service = chat.service

    def told():
        chat.news()
        # As another process would, which has just started.
        Announcer(service.settings, service.database, service.engines).announce()
        chat.news()
        return [each.text for each in slack.shown if each.channel == "GSTAFF"]

    chat.command(f"Project Nightjar fails.\n{HELD_LOG}")
    answer = chat.reply()
    assert told() == []
    chat.press(answer, "Ask a person")
    (wanted,) = told()
    assert "<https://queue.example.org/tickets/1|Ticket 1>, by Slack: the asker wants a person" in wanted
    assert "Nightjar" not in wanted

    send(service.ports["smtp"], mail())
    wait_for(lambda: len(chat.queue.tickets()) == 2)
    assert "by mail: has a draft" in told()[1]

    chat.command(ANSWERABLE, user=BOB)
    assert len(told()) == 3
    assert "Incident: 3 tickets" in told()[2]
    assert "node7.example.org" in told()[2]

    actions.send_draft(service.database, 1, staff="kim", version=chat.queue.ticket().version, text="Try again.")
    chat.press(answer, "Ask a person")
    assert len(told()) == 4


def test_a_tickets_page_tells_staff_who_reads_their_reply_and_what_the_buttons_did(chat, client):
    chat.say(f"@UBOT {ANSWERABLE}")
    in_channel = chat.reply()
    chat.command(ANSWERABLE)
    private = chat.reply()
    for _ in range(2):
        chat.press(in_channel, "Not it")
        chat.press(private, "Share in channel")
    first, second = (client.get(f"/tickets/{each}").words for each in (1, 2))
    assert "to everyone in the Slack channel CHELP" in first
    assert first.count("pressed “Not it”") == 1
    assert "to alice alone" in second
    assert second.count("shared the answer in the Slack channel CHELP") == 1


def test_an_edited_draft_does_not_come_with_the_line_ends_of_mail(chat):
    chat.say(f"@UBOT {VAGUE}")
    chat.reply()
    sentence = " ".join(["word"] * 50)
    actions.send_draft(chat.service.database, 1, staff="sam", version=chat.queue.ticket().version, text=wrap(sentence))
    assert sentence in chat.reply().text
