"""Archives that Mailman and MHonArc wrote."""

import subprocess

import pytest

from bot.learning.messages import Origin, read_messages
from knowledge.archives import read_archives
from knowledge.archives.threads import group_threads, read_conversation
from tests.archives import letter, quoting
from tests.lessons import KESTREL
from tests.mailman import running_mailman
from tests.mails import ALICE, ANSWERABLE, LIST, follow_up, mail
from tests.programs import find_program, require, wait_for

BOB = "bob@example.org"
SUBJECT = "Jöbs -- held & <stuck>"
ANSWER = "Raise request_memory."


def conversation_in(path, engine):
    messages = list(read_messages(read_archives([path]), engine.reader, Origin()))
    [thread] = group_threads(messages)
    return [each.author for each in thread], read_conversation(thread)


def test_mailman_archive(school, relay, engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mailman")
    question = mail(ANSWERABLE, To=LIST, Subject="Held")
    answer = follow_up(question, f"{ANSWER}\n\n{quoting(ANSWERABLE)}", From=f"Bob <{BOB}>", To=LIST, Subject="Re: Held")
    thanks = follow_up(answer, f"Thanks, that fixed it.\n\n{quoting(ANSWER, 'Bob')}", To=LIST, Subject="Re: Held")
    archive = folder / "var/archives/prototype" / LIST
    with running_mailman(folder, relay.port, [ALICE, BOB], archives=True) as mailman:
        for count, (message, sender) in enumerate([(question, ALICE), (answer, BOB), (thanks, ALICE)], 1):
            mailman.post(message, sender)
            wait_for(lambda count=count: len(list(archive.glob("new/*"))) == count, "the post to be archived")

    authors, read = conversation_in(archive, engine)
    assert (authors[0], sorted(authors)) == (ALICE, [ALICE, ALICE, BOB])
    assert (read.title, read.question, read.answers) == ("Held", ANSWERABLE.strip(), (ANSWER,))
    assert read.outcome == "solved"

    school.learn(archive, public=True, links="https://example.org/message/{hash}/")
    [thread] = school.threads()
    first = next(text for text in (path.read_text() for path in archive.glob("new/*")) if "wrote:" not in text)
    assert f"Message-ID-Hash: {thread.url.split('/')[-2]}\n" in first
    assert (thread.cause, thread.linkable) == ("limits/memory-exceeded", True)


@pytest.mark.parametrize("content_type", ["text/plain", "text/plain; format=flowed"])
def test_mhonarc_pages(school, engine, tmp_path, content_type):
    mhonarc = require(find_program("mhonarc"), "MHonArc is not installed")
    subject = "[users] =?utf-8?q?J=C3=B6bs?= -- held & <stuck>"
    asker = "Alice Ames <alice.ames-x@example.org>"
    reply = f"{ANSWER}\n\n{quoting(KESTREL)}"
    (tmp_path / "list.mbox").write_text(
        letter(1, f"{KESTREL} <192.0.2.1:9618> é", subject=subject, sender=asker)
        + letter(2, reply, subject=subject, sender=BOB, parent=1, Content_Type=content_type)
    )
    (pages := tmp_path / "archive" / "2024-March").mkdir(parents=True)
    subprocess.run([mhonarc, "-quiet", "-spammode", "-outdir", pages, tmp_path / "list.mbox"], check=True)

    authors, read = conversation_in(pages, engine)
    assert authors == ["alice.ames-x@example.org", BOB]
    assert (read.title, read.question, read.answers) == (SUBJECT, f"{KESTREL} <192.0.2.1:9618> é", (ANSWER,))
    assert conversation_in(pages / "msg00001.html", engine)[1].question == KESTREL

    school.learn(pages.parent, public=True, links="https://example.org/{page}")
    assert school.learn(tmp_path / "list.mbox").new == 0
    assert [each.url for each in school.threads()] == ["https://example.org/2024-March/msg00000.html"]
