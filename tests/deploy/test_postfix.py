"""A Postfix of the test's own, on loopback, with the settings of deploy/postfix."""

import smtplib
import subprocess

import pytest

from bot.mail.listener import Listener
from bot.settings import load_settings
from tests.mails import ALICE, ANSWERABLE, mail, send
from tests.programs import IS_ROOT, ROOT, find_program, free_port, require, server_folder, wait_for

SITE = load_settings(ROOT / "deploy" / "condorbot.toml")
BOT = SITE.mail.addresses[0].address
MAIN = """\
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = mx.example.org
mydestination = example.org
mynetworks = 127.0.0.1
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
alias_maps =
default_transport = error
local_transport = error
smtp_dns_support_level = disabled
lmtp_dns_support_level = disabled
smtpd_peername_lookup = no
"""
MASTER = """\
127.0.0.1:{port} inet n - n - - smtpd
pickup unix n - n 60 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
flush unix n - n - 0 flush
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
lmtp unix - - n - - lmtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""


class Postfix:
    def __init__(self, folder):
        self.folder, self.port, self.lmtp_port = folder, free_port(), free_port()

    def run(self, program, *arguments):
        subprocess.run([find_program(program), "-c", self.folder / "etc", *arguments], check=True)

    def wait_for_log(self, words):
        wait_for(lambda: words in (self.folder / "log").read_text(), f"Postfix to log {words}")


@pytest.fixture
def postfix(example):
    require(find_program("postfix") and IS_ROOT, "Postfix is not installed, or the tests are not run as root")
    with server_folder("root") as folder:
        server, etc = Postfix(folder), folder / "etc"
        etc.mkdir()
        (folder / "queue").mkdir()
        (etc / "main.cf").write_text(MAIN.format(folder=folder) + example("postfix/main.cf", {"/etc/postfix": etc}))
        (etc / "master.cf").write_text(MASTER.format(port=server.port))
        transport = example("postfix/condorbot-transport", {f":{SITE.smtp.lmtp_port}": f":{server.lmtp_port}"})
        (etc / "condorbot-transport").write_text(transport)
        server.run("postfix", "start")
        try:
            yield server
        finally:
            server.run("postfix", "stop")


def test_postfix_keeps_a_mail_while_the_bot_is_down_and_delivers_it_whole(postfix, make_desk):
    long_line = "Requirements = " + " && ".join(f"(TARGET.Has{number} == true)" for number in range(100))
    raw = f"From: {ALICE}\nSubject: Held\n\n{ANSWERABLE}\n{long_line}\n".replace("\n", "\r\n").encode()
    send(postfix.port, raw, to=BOT)
    postfix.wait_for_log("status=deferred")
    with pytest.raises(smtplib.SMTPRecipientsRefused, match="550"):
        send(postfix.port, mail(), to="no-such-user@example.org")

    desk = make_desk(mail={"addresses": [{"address": BOT}]}, smtp={"lmtp_port": postfix.lmtp_port})
    with Listener(desk.settings, desk.database):
        postfix.run("postqueue", "-f")
        postfix.wait_for_log("status=sent")
    ticket = desk.receive()
    assert (ticket.asker, ticket.venue, ticket.verdict) == (ALICE, BOT, "answer")
    assert long_line in desk.thread()[0].post.body
