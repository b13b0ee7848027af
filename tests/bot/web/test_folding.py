from hypothesis import given, settings
from hypothesis import strategies as st

from bot.web.folding import Fold, Row, fold_post
from tests import samples
from tests.mails import ANSWERABLE, HELD_LOG


def folded(engine, text):
    post = engine.reader.text(text)
    parts = fold_post(post, engine.study(post).lines, engine.diagnose(post), 0)
    return post, [item for part in parts for run in part.runs for item in run.items]


def test_a_wrapped_line_is_highlighted_whole(engine):
    text = "It says:\n\nError from slot1@node7.example.org: STARTER at 192.0.2.7 failed to write to\n"
    text += "file /var/lib/condor/execute/dir_8907/mesh.h5: (errno 28) No space left on\ndevice\n\nWhat now?"
    _, rows = folded(engine, text)
    assert [row.number for row in rows if row.highlight == "evidence"] == [3, 4, 5]


def test_an_event_stays_one_block(engine):
    _, rows = folded(engine, ANSWERABLE)
    assert [row.kind for row in rows] == ["prose"] + ["log"] * 4


def test_a_huge_log_gives_a_small_page_with_its_clue(engine):
    _, items = folded(engine, samples.event_log(1_000_000) + HELD_LOG + samples.event_log(1_000_000, seed=1))
    assert sum(len(item.rows) if isinstance(item, Fold) else 1 for item in items) < 2000
    assert any("cgroup memory limit" in item.text for item in items if isinstance(item, Row) and item.highlight)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*ANSWERABLE.split("\n"), "> quoted words", "-- ", " "]) | st.text(max_size=20)))
def test_no_written_line_is_lost(engine, lines):
    post, items = folded(engine, "Hello\n" + "\n".join(lines).replace("\0", ""))
    rows = [row for item in items for row in (item.rows if isinstance(item, Fold) else [item])]
    assert [word for row in rows for word in row.text.split()] == post.body.split()
