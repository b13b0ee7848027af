import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from bot.settings import load_settings
from bot.store.database import SQLITE_FILE


@pytest.fixture
def make_site(tmp_path_factory, request):
    """Makes the settings of a site of its own on that database, empty or as the first schema left it."""

    def make(kind, *, populated=False):
        folder = tmp_path_factory.mktemp("site")
        url = request.getfixturevalue("postgres").create_database() if kind == "postgresql" else None
        if populated:
            script = (Path(__file__).with_name("first_schema") / f"{kind}.sql").read_text(encoding="utf-8")
            with closing(psycopg.connect(url) if url else sqlite3.connect(folder / SQLITE_FILE)) as connection:
                (connection.execute if url else connection.executescript)(script)
                connection.commit()
        return load_settings(
            data_dir=folder, database={"url": url}, smtp={"port": 0}, http={"port": 0}, learning={"retrain_minutes": 0}
        )

    return make
