import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.archives.quoting import first_question, split_reply
from knowledge.archives.threads import Heading, Message, group_threads, knobs_named, read_conversation

QUESTION = "My jobs all start in the same second\nand trip over each other."
QUOTED = "> " + QUESTION.replace("\n", "\n> ")


@pytest.mark.parametrize(
    "reply",
    [
        f"Stagger them.\n\nOn Monday, Alice wrote:\n{QUOTED}",
        f"On Mon, 4 Mar 2024 at 10:00, Alice Ames <alice@example.org>\nwrote:\n\n{QUOTED}\n\nStagger them.",
        f"Am 04.03.24 um 10:00 schrieb Alice:\n{QUOTED}\nStagger them.",
        f"Stagger them.\n\n-----Original Message-----\nFrom: Alice\nSent: Monday\nSubject: Help\n\n{QUESTION}",
        f"Stagger them.\n\nFrom: Alice\nSent: Monday\nTo: users\n\n{QUESTION}",
        f"{QUOTED}\nStagger them.\n{'_' * 47}\nusers mailing list\nusers@example.org",
    ],
)
def test_a_reply_is_told_from_its_quote(reply):
    split = split_reply(reply)
    assert (split.own, split.quoted) == ("Stagger them.", QUESTION)


def test_the_innermost_quote_is_the_question_but_a_prompt_is_no_quote():
    assert first_question(f"Which version?\n\nAlice wrote:\n{QUOTED}") == QUESTION
    with_prompt = "It hangs here:\n> condor_q -better-analyze 12.0 -name submit.example.org"
    assert first_question(with_prompt) == with_prompt


def keys(*headings, **options):
    return sorted("".join(each.key for each in thread) for thread in group_threads(headings, **options))


def test_threads_hold_together_across_lost_mails_wrong_clocks_and_missing_references():
    assert keys(
        Heading(key="a", subject="[users] Held", sent_at=100),
        Heading(key="b", subject="Re: [users] Held", sent_at=50, parents=("a",)),
        Heading(key="c", subject="[users] AW: held", sent_at=200),
        Heading(key="d", subject="Re: Held", sent_at=300, parents=("a", "lost")),
        Heading(key="e", subject="Re: Held", sent_at=400, parents=("lost",)),
        Heading(key="f", subject="Held", sent_at=500),
        Heading(key="g", subject="Re: Held", sent_at=9e7),
    ) == ["abcde", "f", "g"]


def test_a_new_subject_in_an_old_thread_starts_a_new_one():
    assert keys(
        Heading(key="a", subject="Held", sent_at=1),
        Heading(key="b", subject="GPUs are not found", sent_at=2, parents=("a",)),
        Heading(key="c", subject="Re: GPUs are not found", sent_at=3, parents=("a", "b")),
        Heading(key="d", subject="Held, solved", sent_at=4, parents=("a",)),
    ) == ["ad", "bc"]


_KEYS = st.sampled_from("abcdef")
_HEADINGS = st.builds(
    Heading,
    key=_KEYS,
    parents=st.lists(_KEYS, max_size=2).map(tuple),
    subject=st.sampled_from(["", "x", "Re: x", "y"]),
    sent_at=st.integers(0, 3),
    public=st.booleans(),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(_HEADINGS, unique_by=lambda each: each.key))
def test_each_message_is_in_one_thread_of_one_visibility_whatever_the_order(headings):
    threads = group_threads(headings)
    assert sorted(each.key for thread in threads for each in thread) == sorted(each.key for each in headings)
    assert all(len({each.public for each in thread}) == 1 for thread in threads)
    assert keys(*headings) == keys(*reversed(headings))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["> a", ">> b", "", "own", "X wrote:", "From: a", "Sent: b"]) | st.text(max_size=9)))
def test_no_marked_line_counts_as_own_words(lines):
    reply = split_reply("\n".join(lines))
    assert not {"> a", ">> b"} & set(reply.own.split("\n"))
    assert len(first_question(reply.quoted)) <= len(reply.quoted)


def thread(*replies):
    first = Message(key="0", subject="[users] Help", author="alice", text=QUESTION)
    return [first, *(Message(key="n", subject="Re: Help", author=author, text=text) for author, text in replies)]


def test_answers_are_told_from_additions_and_thanks():
    read = read_conversation(
        thread(
            ("carol", "Same problem here."),
            ("bob", "Raise request_memory."),
            ("alice", "That did not help. Here is the log."),
            ("bob", "Then set JOB_START_DELAY = 2 and run condor_reconfig."),
            ("alice", "Thanks, that fixed it!"),
        )
    )
    assert (read.title, read.opening, read.additions) == ("Help", QUESTION, ("That did not help. Here is the log.",))
    assert (len(read.answers), read.outcome, read.knobs) == (2, "solved", ("JOB_START_DELAY", "request_memory"))


def test_an_asker_may_find_the_answer():
    assert read_conversation(thread(("alice", "Solved it with JOB_START_DELAY."))).knobs == ("JOB_START_DELAY",)


def test_a_reply_without_its_question_is_no_thread():
    assert read_conversation([Message(key="1", subject="Re: Help", text="Try again.")]) is None


def test_an_ordinary_word_is_no_knob():
    assert knobs_named(["Read the log and the output, then set\nuniverse = docker in my_file"]) == ("universe",)
