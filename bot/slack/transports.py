"""The two roads by which Slack reaches the Bolt app: a WebSocket that the bot opens, and a route of the web server."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPException

import flask
from slack_bolt import App
from slack_bolt.adapter.flask import SlackRequestHandler
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.errors import SlackApiError

from bot.engines import EngineHolder
from bot.loops import Loop
from bot.settings import Settings, SettingsError, SlackSettings
from bot.slack.api import Api
from bot.slack.checking import check_slack
from bot.slack.listener import create_bolt_app
from bot.store.database import Database
from bot.web.security import for_machines

log = logging.getLogger(__name__)

_RECONNECT_SECONDS = 2


@contextmanager
def listening(settings: Settings, database: Database, engines: EngineHolder) -> Iterator[list[flask.Blueprint]]:
    """Opens the WebSocket if there is an app token, and gives the web server a route if there is a signing secret."""
    slack = settings.slack
    if not slack.bot_token:
        yield []
        return
    with ExitStack() as parts:
        app = create_bolt_app(settings, database, engines)
        if slack.app_token:
            parts.enter_context(_socket_mode(app, slack, slack.app_token.get_secret_value()))
        yield [_events_blueprint(app)] if slack.signing_secret else []


def require_tokens(settings: SlackSettings) -> None:
    """A wrong token stops the start. An outage at Slack or a missing scope must not keep mail waiting."""
    problems = check_slack(settings)
    if wrong := [problem.message for problem in problems if problem.kind == "token"]:
        raise SettingsError("\n".join(wrong))
    for problem in problems:
        log.warning("%s", problem.message)


def _events_blueprint(app: App) -> flask.Blueprint:
    """Bolt checks each request's signature and age."""
    blueprint = flask.Blueprint("slack", __name__)
    handler = SlackRequestHandler(app)

    @blueprint.post("/slack/events")
    @for_machines
    def events() -> flask.Response:
        try:
            return handler.handle(flask.request)
        except (ValueError, TypeError, AttributeError):
            # Bolt parses the body before it looks at the signature.
            flask.abort(400)

    return blueprint


@contextmanager
def _socket_mode(app: App, settings: SlackSettings, app_token: str) -> Iterator[None]:
    # The client recurses at each read of a message, so the reads must be large.
    handler = SocketModeHandler(app, app_token, web_client=Api(settings).client, receive_buffer_size=1 << 16)
    client = handler.client

    def connect() -> bool:
        """The client renews a connection by itself, but only once it has had one, and only every ten seconds."""
        if not client.is_connected():
            with suppress(SlackApiError, HTTPException):  # the client logs these
                client.connect_to_new_endpoint()
            if not client.is_connected():
                raise ConnectionError("Slack did not accept the WebSocket")
            log.info("connected to Slack in Socket Mode")
        return False

    with closing(handler):
        with suppress(OSError):
            connect()
        with Loop("connecting to Slack", connect, pause=_RECONNECT_SECONDS):
            yield
