"""Each target gives a function of bytes, which must raise nothing, and the seeds to start from."""

import contextlib
import gzip
import io
import json
import zipfile
from email.message import EmailMessage
from functools import cached_property

from bot.mail.channel import MailChannel
from bot.replies import render_text
from bot.settings import load_settings
from bot.slack.text import as_typed
from bot.store.records import Arrival
from classifiers.engine import load_engine
from knowledge.archives import read_archives
from knowledge.archives.quoting import first_question, split_reply
from knowledge.parsers.facts import Facts
from knowledge.posts.post import UnreadableError
from tests import samples

LOG = samples.daemon_log(400)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def mails():
    mail = EmailMessage()
    mail["From"], mail["To"] = "Ana via Users <users@example.org>", "help@localhost"
    mail["Subject"], mail["Date"] = "Re: héld", "Sat, 09 Mar 2024 08:15:02 +0100"
    mail["Message-ID"], mail["References"] = "<b@example.org>", "<a@example.org>"
    mail["List-Post"], mail["Reply-To"] = "<mailto:users@example.org>", "ana@example.org"
    mail.set_content(f"> It is \n> held\n\n{LOG}", params={"format": "flowed"})
    yield mail.as_bytes()
    mail.add_alternative(f"<table><tr><td><pre>{LOG}</pre></table>", subtype="html")
    mail.add_attachment(gzip.compress(LOG.encode()), maintype="application", subtype="gzip", filename="Stärter.gz")
    yield mail.as_bytes()


def files(_):
    reader = load_engine().reader

    def read(data):
        with contextlib.suppress(UnreadableError):
            reader.file("input", io.BytesIO(data))

    return read, [*mails(), LOG.encode("utf-16"), gzip.compress(LOG.encode()), zipped({"a": LOG}), b"<html><p>a</p>"]


def mail(scratch):
    engine, channel = load_engine(), MailChannel(load_settings(data_dir=scratch))
    envelope = {"sender": "ana@example.org", "recipients": ["help@localhost"]}

    def read(data):
        arrival = Arrival(id=1, channel="mail", raw=data, envelope=envelope, received_at=0, attempts=0)
        with contextlib.suppress(UnreadableError):
            channel.read(arrival, engine)
        channel.salvage(arrival)

    return read, list(mails())


def pastes(_):
    """Slack's unescaping, repair, every parser, the patterns, the ranking and the reply."""
    engine = load_engine()
    parsers = [name for name, member in vars(Facts).items() if isinstance(member, cached_property)]

    def read(data):
        post = engine.reader.text(as_typed(data.decode(errors="replace")))
        facts = engine.study(post).facts
        for parser in parsers:
            getattr(facts, parser)
        render_text(engine.diagnose(post))

    examples = [example for cause in engine.catalogue.causes.values() for example in cause.examples[:2]]
    return read, [text.encode() for text in (*examples, samples.event_log(1), samples.dagman_log(900))]


def archives(scratch):
    def read(data):
        (scratch / "archive").write_bytes(data)
        list(read_archives([scratch / "archive"]))
        text = data.decode(errors="replace")
        split_reply(text)
        first_question(text)

    mbox = b"".join(b"From ana at example.org  Sat Mar  9 08:15:02 2024\n" + each + b"\n" for each in mails())
    page = (
        b"<!-- MHonArc v2.6 -->\n<!--X-Subject: held -->\n<!--X-Date: Sat, 9 Mar 2024 08:15:02 &#45;0600 -->\n"
        b"<!--X-Message-Id: a@x -->\n<html><!--X-Body-of-Message--><pre>a</pre><!--X-Body-of-Message-End--></html>"
    )
    day = [{"type": "message", "user": "U1", "ts": "1.2", "thread_ts": "1.1", "text": "a &lt; <http://b|b>"}]
    export = {"channels.json": json.dumps([{"id": "C1", "name": "help"}]), "help/2024-03-09.json": json.dumps(day)}
    return read, [
        mbox,
        gzip.compress(mbox),
        page,
        zipped({**export, "users.json": "[]"}),
        b"Yes.\n\nAna wrote:\n> Why?",
    ]


TARGETS = {target.__name__: target for target in (files, mail, pastes, archives)}
