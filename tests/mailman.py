"""A real Mailman 3 on loopback."""

import os
import shutil
import smtplib
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.mails import ALICE, LIST, send
from tests.programs import ROOT, find_program, free_port, is_listening, require, running, wait_for

CONFIG = """\
[mailman]
layout: here
site_owner: owner@example.org

[paths.here]
var_dir: {folder}/var

[mta]
incoming: mailman.mta.null.NullMTA
smtp_host: 127.0.0.1
smtp_port: {relay_port}
lmtp_host: 127.0.0.1
lmtp_port: {lmtp_port}

[dmarc]
org_domain_data_url: file:///dev/null
"""
BUSY_RUNNERS = ("in", "lmtp", "out", "pipeline", "virgin")
IDLE_RUNNERS = ("archive", "bounces", "command", "digest", "nntp", "rest", "retry", "task")

# Munging every author, as for DMARC, needs no look-up in the DNS.
CREATE_LIST = """\
from mailman.app.lifecycle import create_list
from mailman.interfaces.domain import IDomainManager
from mailman.interfaces.mailinglist import DMARCMitigateAction, ReplyToMunging
from mailman.interfaces.usermanager import IUserManager
from mailman.utilities.datetime import now
from zope.component import getUtility


def create(address, *members):
    getUtility(IDomainManager).add(address.partition("@")[2])
    mailing_list = create_list(address)
    mailing_list.send_welcome_message = False
    mailing_list.digests_enabled = False
    mailing_list.reply_goes_to_list = ReplyToMunging.point_to_list
    mailing_list.dmarc_mitigate_action = DMARCMitigateAction.munge_from
    mailing_list.dmarc_addresses = ["^.*"]
    for member in members:
        subscriber = getUtility(IUserManager).create_address(member)
        subscriber.verified_on = now()
        mailing_list.subscribe(subscriber)
"""


class Mailman:
    def __init__(self):
        self.lmtp_port = free_port()

    def post(self, message, sender=ALICE):
        send(self.lmtp_port, message, sender=sender, to=LIST, client=smtplib.LMTP)


@contextmanager
def running_mailman(folder, relay_port, members, *, bot=None, archives=False):
    """Serves the list LIST, and hands all its mail to the relay. With `archives` it keeps a Maildir of the posts.

    The bot joins by the script in deploy/.
    """
    program = require(find_program("mailman", "/opt/condorbot-mailman/bin"), "Mailman 3 is not installed")
    mailman = Mailman()
    busy = BUSY_RUNNERS + ("archive",) * archives
    config = CONFIG.format(folder=folder, relay_port=relay_port, lmtp_port=mailman.lmtp_port)
    config += "".join(f"\n[runner.{name}]\nsleep_time: 0.1s\n" for name in busy)
    config += "".join(f"\n[runner.{name}]\nstart: no\n" for name in IDLE_RUNNERS if name not in busy)
    config += "\n[archiver.prototype]\nenable: yes\n" * archives
    (folder / "mailman.cfg").write_text(config)
    (folder / "new_list.py").write_text(CREATE_LIST)
    environment = os.environ | {"MAILMAN_CONFIG_FILE": str(folder / "mailman.cfg"), "PYTHONPATH": str(folder)}
    shutil.copy(ROOT / "deploy" / "mailman" / "subscribe_bot.py", folder)
    for script in [["new_list.create", LIST, *members]] + [["subscribe_bot.subscribe", LIST, bot]] * bool(bot):
        subprocess.run([program, "--run-as-root", "shell", "--run", *script], check=True, cwd=folder, env=environment)
    # The master in the foreground, since `mailman start` would leave a daemon behind a killed test.
    with running([Path(program).resolve().with_name("master")], cwd=folder, env=environment):
        wait_for(lambda: is_listening(mailman.lmtp_port), "Mailman to start")
        yield mailman
