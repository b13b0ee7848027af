import gzip

import pytest
from werkzeug import Response

from bot.settings import SlackSettings
from bot.slack import files, reading
from bot.slack.api import Api
from tests.bot.slack.standin.server import running_slack
from tests.mails import ANSWERABLE, HELD_LOG
from tests.samples import event_log


def ask_with(chat, *attached):
    chat.say("@UBOT why is my job held?", files=attached)
    return chat.reply().text


def test_logs_are_read_however_they_were_saved(chat, slack):
    shared = slack.upload("job.log", HELD_LOG)
    for file in [
        slack.upload("job.log.gz", gzip.compress((event_log(2_000_000) + HELD_LOG).encode())),
        slack.upload("job.txt", HELD_LOG.replace("\n", "\r\n").encode("utf-16")),
        slack.upload("job.html", f"<html><body><pre>{HELD_LOG}</pre></body></html>", mimetype="text/html"),
        {"id": shared["id"], "file_access": "check_file_info"},
    ]:
        assert "cgroup memory limit" in ask_with(chat, file)


def test_a_file_that_cannot_be_read_gets_its_reason(chat, slack):
    deleted = slack.upload("job.log", HELD_LOG)
    del slack.files[deleted["id"]]
    for file, reason in [
        (deleted, "job.log: it was deleted"),
        ({"id": "F0", "mode": "tombstone"}, "a file: it was deleted"),
        (slack.upload("doc", "", is_external=True), "doc: it is kept outside Slack"),
        (slack.upload("huge.log", "", size=files.MAX_BYTES + 1), "huge.log: I read at most 64 MB"),
        (
            slack.upload("shot.png", b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9, mimetype="image/png"),
            "shot.png: it is",
        ),
    ]:
        assert reason in ask_with(chat, file)


def test_the_limits_hold_for_all_files_together_whatever_size_is_claimed(chat, slack, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", len(HELD_LOG) + 10)
    reply = ask_with(chat, slack.upload("first.log", HELD_LOG, size=1), slack.upload("last.log", HELD_LOG))
    assert "first.log: I read at most" in reply
    assert "cgroup memory limit" in reply
    assert "2 earlier files" in ask_with(chat, *(slack.upload("empty.log", "") for _ in range(files.MAX_FILES + 2)))


def test_a_missing_scope_is_named(chat, slack):
    slack.scopes -= {"files:read", "channels:history"}
    assert "files:read" in ask_with(chat, slack.upload("job.log", HELD_LOG))
    chat.say(f"@UBOT {ANSWERABLE}", thread=slack.history["CHELP"][0]["ts"])
    assert "lacks the scope channels:history" in chat.reply().text


def test_a_busy_file_host_is_waited_for_but_not_for_ever(chat, slack, monkeypatch):
    cut_short = Response(iter([HELD_LOG[:20]]), headers={"Content-Length": len(HELD_LOG)})
    slack.failures["/files"] += [503, 429, cut_short]
    assert "cgroup memory limit" in ask_with(chat, slack.upload("job.log", HELD_LOG))
    monkeypatch.setattr(reading, "_FILE_PATIENCE_SECONDS", 0)
    slack.failures["/files"] += [500]
    assert "job.log: Slack answered with status 500" in ask_with(chat, slack.upload("job.log", HELD_LOG))


def test_nothing_goes_to_another_host(chat, slack):
    with running_slack() as other:
        foreign = other.upload("job.log", HELD_LOG)
        assert "not on one of Slack's hosts" in ask_with(chat, foreign)

        slack.failures["/files"] += [Response("", 302, {"Location": foreign["url_private"]})]
        assert "does not let me open it" in ask_with(chat, slack.upload("job.log", HELD_LOG))

        slack.new_response_url = other.new_response_url
        chat.command(ANSWERABLE)
        assert chat.reply().channel == "DALICE"
        assert other.requests == []


def test_a_response_url_is_not_sent_the_token(chat, slack):
    chat.command(ANSWERABLE)
    chat.news()
    assert [token for path, token in slack.requests if path.startswith("/respond")] == [None]


@pytest.mark.parametrize(
    ("url", "own"),
    [
        ("https://files.slack.com/files-pri/T1-F1/job.log", True),
        ("https://hooks.slack.com/commands/T1/2/3", True),
        ("http://files.slack.com/job.log", False),
        ("https://files.slack.com.example.org/job.log", False),
        ("https://files.slack.com@example.org/job.log", False),
        ("https://example.org\\.slack.com/job.log", False),
        ("https://example.org/files.slack.com", False),
        ("https://notslack.com/job.log", False),
        ("file:///job.log", False),
        ("https://[", False),
    ],
)
def test_which_addresses_are_slacks_own(slack_settings, url, own):
    """This only compares text, and opens nothing."""
    assert Api(SlackSettings(**slack_settings)).is_own(url) is own
