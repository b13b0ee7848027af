"""What people do in the stand-in's workspace, delivered to the app as Slack would: signed, or over the WebSocket."""

import hashlib
import hmac
import json
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

from tests.bot.slack.standin.rewriting import rewritten
from tests.bot.slack.standin.server import BOT, MANIFEST, SIGNING_SECRET
from tests.programs import wait_for

ALICE = "UALICE"
BOB = "UBOB"

_SUBSCRIBED = MANIFEST["settings"]["event_subscriptions"]["bot_events"]
_CHANNEL_TYPES = {"C": ("channel", "message.channels"), "G": ("group", "message.groups"), "D": ("im", "message.im")}


class Workspace:
    def __init__(self, slack, port=None):
        """With the app's web `port`, requests go by HTTP."""
        self.slack = slack
        self.port = port
        self.deadline = 3
        self.sent = []
        """Each delivery's kind and payload, to send again."""

    def say(self, text, *, channel="CHELP", user=ALICE, thread=None, files=(), **more):
        """`@UBOT` mentions the bot. Returns the message."""
        message = {"type": "message", "user": user, "text": rewritten(text), "ts": self.slack.new_ts(), **more}
        if thread:
            message["thread_ts"] = thread
        if files:
            message |= {"files": list(files), "subtype": "file_share"}
        self.slack.history[channel].append(message)
        channel_type, subscription = _CHANNEL_TYPES[channel[0]]
        if channel in self.slack.joined and subscription in _SUBSCRIBED:
            self.event({**message, "channel": channel, "channel_type": channel_type})
        if f"<@{BOT}>" in message["text"] and channel_type != "im" and "app_mention" in _SUBSCRIBED:
            self.event({**message, "channel": channel, "type": "app_mention"})
        return message

    def event(self, event):
        """Tries four times, as Slack does, though without its pauses."""
        authorization = {"team_id": "TLAB", "user_id": BOT, "is_bot": True, "is_enterprise_install": False}
        body = {"type": "event_callback", "team_id": "TLAB", "event_id": self.slack.new_id("Ev"), "event": event}
        body["authorizations"] = [authorization]
        assert any(self.deliver("events_api", body, attempt) is not None for attempt in range(4)), "never acknowledged"

    def command(self, text="", *, channel="CHELP", user=ALICE):
        body = {
            "command": MANIFEST["features"]["slash_commands"][0]["command"],
            "text": rewritten(text),
            "team_id": "TLAB",
            "channel_id": channel,
            "user_id": user,
            "user_name": user[1:].lower(),
            "trigger_id": self.slack.new_trigger(),
            "response_url": self.slack.new_response_url(channel, user),
        }
        reply = self.deliver("slash_commands", body)
        assert reply is not None, "not acknowledged"
        if reply:
            self.slack.show(channel, reply, None if reply.get("response_type") == "in_channel" else user)

    def diagnose(self, message, *, channel="CHELP", user=ALICE):
        callback_id = MANIFEST["features"]["shortcuts"][0]["callback_id"]
        self._interact("message_action", user, channel, callback_id=callback_id, message=message)

    def press(self, shown, label, *, user=ALICE):
        action = {"block_id": "row", "action_ts": self.slack.new_ts(), **shown.buttons[label]}
        # Slack does not send an ephemeral message back.
        message = {} if shown.only_for else {"message": {"ts": shown.ts, **shown.payload}}
        self._interact("block_actions", user, shown.channel, actions=[action], **message)

    def submit(self, text=None, files=(), *, user=ALICE):
        view = self.slack.views[-1]
        assert len(text or "") <= 3000
        entered = {"plain_text_input": {"value": text}, "file_input": {"files": list(files)}}
        values = {
            block["block_id"]: {block["element"]["action_id"]: entered[block["element"]["type"]]}
            for block in view["blocks"]
        }
        return self._interact("view_submission", user, None, view={**view, "state": {"values": values}})

    def _interact(self, kind, user, channel, **more):
        body = {"type": kind, "team": {"id": "TLAB"}, "user": {"id": user, "name": user[1:].lower()}, **more}
        body["trigger_id"] = self.slack.new_trigger()
        if channel:
            body |= {"channel": {"id": channel}, "response_url": self.slack.new_response_url(channel, user)}
        reply = self.deliver("interactive", body)
        assert reply is not None, "not acknowledged"
        return reply

    def deliver(self, kind, payload, attempt=0):
        """The acknowledgement's body, or None if there was none."""
        self.sent.append((kind, payload))
        if not self.port:
            wait_for(lambda: self.slack.sockets, "the app's WebSocket")
            return self.slack.send_envelope(kind, payload, attempt, self.deadline)
        if kind == "events_api":
            status, reply = self.post(json.dumps(payload), attempt=attempt)
        else:
            form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            status, reply = self.post(urlencode(form), media_type="application/x-www-form-urlencoded")
        return json.loads(reply or "{}") if status == 200 else None

    def post(self, body, *, media_type="application/json", secret=SIGNING_SECRET, age=0, attempt=0):
        headers = {"Content-Type": media_type}
        if secret is not None:
            stamp = str(int(time.time() - age))
            digest = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), hashlib.sha256).hexdigest()
            headers |= {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={digest}"}
        if attempt:
            headers |= {"X-Slack-Retry-Num": str(attempt), "X-Slack-Retry-Reason": "http_error"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=self.deadline)) as connection:
            connection.request("POST", "/slack/events", body.encode(), headers)
            response = connection.getresponse()
            return response.status, response.read().decode()
