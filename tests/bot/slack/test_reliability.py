"""Signatures, retries, outages and tokens."""

import json
import logging

import pytest
from sqlalchemy.exc import OperationalError

from bot.settings import SettingsError, SlackSettings, load_settings
from bot.slack.checking import SCOPES, check_slack
from bot.store import inbox
from tests.bot.slack.standin.server import APP_TOKEN, BOT_TOKEN, MANIFEST, SIGNING_SECRET, error_reply
from tests.bot.slack.standin.workspace import Workspace
from tests.desk import service_process
from tests.mails import ANSWERABLE
from tests.programs import wait_for

both_transports = pytest.mark.parametrize("transport", ["http", "socket"])


def test_only_fresh_and_signed_requests_are_taken(chat):
    event = {"type": "app_mention", "user": "UALICE", "channel": "CHELP", "ts": "1.0", "text": ANSWERABLE}
    body = json.dumps({"type": "event_callback", "team_id": "TLAB", "event": event})
    for flaw in [{"secret": "another"}, {"secret": ""}, {"secret": None}, {"age": 400}, {"age": -400}]:
        assert chat.post(body, **flaw)[0] == 401
    for garbage in ["{", "[]", '{"event": 3, "team": 4}']:
        assert chat.post(garbage, secret=None)[0] in (400, 401)
    assert chat.news() == []
    assert chat.post(body)[0] == 200
    assert chat.reply().thread_ts == "1.0"
    assert "hello" in chat.post(json.dumps({"type": "url_verification", "challenge": "hello"}))[1]


@pytest.mark.parametrize("transport", ["socket"])
def test_there_is_no_route_without_a_signing_secret(chat, slack):
    challenge = json.dumps({"type": "url_verification", "challenge": "hello"})
    assert Workspace(slack, chat.service.ports["http"]).post(challenge, secret="")[0] != 200


@both_transports
def test_what_is_not_stored_is_not_acknowledged(chat, monkeypatch, transport):
    accept, failures = inbox.accept, [OperationalError("", {}, OSError("disk full"))] * 2

    def failing(*arguments):
        if failures:
            raise failures.pop()
        return accept(*arguments)

    monkeypatch.setattr(inbox, "accept", failing)
    chat.command(ANSWERABLE)
    assert "try again" in chat.reply().text
    chat.deadline = 3
    chat.say(ANSWERABLE, channel="DALICE")
    assert len(chat.sent) > 2
    assert "Likely cause" in chat.reply().text


def test_half_an_emoji_loses_nothing(chat):
    chat.say(f"\ud83d {ANSWERABLE}", channel="DALICE")
    assert "Likely cause" in chat.reply().text


def test_slacks_rate_limit_delays_answers(chat, slack):
    slack.post_interval = 1
    asked = [chat.say(f"@UBOT {ANSWERABLE}")["ts"] for _ in range(3)]
    assert sorted(each.thread_ts for each in chat.news()) == asked


def test_passing_errors_delay_an_answer(chat, slack):
    slack.failures["/api/conversations.replies"] += [500, 429]
    slack.failures["/api/chat.postMessage"] += [
        429,
        502,
        200,
        error_reply("internal_error"),
        error_reply("invalid_auth"),
    ]
    slack.failures["/respond"] += [429, 503]
    chat.say("@UBOT", thread=chat.say(ANSWERABLE)["ts"])
    chat.command(ANSWERABLE)
    assert ["Likely cause" in each.text for each in chat.news()] == [True, True]
    assert not any(slack.failures.values())


def test_an_answer_outlives_an_outage_and_its_response_url(start_chat, slack, caplog):
    slack.down = True
    chat = start_chat()
    assert "status 503" in caplog.text
    chat.command(ANSWERABLE)
    chat.command()
    assert "could not open the form" in slack.shown[-1].text
    wait_for(lambda: "must wait" in caplog.text)
    for url in slack.response_urls.values():
        url.expires_at = 0
    slack.down = False
    answer = chat.news()[-1]
    assert (answer.channel, list(answer.buttons)) == ("DALICE", ["This helped", "Not it", "Ask a person"])


def test_a_reply_that_slack_refuses_for_good_is_shown_on_the_ticket(chat, slack):
    slack.failures["/api/chat.postMessage"] += [error_reply("is_archived")]
    chat.say(f"@UBOT {ANSWERABLE}")
    assert chat.news() == []
    assert "is_archived" in chat.queue.ticket().trouble


@pytest.mark.parametrize("transport", ["socket"])
def test_the_websocket_is_opened_after_an_outage_and_renewed(start_chat, slack):
    slack.down = True
    chat = start_chat()
    slack.down = False
    for end in (
        lambda socket: socket.send('{"type": "disconnect", "reason": "refresh_requested"}'),
        lambda s: s.close(),
    ):
        old = wait_for(lambda: slack.sockets)[-1]
        end(old)
        wait_for(lambda old=old: slack.sockets and old not in slack.sockets)
        chat.deadline = 3
        chat.say(ANSWERABLE, channel="DALICE")
        assert "Likely cause" in chat.reply().text


def test_what_was_acknowledged_survives_a_kill(slack, tmp_path, engine):
    variables = {
        "SLACK_BOT_TOKEN": BOT_TOKEN,
        "SLACK_APP_TOKEN": APP_TOKEN,
        "SLACK_SIGNING_SECRET": SIGNING_SECRET,
        "CONDORBOT_SLACK_API_URL": f"{slack.url}/api/",
        "CONDORBOT_WORKER_LEASE_SECONDS": "1",
    }
    command = ["serve", "--data-dir", tmp_path / "data", "--smtp-port", 0, "--http-port", 0]
    with service_process(tmp_path / "first.log", *command, **variables) as process:
        slack.down = True
        Workspace(slack).say(ANSWERABLE, channel="DALICE")
        Workspace(slack, process.ports["http"]).say(f"@UBOT {ANSWERABLE}")
        process.kill()
        process.wait()
    slack.down = False
    with service_process(tmp_path / "second.log", *command, **variables) as process:
        wait_for(lambda: len(slack.shown) == 2)
    assert process.returncode == 0
    assert sorted(each.channel for each in slack.shown) == ["CHELP", "DALICE"]
    logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert not any(secret in logs for secret in (BOT_TOKEN, APP_TOKEN, SIGNING_SECRET, "node7"))


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"bot_token": "xoxb-revoked"}, "Slack refuses SLACK_BOT_TOKEN (invalid_auth)"),
        ({"bot_token": APP_TOKEN}, "SLACK_BOT_TOKEN is not a bot token"),
        ({"app_token": "xapp-revoked"}, "Slack refuses SLACK_APP_TOKEN (invalid_auth)"),
        ({"app_token": BOT_TOKEN}, "Slack refuses SLACK_APP_TOKEN (not_allowed_token_type)"),
    ],
)
def test_a_wrong_token_is_named_and_never_shown(start_chat, wrong, words):
    with pytest.raises(SettingsError) as caught:
        start_chat(**wrong)
    assert words in str(caught.value)
    assert not any(token in str(caught.value) for token in wrong.values())


def test_the_check_names_each_missing_scope(slack, slack_settings, start_chat, caplog):
    settings = SlackSettings(**slack_settings, app_token=APP_TOKEN)
    assert check_slack(settings) == []
    slack.scopes -= {"chat:write", "im:history"}
    assert [problem.message.split()[4] for problem in check_slack(settings)] == ["chat:write,", "im:history,"]
    with caplog.at_level(logging.WARNING):
        start_chat()
    assert "lacks the scope chat:write" in caplog.text


def test_the_check_tells_an_outage_from_a_wrong_token(slack, slack_settings):
    slack.down = True
    assert [problem.kind for problem in check_slack(SlackSettings(**slack_settings))] == ["unreachable"]


def test_without_tokens_slack_is_off(slack, start_service):
    service = start_service(slack={"api_url": f"{slack.url}/api"})
    assert Workspace(slack, service.ports["http"]).post("{}")[0] != 200
    assert slack.requests == []


def test_half_of_the_tokens_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("SLACK_BOT_TOKEN", f" {BOT_TOKEN}\r\n")
    with pytest.raises(SettingsError, match="needs SLACK_APP_TOKEN"):
        load_settings(data_dir=tmp_path)
    monkeypatch.setenv("CONDORBOT_SLACK_APP_TOKEN", APP_TOKEN)
    assert load_settings(data_dir=tmp_path).slack.bot_token.get_secret_value() == BOT_TOKEN


def test_the_manifest_asks_for_just_the_scopes_in_use():
    assert MANIFEST["oauth_config"]["scopes"]["bot"] == list(SCOPES)
