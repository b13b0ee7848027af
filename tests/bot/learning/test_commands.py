import json
import subprocess
import sys
from importlib import import_module

import pytest
from typer.testing import CliRunner

from knowledge.catalogue import CatalogueError
from tests.archives import exchange, letter
from tests.lessons import KESTREL, VAULT, VAULT_LESSON, VAULT_LINE, VAULT_REWORDED
from tests.mails import ALICE, ANSWERABLE, OFF_TOPIC, mail
from tests.programs import ROOT

NEW = ["--title", VAULT_LESSON.title, "--answer", VAULT_LESSON.answer, "--line", VAULT_LINE]


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir(exist_ok=True)
    return tmp_path / "data"


@pytest.fixture
def run(data, engine):
    def run(command, *arguments, text=None, status=0):
        app = import_module(f"bot.cli.{command}").app
        arguments = [*map(str, arguments), "--data-dir", str(data)]
        result = CliRunner().invoke(app, arguments, input=text, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_learn_then_diagnose_then_forget(run, tmp_path):
    (tmp_path / "list.mbox").write_text(exchange(1, "Vault locks", VAULT, "Set periodic_release."))
    (tmp_path / "note").write_text("a note")
    arguments = [tmp_path / "list.mbox", tmp_path / "note", "--public", "--no-train", "--links", "https://a.org/{id}"]
    first = run("learn", *arguments)
    assert "2 new, 0 known already, 0 automatic, 1 skipped" in first.stdout
    assert "note: it is no mbox" in first.stderr
    assert "0 new, 2 known" in run("learn", *arguments).stdout
    assert json.loads(run("diagnose", "--json", text=VAULT_REWORDED).stdout)["similar"] == [
        {"title": "Vault locks", "url": "https://a.org/1@example.org", "knobs": ["periodic_release"]}
    ]
    assert "neither" in run("forget", "alice", status=1).stderr
    assert "Removed 1 imported" in run("forget", ALICE).stdout
    assert "Vault locks" not in run("diagnose", text=VAULT_REWORDED).stdout
    assert "none before it" in run("train", "--rollback", status=1).stderr
    assert "no messages" in run("learn", tmp_path / "note", status=1).stderr


def test_a_new_cause_is_checked_listed_explained_and_used_with_the_sites_template(run, data):
    run("causes", "new", "vault", *NEW, "--dry-run")
    assert not (data / "site").exists()
    run("causes", "new", "vault", *NEW, "--step", "Swipe.", "--link", "Vault guide https://example.org/vault")
    assert "alice" not in (data / "site/causes/site/vault.toml").read_text()
    assert "1 files checked, 0 problems" in run("causes", "check").stdout
    assert "already" in run("causes", "new", "vault", *NEW, status=1).stderr
    assert "site/vault" in run("causes").stdout
    assert "https://example.org/vault" in run("explain", "site/vault").stdout
    (data / "site/templates").mkdir()
    (data / "site/templates/closing.txt").write_text("Yours, the lab\n")
    reply = run("diagnose", text=VAULT_LINE.replace("alice", "bob")).stdout
    assert "vault-unlock" in reply
    assert "Yours, the lab" in reply


def test_a_cause_from_a_ticket_shows_the_tickets_that_it_matches(run, desk):
    desk.receive(mail(f"condor says\n\n{VAULT_LINE}", Subject="First"), mail(), mail(VAULT_LINE, Subject="Third"))
    output = run("causes", "new", "vault", *NEW, "--ticket", 1).stdout
    assert "would answer: 2\n      3  Third\n      1  First" in output
    assert desk.ticket(1).cause == "site/vault"


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("causes/site/a.toml", 'title = "a"\nexplanation = 3', "a.toml: Expected `str`, got `int` - at `explanation`"),
        ("templates/ask.txt", "\n{% if %}", "ask.txt: Expected an expression"),
        ("templates/ask.txt", "{{ diagnosis.nothing }}", "nothing"),
    ],
)
def test_faults_in_the_sites_folder_are_named(run, data, name, text, problem):
    (data / "site" / name).parent.mkdir(parents=True)
    (data / "site" / name).write_text(text)
    assert problem in run("causes", "check", status=1).stdout
    with pytest.raises(CatalogueError, match=problem):
        run("diagnose", text=VAULT)


def test_replay_sets_the_bot_beside_people_and_stores_nothing(run, desk, tmp_path):
    (archive := tmp_path / "list.mbox").write_text(
        exchange(1, "Held", ANSWERABLE, "Raise request_memory.")
        + exchange(3, "Held too", ANSWERABLE, "No, set NETWORK_INTERFACE.")
        + exchange(5, "Kestrel", KESTREL, "Ask \x1b[31mus.")
        + letter(7, OFF_TOPIC, subject="Workshop")
    )
    trials = [json.loads(line) for line in run("replay", archive, "--json").stdout.splitlines()]
    assert [each["agreement"] for each in trials] == ["agrees", "differs", "unclear", "unclear"]
    report = run("replay", archive).stdout
    assert "People: Raise request_memory." in report
    assert "0.60         2         1         1         0" in report
    assert "\x1b" not in report
    assert desk.read(lambda connection: connection.exec_driver_sql("SELECT * FROM archived_messages").all()) == []


@pytest.mark.parametrize("command", [["diagnose", "-"], ["causes"], ["explain", "request_memory"]])
def test_without_a_data_directory_the_store_is_not_imported(engine, command):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bot", *command], cwd=ROOT, input=b"job held", capture_output=True
    )
    assert result.returncode == 0
    assert b"bot.cli" in result.stderr
    assert b"sqlalchemy" not in result.stderr
