import gzip
import re
import smtplib
import socket
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.mail.listener import Listener
from bot.mail.salvaging import salvage_post
from bot.store import inbox
from knowledge.posts import limits
from knowledge.posts.limits import MAX_MESSAGE_BYTES, MB
from tests import samples
from tests.desk import Queue, service_process
from tests.mails import ALICE, HELP, TOKEN, mail, send
from tests.operations.extremes import BODIES, nested, packed_gigabyte, with_body, with_files
from tests.programs import ROOT, find_program, require, wait_for


def test_extreme_mails_are_dealt_with_under_a_cap_on_memory_and_time(tmp_path, database, engine):
    """The kernel kills the service past 120 s of processor time, and refuses it memory past 1.5 GB."""
    under = [require(find_program("prlimit"), "util-linux is not installed"), "--cpu=120", f"--data={1536 * MB}"]
    thrice = gzip.compress(gzip.compress(gzip.compress(b"log")))
    past_a_limit = {
        "nested more than 20 deep": nested(50_000),
        "more than 200 parts": with_files((f"{number}.log", b"log") for number in range(700)),
        "unpacks to more than 256 MB": with_files([("log.gz", packed_gigabyte())]),
        "more than 2,000,000 lines": with_body(BODIES["empty lines"](30 * MB)),
        "nested more than 3 deep": with_files([("log.gz", gzip.compress(thrice))]),
    }
    command = ["serve", "--data-dir", tmp_path / "data", "--smtp-port", 0]
    # The numerical libraries reserve memory for each core.
    with service_process(tmp_path / "log", *command, under=under, OMP_NUM_THREADS="1") as service:
        with smtplib.SMTP("127.0.0.1", service.ports["smtp"], "localhost") as session:
            session.helo()  # so that it declares no size
            with pytest.raises(smtplib.SMTPDataError, match=r"552.*larger than 32 MB"):
                session.sendmail(ALICE, [HELP], b"x" * MAX_MESSAGE_BYTES)
        for raw in past_a_limit.values():
            send(service.ports["smtp"], raw)
        for name in ("one line", "sentences"):
            send(service.ports["smtp"], with_body(BODIES[name](30 * MB), Subject=name))
        queue = Queue(database)
        wait_for(lambda: service.poll() is not None or len(queue.tickets()) == 7, "seven tickets", timeout=600)
        assert service.poll() is None
    tickets = queue.tickets()
    for words, ticket in zip(past_a_limit, tickets, strict=False):
        assert words in f"{ticket.trouble} {queue.thread(ticket.id)[0].post.unread}"
    assert [(ticket.verdict, ticket.trouble) for ticket in tickets[5:]] == [("answer", "")] * 2


def test_an_unreadable_mail_keeps_its_text_attachments_masked(desk):
    log = samples.daemon_log(300_000, 1) + f"the last line, with {TOKEN}\n"
    files = [("Starter.log", log.encode()), ("Windows.log", "Zugriff verweigert\r\n".encode("utf-16"))]
    files += [("core.gz", gzip.compress(log.encode())), *((f"{number}.out", b"done") for number in range(250))]
    ticket = desk.receive(with_files(files))
    kept = desk.thread()[0].post.body
    assert (ticket.state, ticket.rule) == ("open", "unreadable")
    assert all(words in kept for words in ("went on hold", log[:200], "the last line", "verweigert", "249.out"))
    assert kept.count("ask the sender") == 1
    assert TOKEN[-20:] not in kept


def test_of_a_huge_unreadable_mail_both_ends_are_kept():
    (part,) = salvage_post(with_body(BODIES["sentences"](9 * MB) + b"The end")).parts
    assert part.text.startswith("My job went on hold")
    assert part.text.endswith("The end\n")
    assert sum(len(each.text) for each in part.excerpts) == limits.WHOLE_TEXT_CHARACTERS


@pytest.fixture
def listen(make_settings, database):
    with ExitStack() as listeners:
        yield lambda **smtp: listeners.enter_context(Listener(make_settings(smtp=smtp), database))


def test_a_connection_too_many_is_told_to_come_back(listen):
    ports = listen(max_connections=2).ports

    def greeting():
        with socket.create_connection(("127.0.0.1", ports["smtp"])) as connection:
            return connection.recv(3)

    with smtplib.SMTP("127.0.0.1", ports["smtp"], "localhost") as first:
        with smtplib.LMTP("127.0.0.1", ports["lmtp"], "localhost"):
            assert greeting() == b"421"
            first.send_message(mail())
        wait_for(lambda: greeting() == b"220", "a free connection")


def test_mail_past_the_rate_waits_for_the_next_minute(listen, database, monkeypatch):
    port = listen(max_per_minute=3).ports["smtp"]
    monkeypatch.setattr("bot.mail.sessions.monotonic", lambda: 1000)
    for _ in range(3):
        send(port, mail())
    with pytest.raises(smtplib.SMTPSenderRefused, match="451"):
        send(port, mail())
    monkeypatch.setattr("bot.mail.sessions.monotonic", lambda: 1061)
    send(port, mail())
    assert Queue(database).read(inbox.backlog) == 4


def test_large_mails_at_once_take_turns(listen, monkeypatch):
    monkeypatch.setattr("bot.mail.sessions.MAX_BYTES_IN_FLIGHT", MB)
    listener = listen()
    port, large = listener.ports["smtp"], with_body(BODIES["sentences"](MB * 2 // 3))

    def status():
        try:
            send(port, large)
        except smtplib.SMTPDataError as error:
            return error.smtp_code
        return 250

    with smtplib.SMTP("127.0.0.1", port, "localhost") as stalled:
        stalled.ehlo()
        assert [stalled.mail(ALICE)[0], stalled.rcpt(HELP)[0], stalled.docmd("DATA")[0]] == [250, 250, 354]
        stalled.send(large)
        wait_for(lambda: listener.load.free_bytes < MB // 2, "the first mail to be read")
        assert status() == 452
        stalled.close()
    wait_for(lambda: status() == 250, "room for the mail")


def test_a_mail_arrives_byte_for_byte(listen, database, monkeypatch):
    received = []
    monkeypatch.setattr("bot.mail.listener.accept_mail", lambda database, raw, envelope: received.append(raw))
    lines = st.sampled_from([b"", b".", b"..", b".a", b"a.", b"\xff", b"a\rb", b"." * 70_000, b"x" * 65_535])
    with smtplib.SMTP("127.0.0.1", listen().ports["smtp"], "localhost") as session:

        @settings(derandomize=True, deadline=None, max_examples=60)
        @given(st.lists(lines, min_size=1, max_size=6))
        def arrives(chosen):
            raw = b"".join(line + b"\r\n" for line in chosen)
            session.sendmail(ALICE, [HELP], raw)
            assert received.pop() == raw

        arrives()


def test_the_page_of_limits_has_those_on_input():
    page = (ROOT / "docs" / "limits.md").read_text()
    stated = {
        name: figure for figure, name in re.findall(r"\| ([\d,]+(?: [KMG]B)?)[^|]*\|[^|]*\| `([A-Z_]+)` \|", page)
    }
    units = {"": 1, "KB": 1024, "MB": MB, "GB": 1024 * MB}
    for name in (name for name in vars(limits) if name.isupper() and name != "MB"):
        number, _, unit = stated[name].partition(" ")
        assert int(number.replace(",", "")) * units[unit] == getattr(limits, name)
