"""However a paste arrives, its top cause is the same."""

import html
import io
import re
import textwrap
from email.message import EmailMessage

from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.catalogue import load_catalogue

EXAMPLES = [
    f"My HTCondor job fails, and all I see is this:\n\n{cause.examples[0]}\n\nThanks"
    for cause in load_catalogue().causes.values()
    if cause.examples and cause.signatures[0].strength == "sure" and not cause.signatures[0].finding
]


def quoted(text):
    return textwrap.indent(text, "> ", lambda _: True)


def wrapped(text):
    return "\n".join(
        textwrap.fill(line, 72, break_long_words=False, break_on_hyphens=False) for line in text.split("\n")
    )


def double_spaced(text):
    return text.replace("\n", "\n\n")


def joined(text):
    return re.sub(r"(?<=\S)\n(?=[ \t]*\S)", " ", text)


def crlf(text):
    return text.replace("\n", "\r\n").encode()


def utf_16(text):
    return text.encode("utf-16")


def html_mail(text):
    mail = EmailMessage()
    mail["From"] = "ana@example.org"
    mail.set_content("".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.split("\n")), subtype="html")
    return mail.as_bytes()


def top_cause(engine, data):
    return [cause.id for cause in engine.diagnose(engine.reader.file("post", io.BytesIO(data))).causes[:1]]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.sampled_from(EXAMPLES),
    st.sets(st.integers(0, 3)),
    st.sampled_from([str.encode, crlf, utf_16, html_mail]),
)
def test_mangling_leaves_the_top_cause_unchanged(engine, post, manglings, save):
    mangled = post
    for index in sorted(manglings):
        mangled = (joined, wrapped, double_spaced, quoted)[index](mangled)
    assert top_cause(engine, save(mangled)) == top_cause(engine, post.encode())
