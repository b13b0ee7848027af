from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.replies import render_text, text_to_html
from bot.replies.rendering import WIDTH, unwrap, wrap
from classifiers.diagnosis import Diagnosis, Evidence, Harmless, KnobAdvice, Link, RankedCause
from knowledge.catalogue.cause import PLACEHOLDER

CAUSE = RankedCause(
    id="site/tape",
    title="The tape robot sleeps",
    explanation="It stops after an hour without work.",
    confidence=0.97,
    evidence=(Evidence(3, "03/09/24 08:15:02 robot is dozing", log="StarterLog"),),
    steps=("Try again.", "Wake it."),
    admin_steps=(1,),
    knobs=(KnobAdvice("NAP", "https://example.org/nap", "execute configuration", "60", "Minutes.", "Wear."),),
    links=(Link("Tapes", "https://example.org/tapes"),),
)
ANSWER = Diagnosis("answer", (CAUSE,), harmless=(Harmless(4, "a long line", "Routine.", words="long"),))


def test_a_whole_answer():
    assert (
        render_text(ANSWER)
        == """\
Likely cause: The tape robot sleeps.

It stops after an hour without work.

From your StarterLog
    08:15:02 robot is dozing

What to try
  1. Try again.
  2. Administrator: Wake it.

Settings
  NAP (execute machine's configuration; default 60): Minutes. Risk: Wear.
    https://example.org/nap

Not the cause
  "long": Routine.

More
  Tapes: https://example.org/tapes

This is an automatic reply. Support staff read these posts too.
"""
    )


def test_a_reply_that_is_less_than_sure_says_so():
    assert "I am not sure" in render_text(replace(ANSWER, causes=(replace(CAUSE, confidence=0.7),)))


def test_a_question_names_what_could_not_be_read():
    reply = render_text(Diagnosis("ask", questions=("Which log?",), unread=("a.png: it is a binary file",)))
    assert "Which log?" in reply
    assert "a.png: it is a binary file" in reply


def test_a_site_overrides_one_template(tmp_path):
    (tmp_path / "closing.txt").write_text("Your help desk")
    assert render_text(ANSWER, templates=tmp_path).endswith("tapes\nYour help desk\n")


def test_posted_text_stays_text_in_html():
    page = text_to_html('<script>x</script> https://example.org/a"onclick="y')
    assert "<script>" not in page
    assert '<a href="https://example.org/a">' in page
    assert '"onclick' not in page


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.text("ab.", min_size=1, max_size=100), min_size=1))
def test_wrapping_keeps_every_word_whole_and_lines_short(words):
    wrapped = wrap(" ".join(words), "  ")
    assert wrapped.split() == words
    assert all(len(line) <= WIDTH or len(line.split()) == 1 for line in wrapped.split("\n"))


def test_every_cause_renders_with_no_placeholder_left(engine):
    post = engine.reader.text("condor")
    for cause in engine.catalogue.causes:
        diagnosis = engine.diagnose(post, chosen=cause)
        assert len(diagnosis.causes[0].explanation.split()) <= 100
        assert not PLACEHOLDER.search(render_text(diagnosis)), cause


def test_evidence_is_grouped_by_log_and_says_nothing_twice():
    reason = "the robot is dozing, " * 8
    lines = [
        (f"007 {reason}", "job log"),
        ("Code 1 Subcode 2", "job log"),
        ("zzz", "StarterLog"),
        (f"012 {reason}", "job log"),
        ("held", "job log"),
    ]
    cause = replace(CAUSE, evidence=tuple(Evidence(1, text, log=log) for text, log in lines))
    assert f"From your job log\n    007 {reason}\n    held\n\nFrom your StarterLog\n    zzz\n\n" in render_text(
        Diagnosis("answer", (cause,))
    )


def test_a_default_is_called_todays_for_an_old_version():
    assert "today's default 60" in render_text(replace(ANSWER, version="7.2.4"))


@settings(max_examples=100, derandomize=True)
@given(words=st.lists(st.text("ab.", min_size=1, max_size=30), min_size=20))
@pytest.mark.parametrize("indents", [("", ""), ("  1. ", "     "), ("  ", "    ")])
def test_unwrapping_undoes_wrapping(indents, words):
    assert unwrap(wrap(" ".join(words), *indents)) == indents[0] + " ".join(words)


def test_unwrapping_leaves_the_breaks_that_were_meant():
    full = "x" * (WIDTH - 6)
    for text in (
        "Hello Alice,\nthe node is back.",
        f"    {full}\n    a second cited line",
        f"  {full}\n    https://example.org/manual",
        f"  1. {full}\n  2. Resubmit.",
        f"{full}\n    condor_release 12",
        f"{full}\n03/09/24 08:15:02 the next record",
    ):
        assert unwrap(text) == text


def test_the_html_alternative_leaves_wrapping_to_the_mail_program():
    sentence = " ".join(["word"] * 50)
    assert sentence in text_to_html(wrap(sentence))
