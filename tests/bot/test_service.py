"""The commands as an operator runs them."""

import json
import logging
import os
import re
import signal
import socket
import subprocess

import pytest

from bot.settings import HttpSettings, load_settings
from bot.store.database import open_database
from bot.web.app import create_app
from bot.web.context import Backend
from bot.web.server import serving
from tests.desk import CONDORBOT, Queue, condorbot, http_get, service_process
from tests.mails import TOKEN, mail, send
from tests.programs import ROOT, running, wait_for


def serve(tmp_path, **variables):
    ports = {"CONDORBOT_SMTP_PORT": "0", "CONDORBOT_WORKER_LEASE_SECONDS": "1"}
    return service_process(tmp_path / "serve.log", "serve", "--data-dir", tmp_path / "data", **ports | variables)


def test_a_mail_becomes_a_draft_that_the_command_line_sends(tmp_path, relay, engine):
    def queue(*arguments, **options):
        return condorbot("queue", *arguments, "--data-dir", tmp_path / "data", **options)

    variables = {f"CONDORBOT_RELAY_{name.upper()}": str(value) for name, value in relay.settings.items()}
    with serve(tmp_path, **variables) as process:
        send(process.ports["smtp"], mail(Subject=f"Held =?utf-8?q?=1B[2J?= {TOKEN}"))
        ticket = json.loads(wait_for(lambda: queue("list", "--json").stdout, "the ticket"))
        assert (ticket["id"], ticket["state"], ticket["verdict"]) == (1, "open", "answer")
        shown = queue("show", 1).stdout
        assert all(words in shown for words in ("draft-mode", "My job went on hold", "Draft"))
        assert "\x1b" not in shown
        assert queue("send", 1).returncode == 0
        assert relay.wait_for_mails()[0].get_body(["plain"]).get_content().split() == ticket["draft"].split()
        assert "no draft to send" in queue("send", 1).stderr
        assert queue("send", 1, "--file", "-", input="Did that help?").returncode == 0
        assert relay.wait_for_mails(2)[1].get_body(["plain"]).get_content().strip() == "Did that help?"
        queue("resolve", 1)
        assert json.loads(queue("show", 1, "--json").stdout)["state"] == "resolved"
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    log = (tmp_path / "serve.log").read_text()
    assert log.endswith("stopped\n")
    assert not any(words in log for words in ("Traceback", "went on hold", TOKEN))


def test_a_worker_finishes_what_a_killed_service_accepted(tmp_path, database, engine):
    with serve(tmp_path) as process:
        for number in range(40):
            send(process.ports["smtp"], mail(Subject=str(number)))
        process.kill()
    queue = Queue(database)
    with service_process(tmp_path / "worker.log", "worker", "--data-dir", tmp_path / "data") as worker:
        queue.wait_until_idle()
    assert worker.ports == {}
    assert sorted(int(ticket.subject) for ticket in queue.tickets() if ticket.draft) == list(range(40))


def test_a_wrong_setting_stops_the_start_with_its_name(tmp_path):
    (tmp_path / "condorbot.toml").write_text("[smtp]\nprot = 25\n")
    result = condorbot("serve", "--data-dir", tmp_path)
    assert (result.returncode, result.stderr) == (1, "condorbot: smtp.prot: no such setting\n")


def test_an_unknown_ticket_is_an_error_without_a_traceback(tmp_path):
    result = condorbot("queue", "show", 7, "--data-dir", tmp_path)
    assert (result.returncode, result.stderr) == (1, "condorbot: There is no ticket 7.\n")


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield taken.getsockname()[1]


def test_the_queue_gives_way_when_its_default_port_is_busy(web_app, busy_port, caplog):
    default = HttpSettings.model_construct(_fields_set=set(), port=busy_port)
    with serving(web_app, default) as port:
        assert port != busy_port
        assert http_get(port, "/healthz")[0] == 200
    assert f"port {busy_port} is in use" in caplog.text


@pytest.mark.parametrize(("busy", "free"), [("--smtp-port", "--http-port"), ("--http-port", "--smtp-port")])
def test_a_chosen_port_that_is_busy_stops_the_start_with_its_option(tmp_path, busy_port, busy, free):
    result = condorbot("serve", "--data-dir", tmp_path, busy, busy_port, free, 0)
    assert result.returncode == 1
    assert re.search(rf"^condorbot: cannot listen .*:{busy_port}: .*in use.*{busy}", result.stderr, re.MULTILINE)


def test_two_sites_on_one_host_keep_their_cookies_apart(web_app, engines, tmp_path):
    settings = load_settings(data_dir=tmp_path / "other")
    with open_database(settings) as database:
        apps = [web_app, *(create_app(Backend(settings, database, engines)) for _ in range(2))]
    ours, theirs, theirs_again = (app.config["SESSION_COOKIE_NAME"] for app in apps)
    assert ours != theirs == theirs_again


def test_the_first_link_is_logged_even_where_only_warnings_are(start_service, caplog):
    caplog.set_level(logging.WARNING, "bot")
    assert start_service().sign_in_link in caplog.text


def test_a_stop_does_not_wait_for_the_model_to_be_built(tmp_path):
    command = [*CONDORBOT, "serve", "--data-dir", str(tmp_path), "--smtp-port", "0", "--http-port", "0"]
    variables = os.environ | {"CONDORBOT_CACHE_DIR": str(tmp_path / "cache")}
    with running(command, cwd=ROOT, env=variables, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "loading the model" in line)
        process.send_signal(signal.SIGTERM)
        _, rest = process.communicate(timeout=120)
    assert (process.returncode, [line.split()[-1] for line in rest.splitlines()]) == (0, ["stopped"])
