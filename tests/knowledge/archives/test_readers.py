import gzip
import io
import json
import mailbox
import zipfile
from email import message_from_bytes

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from knowledge.archives import ChatMessage, Damage, Mail, mbox, read_archives
from knowledge.archives.pages import page_as_mail
from knowledge.posts.post import UnreadableError
from tests.archives import letter, slack_export

quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

PIPERMAIL = b"""\
From alice at example.org  Mon Mar  4 10:00:00 2024
From: alice at example.org (Ames, Alice (IT))
Date: Mon, 4 Mar 2024 10:00:00 +0000
Subject: [users] Held
Message-ID: <1@example.org>

It broke.

From the log at 10:15:02 it seems
that all is lost.
-------------- next part --------------
An HTML attachment was scrubbed...
URL: <http://lists.example.org/attachments/1.html>

From bob at example.org  Mon Mar  4 11:00:00 2024
From: bob at example.org (Bob)
Subject: [users] Held

Try again.
"""
THREE = "".join(letter(number, f"Körper {number}") for number in range(3))


def bodies(entries):
    return [each.raw.replace(b"\r\n", b"\n").partition(b"\n\n")[2].decode().strip() for each in entries]


def read(path, data=None):
    if data is not None:
        path.write_bytes(data)
    return list(read_archives([path]))


def test_pipermail_gets_its_senders_back_and_loses_its_stubs(tmp_path):
    first, _ = entries = read(tmp_path / "2024-March.txt.gz", gzip.compress(PIPERMAIL))
    assert message_from_bytes(first.raw)["From"] == '"Ames, Alice (IT)" <alice@example.org>'
    assert bodies(entries) == ["It broke.\n\nFrom the log at 10:15:02 it seems\nthat all is lost.", "Try again."]


@pytest.mark.parametrize(
    "data",
    [
        THREE.encode(),
        THREE.encode("utf-8-sig"),
        THREE.encode("utf-16"),
        THREE.replace("\n", "\r\n").encode(),
        THREE.replace("\n", "\r").encode(),
        f"\n\n{THREE}".encode(),
        f"Archive of the users' list\n\n{THREE}".encode(),
        gzip.compress(gzip.compress(THREE.encode())),
    ],
    ids=["plain", "bom", "utf-16", "crlf", "cr", "blank lines", "title", "gzipped twice by a download"],
)
def test_an_mbox_is_read_however_it_was_saved(tmp_path, data):
    assert bodies(read(tmp_path / "list", data)) == ["Körper 0", "Körper 1", "Körper 2"]


@quick
@given(st.lists(st.lists(st.sampled_from(["From here", "From a 10:00:00", "", "To: x", "é"]), max_size=6), min_size=1))
def test_what_the_standard_library_writes_comes_back(tmp_path, texts):
    (path := tmp_path / "box").unlink(missing_ok=True)
    box = mailbox.mbox(path)
    for lines in texts:
        box.add(b"Subject: s\n\n" + "\n".join(lines).encode())
    box.close()
    assert bodies(read(path)) == ["\n".join(lines).strip() for lines in texts]


def test_a_cut_off_gzip_gives_what_it_has_and_says_so(tmp_path):
    packed = gzip.compress("".join(letter(number, f"text {number**9}") for number in range(100)).encode())
    *mails, damage = read(tmp_path / "list.gz", packed[: len(packed) // 2])
    assert len(mails) > 30
    assert "cut off" in damage.reason


def test_an_oversized_message_costs_only_itself(monkeypatch):
    monkeypatch.setattr(mbox, "MAX_MESSAGE_BYTES", 1000)
    entries = mbox.read_mbox("list", io.BytesIO((letter(1, "x\n" * 999) + letter(2, "small")).encode()))
    assert list(map(type, entries)) == [Damage, Mail]


def test_folders_give_their_mails_and_nothing_else(tmp_path):
    maildir = mailbox.Maildir(tmp_path / "Maildir")
    maildir.add("Subject: s\nFrom: a@example.org\n\ninbox")
    maildir.add_folder("Old").add("Subject: s\nFrom: a@example.org\n\nold")
    (tmp_path / "Maildir/tmp/half").write_text("From: a@example.org\n\nhalf written")
    (tmp_path / "Maildir/dovecot-uidlist").write_text("3 V1 N2")
    (tmp_path / "saved.EML").write_text("From: a@example.org\n\nsaved")
    (tmp_path / "index.html").write_text("<html>\n> an index</html>")
    (tmp_path / "logo.png").write_bytes(bytes(range(256)))
    assert sorted(bodies(read(tmp_path))) == ["inbox", "old", "saved"]


@pytest.mark.parametrize(("data", "reason"), [(b"", "empty"), (b"a note", "no mbox"), (bytes(999), "binary")])
def test_a_named_file_that_is_no_archive_gets_a_reason(tmp_path, data, reason):
    [damage] = read(tmp_path / "file", data)
    assert reason in damage.reason


def test_a_slack_export_reads_alike_packed_and_unpacked(tmp_path):
    talk = [
        {"ts": "1.5", "user": "U1", "text": "help", "files": [{"preview": "a log"}]},
        {"ts": "2.5", "user": "U2", "subtype": "channel_join", "text": "joined"},
        {"ts": "3.5", "user": "U9", "bot_id": "B1", "text": "beep"},
        {"ts": 7},
    ]
    path = slack_export(tmp_path / "export.zip", {"help": talk}, {"staff": [{"ts": "4.5", "user": "U2", "text": "x"}]})
    zipfile.ZipFile(path).extractall(tmp_path / "unpacked")
    for asked, damage, closed in (read(path), read(tmp_path / "unpacked")):
        assert (asked.text, asked.address, asked.is_open) == ("help\n\na log", "alice@example.org", True)
        assert damage.source.endswith("item 4")
        assert not closed.is_open


@quick
@given(st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04", PIPERMAIL, b"<!--X-Body-of-Message-->"]), st.binary())
def test_any_file_gives_messages_or_reasons(tmp_path, start, rest):
    entries = read(tmp_path / "file", start + rest)
    assert entries
    assert all(isinstance(each, Mail) or each.reason for each in entries)


_VALUES = st.none() | st.integers() | st.text(max_size=5) | st.just("1.5") | st.lists(st.just({}))


@quick
@given(st.lists(st.dictionaries(st.sampled_from(["ts", "user", "text", "files", "thread_ts"]), _VALUES), max_size=4))
def test_odd_slack_messages_do_not_cost_the_good_one(tmp_path, odd):
    path = slack_export(tmp_path / "export.zip", {"help": [*odd, {"ts": "9.5", "user": "U1", "text": "good"}]})
    *_, last = read(path)
    assert isinstance(last, ChatMessage)
    assert last.text == "good", json.dumps(odd)


@quick
@given(st.text(), st.lists(st.sampled_from(["<blockquote>", "</blockquote>", "<pre>", "word", "&#0;", "\n"])))
def test_a_page_cannot_add_headers_to_its_mail(subject, body):
    page = (
        f"<!--X-Subject: {subject}&#10;To: x -->\n<!--X-Body-of-Message-->{''.join(body)}<!--X-Body-of-Message-End-->"
    )
    mail = message_from_bytes(page_as_mail(page))
    assert "To" not in mail
    assert mail.get_payload().count("word") == body.count("word")


def test_a_page_that_is_cut_off_is_refused():
    with pytest.raises(UnreadableError, match="cut off"):
        page_as_mail("<!--X-Body-of-Message--><pre>half")
