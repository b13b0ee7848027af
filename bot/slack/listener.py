"""The Bolt app. Its listeners only store, and Slack gets its acknowledgement once they have."""

import json
import logging
import re
from typing import Any, get_args

from slack_bolt import Ack, App, BoltResponse
from slack_bolt.authorization import AuthorizeResult

from bot.channels import TemporaryError
from bot.engines import EngineHolder
from bot.loops import log_failure
from bot.replies import mrkdwn
from bot.replies.blocks import Button, Layout
from bot.settings import Settings
from bot.slack import NAME, staff
from bot.slack.api import Api, RefusedError
from bot.slack.buttons import Press, handle_press
from bot.slack.records import Place, Question, scope_of, thread_key
from bot.store import inbox, messages
from bot.store.database import Database

Body = dict[str, Any]

_ANYTHING = re.compile("")
_WRITTEN_BY_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")
_SLACKBOT = "USLACKBOT"
# Slack waits three seconds for the command's acknowledgement.
_FORM_TIMEOUT_SECONDS = 2


def create_bolt_app(settings: Settings, database: Database, engines: EngineHolder) -> App:
    # Below this level Bolt logs the bodies of requests.
    logger = logging.getLogger("slack_bolt")
    logger.setLevel(logging.ERROR)
    api = Api(settings.slack, timeout=_FORM_TIMEOUT_SECONDS)
    secret = settings.slack.signing_secret
    app = App(
        name="condorbot",
        logger=logger,
        client=api.client,
        signing_secret=secret.get_secret_value() if secret else "",
        process_before_response=True,
        # Bolt's own would call Slack, and drop what arrives while that call fails.
        authorize=lambda enterprise_id, team_id: AuthorizeResult(enterprise_id=enterprise_id, team_id=team_id),
    )
    listeners = _Listeners(settings, database, engines, api)
    app.event(_ANYTHING)(listeners.event)
    app.command(_ANYTHING)(listeners.command)
    app.message_shortcut("diagnose")(listeners.shortcut)
    app.view("ask")(listeners.form)
    for button in get_args(Button):
        app.action(button)(listeners.press)
    app.error(listeners.failure)
    return app


class _Listeners:
    def __init__(self, settings: Settings, database: Database, engines: EngineHolder, api: Api) -> None:
        self._settings = settings
        self._database = database
        self._engines = engines
        self._api = api
        self._listed = {venue.id for venue in settings.slack.channels}

    @property
    def _layout(self) -> Layout:
        return Layout(self._engines.templates)

    def event(self, event: Body, body: Body) -> None:
        if event["type"] not in ("message", "app_mention") or event.get("subtype") not in _WRITTEN_BY_PEOPLE:
            return
        # Answering a bot is how loops start.
        if event.get("bot_id") or event.get("user", _SLACKBOT) == _SLACKBOT:
            return
        text = event.get("text") or ""
        named = any(f"<@{each.get('user_id')}>" in text for each in body.get("authorizations") or ())
        thread = thread_key(event["channel"], event.get("thread_ts") or event["ts"])
        question = Question(
            via="mention" if named or event["type"] == "app_mention" else "message",
            # The same for a retry, and for the two events that a mention gives.
            key=thread + event["ts"],
            user=event["user"],
            user_name=event.get("user_profile", {}).get("real_name", ""),
            channel=event["channel"],
            message={name: value for name, value in event.items() if name != "blocks"},
        )
        if question.via == "mention" or question.is_direct or self._follows(question, thread):
            self._accept(question)

    def command(self, ack: Ack, command: Body) -> None:
        text = command.get("text", "")
        word = text.strip().lower()
        if not word:
            ack(self._open_form(command))
        elif word in ("help", "explain"):
            ack(self._layout.message(self._layout.note("help", command=command["command"])))
        elif word == "queue":
            note = staff.queue_note(self._settings, self._database, self._layout, user=command["user_id"])
            ack(self._layout.message(note))
        else:
            self._accept(
                Question(
                    via="command",
                    key=command["trigger_id"],
                    user=command["user_id"],
                    user_name=command.get("user_name", ""),
                    channel=command["channel_id"],
                    message={"text": text},
                    response_url=command["response_url"],
                )
            )
            ack()

    def shortcut(self, ack: Ack, body: Body) -> None:
        self._accept(
            Question(
                via="shortcut",
                key=f"{thread_key(body['channel']['id'], _thread_ts(body['message']))}{body['trigger_id']}",
                user=body["user"]["id"],
                user_name=body["user"].get("name", ""),
                channel=body["channel"]["id"],
                message=body["message"],
                response_url=body.get("response_url", ""),
            )
        )
        ack()

    def form(self, ack: Ack, body: Body, view: Body) -> None:
        values = view["state"]["values"]
        text, files = values["question"]["text"].get("value") or "", values["logs"]["files"].get("files") or []
        if not (text.strip() or files):
            ack(response_action="errors", errors={"question": self._layout.note("empty_form")})
            return
        channel, response_url = json.loads(view["private_metadata"])
        self._accept(
            Question(
                via="form",
                key=view["id"],
                user=body["user"]["id"],
                user_name=body["user"].get("name", ""),
                channel=channel,
                # Unlike a message, a form's text comes as it was typed.
                message={"text": mrkdwn.escape(text), "files": files},
                response_url=response_url,
            )
        )
        ack()

    def press(self, ack: Ack, body: Body, action: Body) -> None:
        place = Place(
            channel=body["channel"]["id"],
            user=body["user"]["id"],
            thread_ts=body.get("message", {}).get("thread_ts", ""),
            response_url=body.get("response_url", ""),
            private=True,
        )
        handle_press(
            self._database, self._layout, Press(action["action_id"], action["value"], body["trigger_id"], place)
        )
        ack()

    def failure(self, error: Exception, body: Body) -> BoltResponse:
        log_failure("taking in a request from Slack failed", error)
        # Slack sends an event again, but not a command.
        if "command" in body:
            return BoltResponse(status=200, body=self._layout.message(self._layout.note("not_stored")))
        return BoltResponse(status=503)

    def _accept(self, question: Question) -> None:
        inbox.accept(self._database, NAME, question.key, question.encode())

    def _follows(self, question: Question, thread: str) -> bool:
        """Slack sends all that is said in the bot's channels. Most is none of its business, and is never stored."""
        if question.channel in self._listed:
            return True
        if question.ts == question.thread_ts:
            return False
        scope = scope_of(question.channel, question.user)
        with self._database.read() as connection:
            return inbox.is_waiting(connection, NAME, thread) or bool(messages.ticket_of(connection, [scope], [thread]))

    def _open_form(self, command: Body) -> Body | str:
        view = self._layout.form(json.dumps([command["channel_id"], command["response_url"]]))
        try:
            self._api.call("views.open", trigger_id=command["trigger_id"], view=view)
        except (TemporaryError, RefusedError) as error:
            return self._layout.message(self._layout.note("no_form", reason=str(error)))
        return ""


def _thread_ts(message: Body) -> str:
    return str(message.get("thread_ts") or message["ts"])
