import time

import pytest

from bot import actions
from bot.operations.retention import expire
from bot.store import tables
from tests.desk import Queue
from tests.mails import ANSWERABLE, OFF_TOPIC, mail
from tests.programs import wait_for


@pytest.fixture
def database_url(either_database_url):
    return either_database_url


def age(database, days):
    with database.write() as connection:
        connection.execute(tables.tickets.update().values(updated_at=time.time() - days * 86400))
        connection.execute(tables.arrivals.update().values(received_at=time.time() - days * 86400))


def test_only_what_is_old_and_done_goes(desk, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.operations.retention._BATCH", 1)
    desk.receive(mail(f"zebrafish {ANSWERABLE}"), mail(OFF_TOPIC), mail(Subject="Open"), mail(Subject="Undelivered"))
    actions.resolve(desk.database, 1, staff="sam")
    actions.send_draft(desk.database, 4, staff="sam", version=desk.ticket(4).version)
    desk.accept(mail(Subject="Unread"))
    age(desk.database, 29)
    assert not expire(desk.database, 30)
    assert len(desk.tickets()) == 4
    age(desk.database, 31)
    while expire(desk.database, 30):
        pass
    assert not any(b"zebrafish" in path.read_bytes() for path in tmp_path.glob("data/*.db*"))
    desk.receive()
    assert [ticket.subject for ticket in desk.tickets()] == ["Open", "Undelivered", "Unread"]
    assert len(desk.read(lambda connection: connection.execute(tables.arrivals.select()).all())) == 1


def test_the_service_deletes_only_when_told_to(desk, start_service):
    desk.receive(mail(OFF_TOPIC))
    age(desk.database, 10_000)
    Queue(start_service().database).wait_until_idle()
    assert desk.tickets()
    start_service(retention={"days": 30})
    wait_for(lambda: not desk.tickets(), "the ticket to be deleted")
