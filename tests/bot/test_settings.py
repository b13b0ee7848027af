import re

import pytest

from bot.settings import Settings, SettingsError, load_settings
from tests.programs import ROOT


@pytest.fixture
def load(tmp_path):
    def load(text="", encoding="utf-8", **options):
        (tmp_path / "condorbot.toml").write_text(text, encoding=encoding)
        return load_settings(data_dir=tmp_path, **options)

    return load


def test_by_default_nothing_listens_outside_and_nothing_leaves(load):
    settings = load()
    assert (settings.smtp.host, settings.relay.host, settings.imap.host) == ("127.0.0.1", None, None)
    assert [(each.address, each.mode) for each in settings.mail.addresses] == [("help@localhost", "draft")]


def test_options_beat_variables_which_beat_the_file(load, monkeypatch):
    monkeypatch.setenv("CONDORBOT_SMTP_PORT", "2")
    monkeypatch.setenv("CONDORBOT_SMTP_LMTP_PORT", "2")
    smtp = load('[smtp]\nhost = "::1"\nport = 1\nlmtp_port = 1', smtp={"port": 0, "host": None}).smtp
    assert (smtp.host, smtp.lmtp_port, smtp.port) == ("::1", 2, 0)


def test_a_file_as_windows_saves_it(load):
    text = '[[mail.lists]]\r\naddress = " Users@Example.org"\r\n'
    assert load(text, "utf-8-sig").mail.lists[0].address == "users@example.org"
    with pytest.raises(SettingsError, match="must be saved as UTF-8"):
        load(text, "utf-16")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[smpt]\nport = 1", "smpt: no such setting"),
        ('[relay]\npasword = "hunter2"', "relay.pasword: no such setting"),
        ('[smtp]\nport = "hunter2"', "smtp.port: Input should be a valid integer"),
        ('[[mail.lists]]\naddress = "a@b"\nmode = "on"', "mail.lists.0.mode: Input should be 'draft' or 'auto'"),
        ('[[mail.lists]]\naddress = "help@localhost"', "mail: an address stands more than once"),
        ('[database]\nurl = "mysql://a:hunter2@b/c"', "database.url: must start with postgresql://"),
        ('[relay]\npassword = "hunter2"', "relay: username and password go together"),
        ('[relay]\nhost = "mx.example.org"\nsecurity = "none"\nusername = "a"\npassword = "hunter2"', "in the clear"),
        ("[smtp]\nrequire_tls = true", "need a certificate"),
        ("[relay]\npassword = hunter2", "condorbot.toml: Invalid value (at line 2"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(load, text, message):
    with pytest.raises(SettingsError, match=re.escape(message)) as failure:
        load(text)
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("name", ["CONDORBOT_RELAY_PASWORD", "CONDORBOT_DATADIR"])
def test_an_unknown_variable_is_named(load, monkeypatch, name):
    monkeypatch.setenv(name, "hunter2")
    with pytest.raises(SettingsError, match=f"^{name}: no such setting$"):
        load()


def test_a_list_in_a_variable_is_json(load, monkeypatch):
    monkeypatch.setenv("CONDORBOT_MAIL_ADDRESSES", '[{"address": "a@example.org"}]')
    assert load().mail.addresses[0].address == "a@example.org"
    monkeypatch.setenv("CONDORBOT_MAIL_ADDRESSES", "a@example.org")
    with pytest.raises(SettingsError, match="mail"):
        load()


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(SettingsError, match=r"missing\.toml: No such file"):
        load_settings(tmp_path / "missing.toml")


def test_secrets_are_not_printed(load, monkeypatch):
    monkeypatch.setenv("CONDORBOT_RELAY_PASSWORD", "123456")
    settings = load('[database]\nurl = "postgresql://a:123456@b/c"\n[relay]\nusername = "bot"')
    assert settings.relay.password.get_secret_value() == "123456"
    assert "123456" not in f"{settings!r} {settings.model_dump_json()}"


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    for name, field in Settings.model_fields.items():
        for setting in [f"{name}.{key}" for key in getattr(field.annotation, "model_fields", ())] or [name]:
            assert f"`{setting}`" in page
