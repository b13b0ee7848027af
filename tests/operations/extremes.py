"""Mails at and past the limits."""

import gzip

from knowledge.posts.limits import MB
from tests.mails import ANSWERABLE, mail


def with_body(body, **headers):
    head = bytes(mail("", **headers)).partition(b"\r\nContent-Type")[0]
    return head + b"\r\n\r\n" + ANSWERABLE.replace("\n", "\r\n").encode() + body + b"\r\n"


def with_files(files, **headers):
    message = mail(**headers)
    for name, data in files:
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return bytes(message)


def nested(depth, **headers):
    head = bytes(mail("", **headers)).partition(b"\r\nContent-Type")[0]
    levels = (b"Content-Type: multipart/mixed; boundary=b%d\r\n\r\n--b%d\r\n" % (n, n) for n in range(depth))
    return head + b"\r\n" + b"".join(levels) + b"\r\nThe question at the bottom\r\n"


def packed_gigabyte():
    return gzip.compress(b"03/09/24 08:15:02 Got SIGHUP.  Re-reading config files.\n" * (MB // 56)) * 1024


BODIES = {
    "one line": lambda size: b"slot1@node7 err=13 " * (size // 19),
    "one word": lambda size: b"x" * size,
    "empty lines": lambda size: b"\r\n" * (size // 2),
    "sentences": lambda size: b"It fails again.\r\n" * (size // 17),
}
