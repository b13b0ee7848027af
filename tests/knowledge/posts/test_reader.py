import bz2
import contextlib
import gzip
import io
import lzma
import tarfile
import zipfile
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.matching import PatternFilter
from knowledge.posts import archives, limits
from knowledge.posts.post import UnreadableError
from knowledge.posts.reader import Reader
from knowledge.posts.repair import repair
from knowledge.posts.sieve import Sieve

LOG = "03/09/24 08:15:02 Starting the job\n03/09/24 08:15:03 ProcD has failed\n"
reader = Reader(Sieve(lambda: PatternFilter(["ProcD has failed", "was held.*out of memory"])))


def read(data, name="post.txt"):
    return reader.file(name, io.BytesIO(data))


def mail(body="It broke.", **content):
    message = EmailMessage()
    message["From"] = "ana@example.org"
    message["Subject"] = "Jobs héld"
    message.set_content(body, **content)
    return message


def with_attachment(name, data):
    message = mail()
    message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(name, data):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_do_not_matter(encoding, line_end):
    text = "Grüße, the job is held\n" + LOG
    assert read(text.replace("\n", line_end).encode(encoding)).body == text


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("StarterLog", LOG.encode()),
        ("StarterLog.gz", gzip.compress(LOG.encode())),
        ("StarterLog.bz2", bz2.compress(LOG.encode())),
        ("StarterLog.xz", lzma.compress(LOG.encode())),
        ("logs.zip", zipped({"StarterLog": LOG})),
        ("logs.zip", zipped({"StarterLog.gz": gzip.compress(LOG.encode())})),
        ("logs.tar.gz", tarred("StarterLog", LOG.encode())),
    ],
    ids=range(7),
)
def test_an_attached_log_is_unpacked(name, data):
    post = read(with_attachment(name, data))
    assert post.subject == "Jobs héld"
    assert [(part.name, part.text) for part in post.parts] == [("", "It broke.\n"), ("StarterLog", LOG)]


def test_a_zip_entry_without_a_name_is_passed_over():
    data = zipped({"nameless": LOG, "StarterLog": LOG}).replace(b"nameless", b"\0ameless")
    assert [part.name for part in read(data).parts] == ["StarterLog"]


def test_html_mail_keeps_its_lines():
    post = read(mail("<div>a &lt;b&gt;<br>second</div><script>x()</script>", subtype="html").as_bytes())
    assert post.body.split("\n")[:2] == ["a <b>", "second"]
    assert "x()" not in post.body


def test_flowed_text_is_joined_within_its_quote_depth():
    raw = b"From: a@example.org\nContent-Type: text/plain; format=flowed\n\n> ProcD has \n> failed \nWhy?\n"
    assert read(raw).body == "> ProcD has failed \nWhy?\n"


def test_signed_and_forwarded_mail_gives_all_its_text_and_no_signature():
    message = mail("See below.")
    message.add_attachment(mail(LOG))
    message.add_attachment(b"\x00\x01", maintype="application", subtype="pgp-signature", filename="signature.asc")
    message.set_type("multipart/signed")
    post = read(message.as_bytes())
    assert "See below." in post.body
    assert LOG in post.body
    assert post.unread == ()


@pytest.mark.parametrize(("size", "unread"), [(2_000, 0), (60_000, 1)])
def test_a_screenshot_is_reported_as_unread_and_a_logo_is_not(size, unread):
    message = mail()
    message.add_attachment(b"\x89PNG" + bytes(size), maintype="image", subtype="png", cid="<image1>")
    assert len(read(message.as_bytes()).unread) == unread


def test_malformed_headers_and_an_unknown_charset_are_read():
    raw = (
        b"From: a@\nMessage-ID: <>\nContent-Type: text/plain; charset=unknown-8bit\n\nThe job is h\xe9ld again today.\n"
    )
    assert "again today" in read(raw).body


@pytest.mark.parametrize("parameter", [b"filename*=ut\0f-8''a", b"filename*=a; filename*0=b"])
def test_a_parameter_that_cannot_be_decoded_is_refused_by_name(parameter):
    with pytest.raises(UnreadableError, match="MIME headers is malformed"):
        read(b"From: a@example.org\nContent-Disposition: attachment; " + parameter + b"\n\ntext")


def test_an_archive_page_gives_only_the_message():
    page = "<html><p>Index</p><!--X-Body-of-Message--><pre>one\ntwo</pre><!--X-Body-of-Message-End--><p>Next</p></html>"
    assert read(page.encode()).body.split() == ["one", "two"]


def test_secrets_are_masked_in_subject_body_and_attachment():
    post = reader.text("password=one1", subject="password=two2", files=[("a.sub", b"password=three3")])
    assert repr(post).count("[masked]") == 3


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (bytes(range(256)) * 20, "binary"),
        (bytes(5000), "binary"),
        (gzip.compress(LOG.encode())[:-12], "damaged"),
        (zipped({str(number): LOG for number in range(limits.MAX_FILES + 1)}), "more than 200 files"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(LOG.encode())))), "nested"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_and_as_an_attachment_costs_only_itself(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(data)
    post = read(with_attachment("bad.bin", data))
    assert post.body == "It broke.\n"
    assert reason in post.unread[0]
    assert post.unread[0].startswith("bad")


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", limits.MB)
    with pytest.raises(UnreadableError, match="unpacks to more than 1 MB"):
        read(gzip.compress(LOG.encode() * 20_000))


@pytest.mark.parametrize("depth", [limits.MAX_MIME_DEPTH + 1, 5000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(UnreadableError, match="nested"):
        read(b"From: a@example.org\n" + b"Content-Type: message/rfc822\n\n" * depth + b"\ntext")


@pytest.mark.parametrize("clue", [LOG.split("\n")[1], "012 (1.0.0) 01/27 10:43:04 Job was held.\n\tOut  of memory"])
@pytest.mark.parametrize("place", [0, 29_959, 150_000, 300_000])
def test_a_large_log_keeps_its_clue_with_its_line_number(clue, place):
    filler = [f"03/09/24 08:15:02 Update {number:09}" for number in range(300_000)]
    post = read("\n".join([*filler[:place], clue, *filler[place:]]).encode())
    assert len(post.body) < 100_000
    lines = {line.number: line.text for line in repair(post)}
    assert lines[place + 1] == clue.split("\n")[0]
    assert max(lines) == 300_001 + clue.count("\n")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([zipped({"a": LOG}), tarred("a", LOG.encode()), with_attachment("a", b"text")]), st.data())
def test_a_damaged_input_is_read_or_refused_and_never_crashes(data, choices):
    place = choices.draw(st.integers(0, len(data) - 1))
    damaged = data[:place] + choices.draw(st.binary(max_size=6)) + data[place + choices.draw(st.integers(0, 6)) :]
    with contextlib.suppress(UnreadableError):
        assert all("\0" not in part.text for part in read(damaged).parts)
