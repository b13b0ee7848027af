import pytest

from tests.bot.slack.standin.server import APP_TOKEN, BOT_TOKEN, SIGNING_SECRET, running_slack
from tests.bot.slack.standin.workspace import Workspace
from tests.desk import Queue


class Chat(Workspace):
    """A workspace with the running service in it."""

    def __init__(self, slack, service, transport):
        super().__init__(slack, service.ports["http"] if transport == "http" else None)
        # A busy test machine must not fail a test. The benchmark measures Slack's three seconds.
        self.deadline = 60
        self.service = service
        self.queue = Queue(service.database)
        self._seen = len(slack.shown)

    def news(self):
        """What the bot has shown since the last look, once it has nothing left to do."""
        self.queue.wait_until_idle()
        shown = self.slack.shown[self._seen :]
        self._seen += len(shown)
        return shown

    def reply(self):
        (only,) = self.news()
        return only


@pytest.fixture
def slack():
    with running_slack() as server:
        yield server
    assert not server.faults


@pytest.fixture
def transport():
    """A module runs over both by overriding this."""
    return "http"


@pytest.fixture
def slack_settings(slack, transport):
    secret = {"signing_secret": SIGNING_SECRET} if transport == "http" else {"app_token": APP_TOKEN}
    return {"bot_token": BOT_TOKEN, "api_url": f"{slack.url}/api", **secret}


@pytest.fixture
def start_chat(slack, slack_settings, transport, start_service):
    def start(sections=(), **settings):
        return Chat(slack, start_service(slack=slack_settings | settings, **dict(sections)), transport)

    yield start
    # Otherwise the client takes three seconds to stop listening.
    slack.down = True
    for socket in list(slack.sockets):
        socket.close()


@pytest.fixture
def chat(start_chat):
    return start_chat()
