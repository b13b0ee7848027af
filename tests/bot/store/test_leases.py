import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from bot.store import inbox, leases
from bot.store.tables import arrivals
from tests.programs import wait_for


def fill(database, count, channel="mail"):
    for number in range(count):
        assert inbox.accept(database, channel, str(number), b"raw")


def claim(database, limit=10, seconds=600):
    return leases.claim(database, arrivals, "mail", limit=limit, seconds=seconds)


def run_out_leases(database):
    with database.write() as connection:
        connection.execute(arrivals.update().where(arrivals.c.claim.is_not(None)).values(due_at=arrivals.c.id))


def test_an_arrival_is_stored_once_and_comes_back_whole(database):
    assert inbox.accept(database, "mail", "key", b"\0raw\xff", {"sender": ""})
    assert not inbox.accept(database, "mail", "key", b"again")
    with claim(database) as taken, database.write() as connection:
        (arrival,) = (inbox.get(connection, each) for each in taken.ids)
        inbox.finish(connection, taken, taken.ids)
        assert inbox.backlog(connection) == 0
    assert (arrival.raw, arrival.envelope) == (b"\0raw\xff", {"sender": ""})
    assert not inbox.accept(database, "mail", "key", b"after it was handled")
    assert inbox.accept(database, "slack", "key", b"another channel's")


def test_a_channel_claims_only_its_own(database):
    fill(database, 2, "slack")
    with claim(database) as taken:
        assert taken.ids == ()


def test_workers_side_by_side_take_each_row_once(database):
    fill(database, 120)

    def work(_):
        done = []
        while True:
            with claim(database, limit=3) as taken, database.write() as connection:
                if not taken.ids:
                    return done
                inbox.finish(connection, taken, taken.ids)
                done += taken.ids

    with ThreadPoolExecutor(4) as pool:
        assert sorted(each for done in pool.map(work, range(4)) for each in done) == list(range(1, 121))


def test_a_lease_that_ran_out_passes_on_and_its_old_holder_cannot_write(database):
    fill(database, 2)
    with claim(database) as first:
        with claim(database) as too_early:
            assert too_early.ids == ()
        run_out_leases(database)
        with claim(database) as second, database.write() as connection:
            assert second.ids == first.ids == (1, 2)
            assert (first.held(connection), second.held(connection)) == (set(), {1, 2})
            assert not first.settle(connection, first.ids, **leases.DONE)


def test_a_living_holder_renews_its_lease(database):
    def due_at():
        with database.read() as connection:
            return connection.scalar(select(arrivals.c.due_at))

    fill(database, 1)
    with claim(database, seconds=0.3):
        first = due_at()
        assert wait_for(lambda: due_at() > first)


def test_a_row_whose_holders_keep_dying_is_taken_alone(database):
    fill(database, 3)
    sizes = []
    for _ in range(3):
        with claim(database) as taken:
            sizes.append(len(taken.ids))
        run_out_leases(database)
    assert sizes == [3, 3, 1]


def test_an_outage_does_not_count_against_the_rows(database):
    fill(database, 1)
    with pytest.raises(OperationalError), claim(database):
        raise OperationalError("", None, OSError("disk full"))
    with claim(database) as taken, database.read() as connection:
        assert inbox.get(connection, taken.ids[0]).attempts == 1


@pytest.mark.parametrize("database_url", [None])
def test_a_finished_raw_copy_is_gone_from_sqlites_files(database, tmp_path):
    def on_disk():
        return any(b"s3cret" in path.read_bytes() for path in (tmp_path / "data").glob("*.db*"))

    chance = random.Random(1)
    for number in range(400):
        inbox.accept(database, "mail", str(number), b"s3cret " * chance.choice([1, 30, 200, 3000]))
    assert on_disk()
    with claim(database, limit=400) as taken:
        for arrival_id in chance.sample(taken.ids, 400):
            with database.write() as connection:
                inbox.finish(connection, taken, [arrival_id])
    assert database.erase_deleted()
    assert not on_disk()
