import os
import stat
import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.store import tickets
from bot.store.database import StoreError, open_database
from bot.store.tables import metadata
from tests.programs import ROOT, free_port

OPEN_ON_CUE = """
from bot.settings import load_settings
from bot.store.database import open_database
print(flush=True)
input()
open_database(load_settings())
"""


@pytest.mark.filterwarnings("ignore:Computed default")
def test_the_migrations_build_the_schema_that_the_code_expects(database):
    def is_ours(name, kind, parents):
        return kind != "table" or not name.startswith("ticket_search")

    with database.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_ours})
        assert compare_metadata(context, metadata) == []


def test_several_processes_can_create_the_database_at_once(tmp_path, database_url):
    environment = os.environ | {"CONDORBOT_DATA_DIR": str(tmp_path), "CONDORBOT_DATABASE_URL": database_url or ""}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    starters = [
        subprocess.Popen([sys.executable, "-c", OPEN_ON_CUE], cwd=ROOT, env=environment, **pipes) for _ in range(3)
    ]
    for starter in starters:
        starter.stdout.readline()
    for starter in starters:
        starter.stdin.write(b"\n")
        starter.stdin.flush()
    for starter in starters:
        starter.communicate()
    assert [starter.returncode for starter in starters] == [0, 0, 0]


def test_a_transaction_that_fails_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        tickets.create(connection, created_at=1)
        raise ZeroDivisionError
    with database.read() as connection:
        assert tickets.count_by_state(connection) == {}


def test_a_database_from_a_newer_version_is_refused(database, make_settings):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer condorbot"):
        open_database(make_settings())


@pytest.mark.parametrize("database_url", [None])
def test_only_its_owner_can_read_the_database(database, tmp_path):
    files = list((tmp_path / "data").glob("*.db*"))
    assert len(files) == 3
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}


@pytest.mark.parametrize("database_url", [None])
def test_a_failure_to_connect_does_not_show_the_password(make_settings):
    for port in (free_port(), "no-port"):
        with pytest.raises(StoreError) as failure:
            open_database(make_settings(database={"url": f"postgresql://bot:hunter2@127.0.0.1:{port}/bot"}))
        assert "hunter2" not in str(failure.value)
