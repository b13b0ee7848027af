"""Today's code takes over a database that the first schema's code left behind."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot import actions
from bot.service import Service
from bot.settings import RelaySettings
from bot.store import copying, site_causes, tables
from bot.store.database import open_database
from tests.desk import Queue, http_get
from tests.mails import ALICE, mail, send
from tests.programs import wait_for

pytestmark = pytest.mark.parametrize("kind", ["sqlite", "postgresql"])


@pytest.mark.filterwarnings("ignore:Computed default")
def test_every_row_survives_the_upgrade_and_can_be_read(make_site, kind):
    settings = make_site(kind, populated=True)
    with open_database(settings, migrate=False) as database, database.read() as connection:
        before = {each.name: len(list(copying.dump(connection, each))) for each in copying.stored_tables(connection)}
    assert all(before.values())
    del before["ticket_search"]
    with open_database(settings) as database, database.read() as connection:
        after = {each.name: len(connection.execute(each.select()).all()) for each in tables.metadata.sorted_tables}
        assert before.items() <= after.items()
        ours = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith("ticket_search")}
        assert compare_metadata(MigrationContext.configure(connection, opts=ours), tables.metadata) == []


def test_the_service_carries_on_with_its_work(make_site, kind, engines, relay):
    settings = make_site(kind, populated=True).model_copy(update={"relay": RelaySettings(**relay.settings)})
    with open_database(settings) as database, database.write() as connection:
        # Whatever today's date is.
        for table in (tables.arrivals, tables.outbox):
            connection.execute(table.update().where(table.c.due_at.is_not(None)).values(due_at=0))
    with Service(settings, engines=engines) as service:
        queue = Queue(service.database)
        assert relay.wait_for_mails(to=ALICE)[0]["In-Reply-To"] == "<first@example.org>"
        # Ticket 3 was deleted, and its number stays used.
        assert [ticket.id for ticket in queue.wait_for_tickets(3)] == [1, 2, 4]
        assert [ticket.id for ticket in queue.tickets(words="größer")] == [1]
        assert [cause.id for cause in queue.read(site_causes.all_causes)] == ["site/show-values"]
        send(service.ports["smtp"], mail("Thanks, that was it.", In_Reply_To="<first@example.org>"))
        wait_for(lambda: len(queue.thread(1)) == 3, "the follow-up")
        actions.send_draft(service.database, 2, staff="sam", version=queue.ticket(2).version)
        relay.wait_for_mails(to="bob@example.org")
        assert http_get(service.ports["http"], "/readyz")[0] == 200
