"""IMAP against a real Dovecot."""

import getpass
import grp
import os
import secrets
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from imapclient import SEEN
from sqlalchemy.exc import OperationalError

from bot.mail.mailbox import fetch_unread, open_folder
from bot.settings import ImapSettings
from bot.store import inbox
from tests.desk import Queue
from tests.mails import ALICE, mail
from tests.programs import IS_ROOT, find_program, free_port, is_listening, require, running, server_folder, wait_for

CONFIG = """\
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {login_user}
first_valid_uid = 1
auth_failure_delay = 0
ssl_cert = <{pem}
ssl_key = <{pem}
mail_location = maildir:{folder}/mail/%u
passdb {{
  driver = static
  args = password=hunter2
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/home/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls}
  }}
  inet_listener imaps {{
    port = {tls}
  }}
}}
"""


@pytest.fixture(scope="module")
def dovecot(tls):
    program = require(find_program("dovecot"), "Dovecot is not installed")
    ports = {"starttls": free_port(), "tls": free_port()}
    if IS_ROOT:
        users = {"user": "dovecot", "group": "dovecot", "login_user": "dovenull"}
    else:
        users = {"user": getpass.getuser(), "group": grp.getgrgid(os.getgid()).gr_name, "login_user": getpass.getuser()}
    with server_folder("dovecot") as folder:
        (folder / "dovecot.conf").write_text(CONFIG.format(folder=folder, pem=tls.pem, **users, **ports))
        with running([program, "-F", "-c", folder / "dovecot.conf"]):
            wait_for(lambda: is_listening(ports["tls"]), "Dovecot to start")
            yield ports


@pytest.fixture
def mailbox(dovecot, tls):
    login = {"username": secrets.token_hex(4), "password": "hunter2"}
    section = {"host": "127.0.0.1", "port": dovecot["tls"], "ca_file": tls.ca_file, "poll_seconds": 0.05, **login}

    def put(message, **options):
        with open_folder(ImapSettings(**section)) as client:
            client.append("INBOX", bytes(message), **options)

    def unread():
        with open_folder(ImapSettings(**section)) as client:
            return len(client.search("UNSEEN"))

    return SimpleNamespace(section=section, settings=ImapSettings(**section), put=put, unread=unread)


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_the_service_drafts_what_arrives_unread(start_service, mailbox, dovecot, security):
    mailbox.put(mail(Subject="Read long ago"), flags=[SEEN])
    service = start_service(imap=mailbox.section | {"security": security, "port": dovecot[security]})
    mailbox.put(mail())
    wait_for(lambda: mailbox.unread() == 0, "the mail to be marked as read")
    (ticket,) = Queue(service.database).wait_for_tickets()
    assert (ticket.subject, ticket.asker, ticket.verdict) == ("Trouble", ALICE, "answer")


def test_a_mail_stays_unread_until_it_is_stored(mailbox, desk, monkeypatch):
    def full_disk(*arguments, **options):
        raise OperationalError("", None, OSError("disk full"))

    mailbox.put(mail())
    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr(inbox, "accept", full_disk)
        fetch_unread(mailbox.settings, desk.database)
    assert mailbox.unread() == 1
    fetch_unread(mailbox.settings, desk.database)
    assert (mailbox.unread(), desk.receive().verdict) == (0, "answer")


def test_a_mail_that_also_came_by_smtp_is_one_message(mailbox, desk):
    message = mail()
    mailbox.put(message)
    fetch_unread(mailbox.settings, desk.database)
    desk.receive(message)
    assert len(desk.thread()) == 1


def test_an_old_mail_keeps_its_age_and_an_oversized_one_goes_to_a_person(mailbox, desk, monkeypatch):
    monkeypatch.setattr("bot.mail.mailbox.MAX_MESSAGE_BYTES", 5000)
    last_week = int(time.time()) - 7 * 86400
    mailbox.put(mail("long\n" * 2000), msg_time=datetime.fromtimestamp(last_week, UTC))
    fetch_unread(mailbox.settings, desk.database)
    ticket = desk.receive()
    assert (ticket.created_at, ticket.subject, ticket.rule) == (last_week, "Trouble", "unreadable")
    assert "still in the mailbox" in ticket.trouble


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"password": "not-it"}, "Authentication failed"),
        ({"ca_file": None}, "certificate verify failed"),
        ({"folder": "Nowhere"}, "Nowhere"),
    ],
)
def test_a_failure_is_logged_with_its_reason(mailbox, database, caplog, change, reason):
    assert not fetch_unread(ImapSettings(**mailbox.section | change), database)
    assert reason in caplog.text
    assert "not-it" not in caplog.text
