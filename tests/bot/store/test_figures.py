import statistics

import pytest

from bot.store import facets, figures, tickets, votes


def add(connection, created_at=100, state="answered", channel="mail", **values):
    return tickets.create(connection, created_at=created_at, state=state, channel=channel, **values)


def test_periods_count_questions_by_arrival(database):
    with database.write() as connection:
        first = add(connection, 100, sent_unchanged=True, staff_verdict="confirmed")
        add(connection, 199, channel="slack", sent_unchanged=False, staff_verdict="corrected")
        add(connection, 200, state="open")
        add(connection, 99)
        add(connection, 150, state="ignored")
        add(connection, 150, state="merged")
        votes.record(connection, first, "a", "x/y", helpful=True)
        votes.record(connection, first, "b", "x/y", helpful=True)
        votes.record(connection, first, "c", "x/y", helpful=False)
        assert figures.periods(connection, [100, 200, 1e12]) == [
            figures.Period(100, 1, 1, unchanged=1, edited=1, confirmed=1, corrected=1, helpful=0, unhelpful=0),
            figures.Period(200, 1, 0, unchanged=0, edited=0, confirmed=0, corrected=0, helpful=2, unhelpful=1),
        ]


def test_top_causes_and_corrections(database):
    with database.write() as connection:
        for cause in ("b/b", "b/b", "a/a", "c/c", ""):
            add(connection, cause=cause)
        add(connection, cause="c/c", bot_cause="a/a", staff_verdict="corrected")
        add(connection, cause="c/c", bot_cause="a/a", staff_verdict="corrected")
        add(connection, 1, cause="old/old", staff_verdict="corrected")
        assert figures.top_causes(connection, 50, 9) == [("c/c", 3), ("b/b", 2), ("a/a", 1)]
        assert figures.top_causes(connection, 50, 1) == [("c/c", 3)]
        assert figures.top_corrections(connection, 50, 9) == [("a/a", "c/c", 2)]
        assert facets.in_use(connection, "cause") == ["a/a", "b/b", "c/c", "old/old"]
        assert facets.in_use(connection, "assignee") == []


@pytest.mark.parametrize(
    ("waits", "counts"),
    [
        ([5], (1, 0, 0, 0, 0, 0)),
        ([5, 60, 61, 700], (1, 2, 1, 0, 0, 0)),
        ([5, 90_000, 100_000], (1, 0, 0, 0, 0, 2)),
        ([9000, 4000, 5000, 1, 20_000], (1, 0, 0, 3, 1, 0)),
    ],
)
def test_the_median_wait_is_exact(database, waits, counts):
    with database.write() as connection:
        add(connection, state="open")
        assert figures.waits(connection, 0) == figures.Waits(None, (0,) * 6)
        for wait in waits:
            add(connection, 100, first_reply_at=100 + wait)
        assert figures.waits(connection, 0) == figures.Waits(statistics.median_low(waits), counts)
