import smtplib
import ssl
from contextlib import ExitStack

import pytest

from bot.mail.listener import Listener
from bot.settings import SettingsError
from bot.store import inbox
from tests.mails import ALICE, HELP, mail, send

OTHER = "ask@localhost"


@pytest.fixture
def listen(make_settings, database):
    with ExitStack() as listeners:
        yield lambda **sections: listeners.enter_context(Listener(make_settings(**sections), database)).ports


def stored(database):
    with database.read() as connection:
        return [inbox.get(connection, number + 1) for number in range(inbox.backlog(connection))]


def test_a_mail_is_stored_by_the_time_it_is_accepted(listen, database):
    raw = b"Subject: long\r\n\r\n" + b"x" * 200_000 + b"\r\n.leading dot\r\n"
    send(listen()["smtp"], raw, sender="", to="Help@Localhost")
    (arrival,) = stored(database)
    assert (arrival.raw, arrival.envelope) == (raw, {"sender": "", "recipients": [HELP]})


def test_mail_for_another_address_is_refused(listen):
    with pytest.raises(smtplib.SMTPRecipientsRefused, match="550"):
        send(listen()["smtp"], mail(), to="someone@example.org")


def test_a_failure_to_store_is_temporary_and_the_session_goes_on(listen, database):
    def rename(old, new):
        with database.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    with smtplib.SMTP("127.0.0.1", listen()["smtp"], "localhost") as session:
        rename("raw_copies", "away")
        with pytest.raises(smtplib.SMTPDataError, match="451"):
            session.sendmail(ALICE, [HELP], b"Subject: retried\r\n")
        rename("away", "raw_copies")
        session.sendmail(ALICE, [HELP], b"Subject: retried\r\n")
    assert len(stored(database)) == 1


def test_lmtp_answers_for_each_recipient_also_when_it_refuses(listen, database, monkeypatch):
    monkeypatch.setattr("bot.mail.sessions.MAX_MESSAGE_BYTES", 2000)
    ports = listen(mail={"addresses": [{"address": HELP}, {"address": OTHER}]})
    with smtplib.LMTP("127.0.0.1", ports["lmtp"], "localhost", timeout=60) as session:
        session.ehlo()
        for body, status in (("short", 250), ("long\n" * 1000, 552)):
            session.mail(ALICE)
            assert [session.rcpt(to)[0] for to in (HELP, "nobody@localhost", OTHER)] == [250, 550, 250]
            assert [session.data(bytes(mail(body)))[0], session.getreply()[0]] == [status, status]
    assert len(stored(database)) == 1


def test_starttls_can_be_required(listen, database, tls):
    port = listen(smtp={"certificate": tls.pem, "require_tls": True})["smtp"]
    with pytest.raises(smtplib.SMTPSenderRefused, match="530"):
        send(port, mail())
    with smtplib.SMTP("127.0.0.1", port, "localhost") as session:
        session.starttls(context=ssl.create_default_context(cafile=tls.ca_file))
        session.send_message(mail())
    assert len(stored(database)) == 1


def test_a_port_in_use_and_a_bad_certificate_are_named(listen, tls):
    port = listen()["smtp"]
    with pytest.raises(SettingsError, match=f"cannot listen for SMTP on 127.0.0.1:{port}"):
        listen(smtp={"port": port})
    with pytest.raises(SettingsError, match=r"smtp\.certificate"):
        listen(smtp={"certificate": tls.ca_file})
