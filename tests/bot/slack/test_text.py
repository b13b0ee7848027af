"""Text on its way in, and replies on their way out."""

import doctest
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot import lookup
from bot.replies import mrkdwn
from bot.replies.blocks import Layout, pages
from bot.slack import text as slack_text
from bot.slack.text import as_typed
from classifiers.diagnosis import Diagnosis, Evidence, Harmless, KnobAdvice, Link, RankedCause, SimilarThread
from tests.bot.slack.standin import limits
from tests.bot.slack.standin.rewriting import rewritten

quick = settings(max_examples=150, deadline=None, derandomize=True)
PIECES = [
    "<!channel>",
    "@here",
    "<@UBOB>",
    "```",
    "`",
    "*",
    "_",
    "~",
    "&",
    "&lt;",
    "<",
    ">",
    "|",
    " ",
    "\n",
    "\n\n",
    "😀",
]
PIECES += ["(small)", "https://example.org/a?b=1&c=2", "slot1@node7.example.org", "<192.0.2.1:9618>", "word"]
awkward = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10),
    st.sampled_from([1, 1, 2, 700]),
)


def assert_safe(message):
    assert limits.message_error(message) is None
    assert not limits.pings(message)
    assert not limits.has_broken_layout(message)


def test_the_docstrings_sample():
    assert doctest.testmod(slack_text) == (0, 1)


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<http://run.sh|run.sh> 2&gt;&amp;1 &amp;lt;", "run.sh 2>&1 &lt;"),
        ("<https://example.org/a/long/path|example.org/a/…>", "https://example.org/a/long/path"),
        ("<tel:4711000000|4711.000.000> in <#C1|help>, <!here>", "4711.000.000 in #help, @here"),
        ("<!subteam^S1|@admins>", "@admins"),
        ("<192.0.2.1:9618?noUDP> a < b", "<192.0.2.1:9618?noUDP> a < b"),
        ("see ```one\n&gt; two``` ok", "see \n```\none\n> two\n```\n ok"),
        ("&gt; ERROR: one\n`ERROR: two`", "ERROR: one\nERROR: two"),
    ],
)
def test_slacks_forms_are_undone(sent, typed):
    assert as_typed(sent) == typed


@quick
@given(st.lists(st.sampled_from([piece for piece in PIECES if "`" not in piece and "@U" not in piece]), max_size=20))
def test_undoing_is_the_inverse_of_rewriting(pieces):
    typed = re.sub(r"(?m)^>", "->", "".join(pieces)).strip("\n")
    assert as_typed(rewritten(typed)) == typed


def test_every_example_gives_the_same_diagnosis_as_by_mail(engine):
    def outcome(text):
        diagnosis = engine.diagnose(engine.reader.text(text))
        return diagnosis.verdict, [(cause.id, [each.text for each in cause.evidence]) for cause in diagnosis.causes[:1]]

    for cause in engine.catalogue.causes.values():
        for example in cause.examples[:1]:
            assert outcome(as_typed(rewritten(example))) == outcome(example), cause.id
            fenced = outcome(as_typed(rewritten(f"```{example.strip()}```")))
            assert fenced == outcome(f"```\n{example.strip()}\n```"), cause.id


def test_every_cause_renders_whole_within_the_limits(engine):
    layout = Layout()
    for cause in engine.catalogue.causes.values():
        diagnosis = engine.diagnose(engine.reader.text("\n".join(cause.examples[:1]) or cause.title), chosen=cause.id)
        text = layout.diagnosis(diagnosis)
        message = layout.message(text, ["helped", "not_it", "person", "share"], "key")
        assert_safe(message)
        assert "…" not in text, cause.id
        assert len(message["blocks"]) == len([each for each in text.split("\n\n") if each.strip()]) + 1
        (explained,) = pages(mrkdwn.typed_sections(lookup.explain(cause.id, engine.catalogue).text))
        assert_safe(explained)


@quick
@given(awkward, st.sampled_from(["answer", "ask", "ignore"]))
def test_no_value_pings_or_breaks_a_reply(value, verdict):
    url = "https://example.org/?a&b"
    cause = RankedCause("a/b", value, value, 0.9, (Evidence(1, f"x{value}"),) * 5, (value,) * 9)
    cause = replace(cause, knobs=(KnobAdvice(value, url, value, value, value, value),) * 4, links=(Link(value, value),))
    diagnosis = Diagnosis(
        verdict,
        (cause, cause),
        questions=(value,),
        harmless=(Harmless(1, value, value),) * 3,
        similar=(SimilarThread(value, url),) * 3,
        unread=(value,) * 30,
    )
    assert_safe(Layout().message(Layout().diagnosis(diagnosis), ["person"], "key"))


@quick
@given(awkward)
def test_no_typed_text_pings_or_breaks_a_reply(text):
    for page in pages(mrkdwn.typed_sections(f"Hello\n{text}")):
        assert_safe(page)


def test_values_keep_their_stars_and_underscores():
    assert mrkdwn.prose("Set ALLOW_READ = *.example.org in ~/my_pool or _condor_stdout, `a*b`.") == (
        "Set ALLOW_READ = `*.example.org` in `~/my_pool` or `_condor_stdout,` `a*b`."
    )


def test_staff_can_send_links_and_code():
    assert mrkdwn.typed_sections("See https://example.org/a_b.\n```\nx = a && *b\n```") == [
        "See <https://example.org/a_b>.",
        "```\nx = a &amp;&amp; *b\n```",
    ]


def test_a_site_can_reword_a_reply(tmp_path):
    (tmp_path / "slack").mkdir()
    (tmp_path / "slack" / "ignore.mrkdwn").write_text("Not ours: {{ diagnosis.unread[0] }}")
    assert Layout(tmp_path).diagnosis(Diagnosis("ignore", unread=("<!here>",))) == "Not ours: &lt;!here&gt;"
