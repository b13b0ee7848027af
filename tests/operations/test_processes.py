"""Processes that are killed, stopped, or run side by side."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest
from sqlalchemy import select

from bot.mail.identifiers import thread_key
from bot.store import tables, tickets
from tests.desk import Queue
from tests.operations.forked import forked_service
from tests.operations.traffic import (
    ANSWERING,
    assert_one_answered_ticket_each,
    numbered,
    replies_by_post,
    send_until_accepted,
)
from tests.programs import free_port, wait_for

pytestmark = pytest.mark.usefixtures("engine")
on_postgresql = pytest.mark.parametrize("either_database_url", ["postgresql"], indirect=True)


@pytest.fixture
def database_url(either_database_url):
    return either_database_url


@pytest.fixture
def site(make_settings, relay):
    return lambda **sections: make_settings(smtp={"port": free_port()}, relay=relay.settings, **ANSWERING, **sections)


@pytest.mark.parametrize(
    ("either_database_url", "posts", "kills"),
    [("sqlite", 1000, 20), ("postgresql", 100, 5)],
    indirect=["either_database_url"],
)
def test_kills_lose_and_double_no_post(site, database, relay, posts, kills):
    settings, queue, chance = site(worker={"lease_seconds": 1}), Queue(database), random.Random(7)
    in_flight = select(tables.outbox.c.key).where(tables.outbox.c.claim.is_not(None))
    cut_off = Counter()
    with ThreadPoolExecutor(4) as senders:
        sending = [senders.submit(send_until_accepted, settings.smtp.port, raw) for raw in numbered(posts)]

        def steps_done():
            drafted = queue.read(tickets.count, tickets.Filter())
            return sum(each.done() for each in sending) + drafted + len(relay.envelopes)

        # The moments are drawn from the progress, so that they fall in every stage on a machine of any speed.
        for moment in sorted(chance.sample(range(1, 3 * posts), kills)):
            with forked_service(settings) as process:
                wait_for(lambda moment=moment: steps_done() >= moment, "the next moment")
                process.kill()
            assert process.exitcode == -9
            cut_off.update(queue.read(lambda connection: connection.scalars(in_flight).all()))
        with forked_service(settings):
            for each in sending:
                each.result()
            queue.wait_until_idle()

    assert_one_answered_ticket_each(queue, posts)
    replies = replies_by_post(relay)
    assert sorted(replies) == list(range(posts))
    for first, *again in replies.values():
        assert set(again) <= {first}
        assert len(again) <= cut_off[thread_key(first)]


@on_postgresql
def test_two_servers_and_two_workers_handle_no_ticket_twice(site, database, relay):
    servers, queue, posts = [site(), site()], Queue(database), numbered(100)
    with ExitStack() as running, ThreadPoolExecutor(2) as senders:
        processes = [
            running.enter_context(forked_service(each, listen=listen)) for listen in (False, True) for each in servers
        ]
        # Each post reaches both servers at about the same time.
        for raw in posts:
            list(senders.map(partial(send_until_accepted, raw=raw), [each.smtp.port for each in servers]))
        queue.wait_until_idle()
        assert all(process.is_alive() for process in processes)
    assert_one_answered_ticket_each(queue, len(posts))
    assert len(relay.envelopes) == len(replies_by_post(relay)) == len(posts)


def test_sigterm_in_a_burst_leaves_no_work_claimed_and_sends_nothing_twice(site, database, relay):
    settings, queue = site(worker={"lease_seconds": 3600}), Queue(database)
    with ThreadPoolExecutor(2) as senders:
        sending = [senders.submit(send_until_accepted, settings.smtp.port, raw) for raw in numbered(100)]
        with forked_service(settings) as process:
            wait_for(lambda: relay.envelopes, "the first reply")
        assert process.exitcode == 0
        with database.read() as connection:
            for table in (tables.arrivals, tables.tickets, tables.outbox):
                assert connection.scalars(select(table.c.id).where(table.c.due_at > time.time())).all() == []
        with forked_service(settings):
            for each in sending:
                each.result()
            queue.wait_until_idle()
    assert_one_answered_ticket_each(queue, 100)
    assert len(relay.envelopes) == 100
