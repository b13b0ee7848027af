import pytest

from bot.operations import checks
from tests.bot.slack.standin.server import APP_TOKEN, BOT_TOKEN, running_slack
from tests.desk import condorbot
from tests.programs import free_port
from tests.relay import running_relay


@pytest.fixture
def check(make_settings, engine):
    def run(name, **sections):
        result = checks.CHECKS[name](make_settings(**sections))
        return f"{result.status}: {result.detail} {result.mend}"

    return run


def test_the_command_lists_each_part_and_fails_if_one_does(tmp_path, engine):
    port = free_port()
    (tmp_path / "condorbot.toml").write_text(
        f'[database]\nurl = "postgresql://bot:hunter2@127.0.0.1:{port}/bot"\n'
        f'[imap]\nhost = "127.0.0.1"\nport = {port}\nusername = "bot"\npassword = "hunter2"\n'
    )
    result = condorbot("check", "--data-dir", tmp_path)
    statuses = dict(line.split()[:2] for line in result.stdout.splitlines() if line[0].isalpha())
    assert statuses == {
        "database": "failed",
        "smtp": "ok",
        "relay": "off",
        "imap": "failed",
        "slack": "off",
        "model": "ok",
    }
    assert result.returncode == 1
    assert all(words in result.stdout for words in ("Check database.url", "Check imap.host"))
    assert "hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_the_database_is_tried_and_left_as_it_was(make_site, kind):
    empty = make_site(kind)
    assert [checks.CHECKS["database"](empty).detail.endswith("first start") for _ in range(2)] == [True, True]
    assert checks.CHECKS["database"](make_site(kind, populated=True)).detail.endswith("schema 0001")


def test_a_read_only_or_newer_database_fails(check, postgres, database):
    url = f"{postgres.create_database()}?options=-c%20default_transaction_read_only%3Don"
    assert "read-only" in check("database", database={"url": url})
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    assert check("database").startswith("failed: it was written by a newer")


def test_the_relay_is_tried_without_sending(check, relay, tls):
    assert check("relay", relay=relay.settings).startswith("ok")
    assert relay.envelopes == []
    assert "Set relay.security" in check("relay", relay=relay.settings | {"security": "starttls"})
    assert "Check relay.host" in check("relay", relay=relay.settings | {"port": free_port()})
    with running_relay(tls_context=tls.server, auth_required=True) as strict:
        secure = strict.settings | {"security": "starttls"}
        assert "relay.ca_file" in check("relay", relay=secure)
        secure["ca_file"] = tls.ca_file
        assert "Set relay.username" in check("relay", relay=secure)
        assert "Check relay.username" in check("relay", relay=secure | {"username": "bot", "password": "wrong"})


def test_slacks_tokens_are_tried(check):
    with running_slack() as slack:
        section = {"bot_token": BOT_TOKEN, "app_token": APP_TOKEN, "api_url": f"{slack.url}/api"}
        assert check("slack", slack=section).startswith("ok")
        assert "Copy the Bot User OAuth Token" in check("slack", slack=section | {"bot_token": "xoxb-revoked"})
        assert slack.shown == []


def test_a_broken_cause_and_a_bad_certificate_are_named(check, tmp_path, tls):
    (tmp_path / "data/site/causes/site").mkdir(parents=True)
    (tmp_path / "data/site/causes/site/quota.toml").write_text("title = ")
    assert "quota.toml" in check("model")
    assert check("smtp", smtp={"certificate": tls.ca_file}).startswith("failed: smtp.certificate")
