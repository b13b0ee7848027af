"""Fixtures that many tests share. Each imports what it needs, so that a test of a parser loads no service."""

import os
import ssl
from contextlib import ExitStack
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session", autouse=True)
def _no_outside_settings():
    """A developer's own settings would point the tests at a real database, relay or workspace."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("CONDORBOT_", "SLACK_")) and name != "CONDORBOT_CACHE_DIR":
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def engine():
    from classifiers.engine import load_engine

    return load_engine()


@pytest.fixture
def engines(engine, tmp_path):
    from bot.engines import EngineHolder

    holder = EngineHolder(tmp_path / "data" / "site")
    holder.swap(engine)
    return holder


@pytest.fixture(scope="session")
def postgres():
    from tests.postgres import running_postgres

    with running_postgres() as server:
        yield server


@pytest.fixture
def database_url():
    """None, for SQLite. A module runs its tests on both databases by overriding this with `either_database_url`."""


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database_url(request):
    return request.getfixturevalue("postgres").create_database() if request.param == "postgresql" else None


@pytest.fixture
def make_settings(tmp_path, database_url):
    """Makes settings with free ports and short pauses. Its arguments are sections, laid over these."""
    from bot.settings import load_settings

    def make(**sections):
        base = {
            "database": {"url": database_url},
            "smtp": {"port": 0, "lmtp_port": 0},
            "http": {"port": 0},
            "worker": {"poll_seconds": 0.02, "retry_seconds": 0.02},
        }
        merged = {name: base.get(name, {}) | sections.get(name, {}) for name in base | sections}
        return load_settings(data_dir=tmp_path / "data", **merged)

    return make


@pytest.fixture
def database(make_settings):
    from bot.store.database import open_database

    with open_database(make_settings()) as opened:
        yield opened


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    """An authority of the tests' own, and its certificate for 127.0.0.1."""
    import trustme

    folder = tmp_path_factory.mktemp("tls")
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(server)
    return SimpleNamespace(ca_file=folder / "ca.pem", pem=folder / "server.pem", server=server)


@pytest.fixture
def relay():
    from tests.relay import running_relay

    with running_relay() as server:
        yield server


@pytest.fixture
def make_desk(make_settings, database, engines):
    """Makes a Desk, from sections of settings, over the test's database."""
    from tests.desk import Desk

    return lambda channel=None, **sections: Desk(make_settings(**sections), database, engines, channel)


@pytest.fixture
def desk(make_desk):
    return make_desk()


@pytest.fixture
def web_app(make_settings, database, engines):
    from bot.web.app import create_app
    from bot.web.context import Backend

    return create_app(Backend(make_settings(), database, engines))


@pytest.fixture
def client(web_app):
    """A Visitor of the web queue, signed in as dana. It shares its database with `desk`."""
    from tests.visitor import Visitor

    return Visitor(web_app).signed_in("dana")


@pytest.fixture
def start_service(make_settings, engines, relay):
    """Starts the service in this process, from sections of settings, with `relay` as its relay."""
    from bot.service import Service

    with ExitStack() as services:

        def start(**sections):
            settings = make_settings(**{"relay": relay.settings, **sections})
            return services.enter_context(Service(settings, engines=engines))

        yield start


@pytest.fixture
def service(start_service):
    return start_service()
