import pytest

from bot.store import history, incidents, messages, outbox, search, tickets, votes
from bot.store.records import Priority
from classifiers.diagnosis import Diagnosis, Evidence, RankedCause
from knowledge.posts.post import Excerpt, Part, Post


@pytest.fixture
def connection(database):
    with database.write() as opened:
        yield opened


def say(connection, ticket_id, text):
    post = Post("", (Part("", (Excerpt(1, text),)),))
    messages.add(connection, ticket_id, post=post, author="alice@example.org", author_name="", route={}, created_at=1)
    return post


def add(connection, text="", *, state="open", created_at=1, **values):
    ticket_id = tickets.create(connection, state=state, created_at=created_at, **values)
    say(connection, ticket_id, text)
    return ticket_id


def found(connection, limit=50, offset=0, **wanted):
    return [ticket.id for ticket in tickets.find(connection, tickets.Filter(**wanted), limit=limit, offset=offset)]


def answer(cause, *hosts):
    return Diagnosis("answer", (RankedCause(cause, "", "", 0.9, (Evidence(1, "a line"),)),), hosts=hosts)


def test_posts_and_diagnoses_come_back_as_they_were(connection):
    ticket_id = add(connection, subject="a\0b\udcffc")
    post = say(connection, ticket_id, "Grüße \0 🙂")
    tickets.update(connection, ticket_id, diagnosis=answer("a/b", "node7"), draft="Dear Alice")
    ticket = tickets.get(connection, ticket_id)
    assert (ticket.diagnosis, ticket.draft, ticket.subject) == (answer("a/b", "node7"), "Dear Alice", "a\ufffdb?c")
    assert messages.thread(connection, ticket_id)[-1].post == post
    assert tickets.get(connection, 10**30) is None


def test_what_needs_a_person_comes_first_and_then_the_latest(connection):
    wanted = add(connection, priority=Priority.PERSON_WANTED, created_at=1)
    newer, older = add(connection, created_at=3), add(connection, created_at=2)
    answered = add(connection, state="answered", created_at=9)
    add(connection, state="merged")
    assert found(connection) == [wanted, newer, older, answered]
    assert found(connection, limit=2, offset=1) == [newer, older]
    assert (tickets.count(connection, tickets.Filter()), tickets.count(connection, tickets.Filter(), at_most=3)) == (
        4,
        3,
    )


@pytest.mark.parametrize(
    "wanted",
    [{"states": ["waiting"]}, {"cause": "a/b"}, {"channel": "slack"}, {"assignee": ""}, {"created_after": 5}],
)
def test_filters(connection, wanted):
    add(connection, channel="mail", assignee="sam")
    match = add(connection, state="waiting", cause="a/b", channel="slack", created_at=9)
    assert found(connection, **wanted) == [match]


def test_search_finds_the_same_on_both_databases(connection):
    first = add(connection, "Set JOB_START_DELAY on node7.example.org. Grüße")
    second = add(connection, "ProcD has failed for job 775.0")
    say(connection, first, "the transfer failed")
    expected = {
        "job_start_delay": [first],
        "node7": [first],
        "GRÜSSE": [first],
        "fail": [second, first],
        "transfer delay": [first],
        "775.0": [second],
        "procd transfer": [],
        "procd OR transfer": [],
        "\"procd' & (has:* \0": [second],
        "***": [],
    }
    assert {words: found(connection, words=words) for words in expected} == expected


def test_a_huge_log_is_indexed_as_far_as_it_fits(connection):
    ticket_id = add(connection, " ".join(f"w{number}" for number in range(200_000)))
    assert found(connection, words="w17") == [ticket_id]


def test_thread_keys_hold_only_within_their_scope(connection):
    ticket_id = add(connection)
    messages.add_keys(connection, ticket_id, "list", ["<a>", "<a>", "<b>"])
    assert messages.ticket_of(connection, ["list"], ["<z>", "<b>"]) == ticket_id
    assert messages.ticket_of(connection, ["private"], ["<b>"]) is None
    assert messages.ticket_of(connection, ["list"], []) is None


def test_deleting_a_ticket_takes_all_that_hangs_on_it(connection):
    ticket_id = add(connection, "forgettable")
    history.record(connection, ticket_id, "note")
    outbox.enqueue(connection, "mail", {}, "text", ticket_id=ticket_id)
    tickets.delete(connection, [ticket_id])
    search.compact(connection)
    for table in ("messages", "drafts", "events", "outbox", "ticket_search"):
        assert connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar() == 0
    assert add(connection) > ticket_id


def test_a_person_has_one_vote_on_a_cause(connection):
    ticket_id = add(connection)
    for helpful in (True, False):
        votes.record(connection, ticket_id, "alice", "a/b", helpful=helpful)
    assert [vote.helpful for vote in votes.of_ticket(connection, ticket_id)] == [False]


def test_an_outbox_key_is_queued_once(connection):
    for text in ("first", "second"):
        outbox.enqueue(connection, "slack", {}, text, kind="notice", key="once")
    assert (outbox.backlog(connection), outbox.by_key(connection, "once").text) == (1, "first")


def test_incidents_are_a_cause_on_a_host_or_an_error_of_one_shape(connection):
    def unexplained(line):
        return Diagnosis("ask", unexplained=(Evidence(1, line),))

    reports = [
        (1, answer("a/b", "node7")),
        (10, answer("a/b", "node7", "node8")),
        (11, answer("a/b", "NODE7")),
        (12, answer("c/d", "node7")),
        (13, unexplained("03/09 08:15:02 ERROR: widget 7 jammed in /var/lib/a")),
        (14, unexplained("03/10 09:00:00 ERROR: widget 812 jammed in /scratch/b")),
        (15, unexplained("03/10 09:00:00 ERROR: out of widgets")),
    ]
    for seen_at, diagnosis in reports:
        ticket_id = add(connection)
        for _ in range(2):
            incidents.record(connection, ticket_id, diagnosis, seen_at)
    groups = [(each.cause, each.host, each.shape, each.ticket_ids) for each in incidents.find(connection, since=5)]
    assert groups == [("", "", "error: widget jammed in", (5, 6)), ("a/b", "node7", "", (2, 3))]
