"""The database, the relay or the disk fails under a running service, which recovers by itself."""

import json
import smtplib
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.desk import Queue, http_get, service_process
from tests.mails import ANSWERABLE, HELD_LOG, mail, send
from tests.operations.traffic import (
    ANSWERING,
    assert_one_answered_ticket_each,
    numbered,
    replies_by_post,
    send_until_accepted,
)
from tests.programs import find_program, require, wait_for
from tests.relay import Relay, running_relay


@pytest.fixture
def database_url(either_database_url):
    return either_database_url


@pytest.mark.parametrize("either_database_url", ["postgresql"], indirect=True)
def test_senders_wait_while_postgresql_is_down(start_service, postgres, relay):
    service, posts = start_service(worker={"lease_seconds": 2}, **ANSWERING), numbered(40)
    for raw in posts[:-1]:
        send(service.ports["smtp"], raw)
    postgres.stop()
    try:
        with pytest.raises(smtplib.SMTPDataError, match="451"):
            send(service.ports["smtp"], posts[-1])
        assert [http_get(service.ports["http"], path)[0] for path in ("/healthz", "/readyz")] == [200, 503]
        assert "condorbot_database_up 0.0" in http_get(service.ports["http"], "/metrics")[1]
    finally:
        postgres.start()
    send(service.ports["smtp"], posts[-1])
    assert http_get(service.ports["http"], "/readyz")[0] == 200
    Queue(service.database).wait_until_idle()
    assert_one_answered_ticket_each(Queue(service.database), 40)
    assert len(relay.envelopes) == 40


@pytest.mark.parametrize("either_database_url", ["sqlite"], indirect=True)
def test_replies_wait_while_the_relay_is_down(start_service):
    relay = Relay()
    service = start_service(relay=relay.settings, **ANSWERING)
    queue = Queue(service.database)
    for raw in numbered(5):
        send(service.ports["smtp"], raw)
    queue.wait_for_tickets(5)
    wait_for(lambda: queue.outbox()[0].failures > 1, "two failed attempts")
    assert 'condorbot_backlog{stage="delivery"} 5.0' in http_get(service.ports["http"], "/metrics")[1]
    with running_relay(relay):
        queue.wait_until_idle()
    assert len(relay.envelopes) == len(replies_by_post(relay)) == 5


@pytest.fixture
def small_disk(tmp_path):
    """A command under which `tmp_path/disk` is a tmpfs of 16 MB. No other process sees the mount."""
    (tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"'
    under = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path / "disk"]
    require(find_program("unshare") and subprocess.run([*under, "true"]).returncode == 0, "no private tmpfs here")
    return under


def test_a_full_disk_loses_nothing(tmp_path, small_disk, relay, engine):
    variables = {f"CONDORBOT_RELAY_{name.upper()}": str(value) for name, value in relay.settings.items()} | {
        "CONDORBOT_MAIL_ADDRESSES": json.dumps(ANSWERING["mail"]["addresses"]),
        "CONDORBOT_POLICY_PER_SENDER_PER_DAY": "1000",
        "CONDORBOT_POLICY_PER_HOUR": "1000",
        "CONDORBOT_WORKER_LEASE_SECONDS": "1",
        "CONDORBOT_LOG_FORMAT": "json",
    }
    command = ["serve", "--data-dir", tmp_path / "disk", "--smtp-port", 0]
    posts = [bytes(mail(ANSWERABLE + HELD_LOG * 50, Subject=f"Post {number}")) for number in range(60)]
    with service_process(tmp_path / "log", *command, under=small_disk, **variables) as service:
        for raw in posts[:20]:
            send(service.ports["smtp"], raw)
        filler = Path(f"/proc/{service.pid}/root{tmp_path}/disk/filler")
        with pytest.raises(smtplib.SMTPDataError, match="451"):
            for raw in posts[20:]:
                # Again each time, since the bot frees room as it works.
                with suppress(OSError), filler.open("ab", buffering=0) as stream:
                    stream.write(bytes(16 << 20))
                send(service.ports["smtp"], raw)
        assert http_get(service.ports["http"], "/healthz")[0] == 200
        filler.unlink()
        for raw in posts[20:]:
            send_until_accepted(service.ports["smtp"], raw)
        relay.wait_for_mails(60)
        assert 'condorbot_tickets{state="answered"} 60.0' in http_get(service.ports["http"], "/metrics")[1]
    assert len(relay.envelopes) == len(replies_by_post(relay)) == 60
    assert service.returncode == 0

    log = (tmp_path / "log").read_text()
    entries = [json.loads(line) for line in log.splitlines()]
    assert any(each["level"] == "error" and "disk is full" in each["message"] for each in entries)
    assert {each["ticket"] for each in entries if each.get("rule") == "auto"} == set(range(1, 61))
    assert not any(words in log for words in ("went on hold", "node7", "Post 1", "alice@"))
