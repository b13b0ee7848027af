import pytest

from bot.learning.following import refresh
from bot.learning.importing import import_messages
from bot.learning.messages import Origin, read_messages
from bot.learning.threads import learn_from_archive, learn_from_tickets, withdraw_links
from knowledge.archives import read_archives


class School:
    """The steps of `condorbot learn` and of the service's learning, without training."""

    def __init__(self, desk, engine, folder):
        self.desk, self.engine, self.folder = desk, engine, folder

    def learn(self, archive, *, public=None, links=""):
        """`archive` is a path, or the text of an mbox."""
        if isinstance(archive, str):
            (self.folder / "list.mbox").write_text(archive)
            archive = self.folder / "list.mbox"
        found = read_messages(read_archives([archive]), self.engine.reader, Origin(public=bool(public), links=links))
        tally = import_messages(self.desk.database, found, set_visibility=public is not None)
        self.catch_up()
        return tally

    def catch_up(self):
        learn_from_tickets(self.desk.database, self.engine)
        learn_from_archive(self.desk.database, self.engine, "test")
        with self.desk.database.write() as connection:
            withdraw_links(connection, None)
        refresh(self.desk.settings, self.desk.database, self.desk.engines)

    def threads(self):
        with self.desk.database.read() as connection:
            query = "SELECT * FROM learned_threads WHERE question != '' ORDER BY asked_at"
            return connection.exec_driver_sql(query).all()

    def diagnose(self, text):
        engine = self.desk.engines.current
        return engine.diagnose(engine.reader.text(text))


@pytest.fixture
def school(desk, engine, tmp_path):
    return School(desk, engine, tmp_path)
