"""A stand-in for Slack's servers on loopback: the Web API, the file host, response URLs and Socket Mode."""

import itertools
import json
import logging
import queue
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import yaml
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.bot.slack.standin import limits
from tests.programs import ROOT

BOT = "UBOT"
BOT_TOKEN = "xoxb-stand-in"
APP_TOKEN = "xapp-stand-in"
SIGNING_SECRET = "stand-in-secret"
MANIFEST = yaml.safe_load((ROOT / "deploy" / "slack-manifest.yaml").read_text())

_HISTORY_SCOPES = {"C": "channels:history", "G": "groups:history", "D": "im:history"}
_SCOPES = {"chat.postMessage": "chat:write", "files.info": "files:read"}


@dataclass
class Shown:
    """A message of the bot's."""

    channel: str
    payload: dict
    ts: str = ""
    only_for: str | None = None

    @property
    def thread_ts(self):
        return self.payload.get("thread_ts")

    @property
    def text(self):
        return "\n".join(each["text"] for each in limits.text_objects(self.payload["blocks"]))

    @property
    def buttons(self):
        rows = [block["elements"] for block in self.payload["blocks"] if block["type"] == "actions"]
        return {button["text"]["text"]: button for row in rows for button in row}


@dataclass
class ResponseUrl:
    channel: str
    user: str
    expires_at: float
    uses: int = 0


class Slack:
    def __init__(self):
        self.url = self.socket_url = ""
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.bot_token = BOT_TOKEN
        self.joined = {"CHELP", "CGENERAL", "GSTAFF", "DALICE", "DBOB"}
        self.history = defaultdict(list)
        self.shown = []
        self.views = []
        self.files = {}
        self.requests = []
        """The path and the Authorization header of each."""
        self.faults = []
        """What the bot should never send."""
        self.down = False
        self.failures = defaultdict(list)
        """By the start of a path, the next replies in place of the right ones. A number is a status."""
        self.post_interval = 0
        """Slack's is a second for each channel. Only the tests of that limit wait for it."""
        self.page_size = 200
        self.response_urls = {}
        self.triggers = {}
        self.sockets = []
        self.acknowledgements = {}
        self._tickets = set()
        self._last_post = {}
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers)}"

    def new_ts(self):
        return f"1700000000.{next(self._numbers):06}"

    def new_trigger(self):
        self.triggers[trigger := self.new_id("trigger.")] = time.time() + 3
        return trigger

    def new_response_url(self, channel, user):
        self.response_urls[name := self.new_id("R")] = ResponseUrl(channel, user, time.time() + 1800)
        return f"{self.url}/respond/{name}"

    def upload(self, name, data, **changes):
        data, file_id = data.encode() if isinstance(data, str) else data, self.new_id("F")
        url = f"{self.url}/files/{file_id}"
        file = {"id": file_id, "name": name, "size": len(data), "mimetype": "text/plain", "url_private": url} | changes
        self.files[file_id] = (file, data)
        return file

    def show(self, channel, payload, only_for=None):
        """Returns an error, or else displays the message."""
        if error := limits.message_error(payload):
            self.faults.append(error)
            return error
        if limits.has_broken_layout(payload) or payload.get("unfurl_links") is not False:
            self.faults.append(f"layout: {payload}")
        ts = "" if only_for else self.new_ts()
        if ts:
            self.history[channel].append({"type": "message", "user": BOT, "bot_id": "BBOT", "ts": ts, **payload})
        self.shown.append(Shown(channel, payload, ts, only_for))
        return None

    def __call__(self, environ, start_response):
        request = Request(environ)
        request.get_data()
        with self._lock:
            self.requests.append((request.path, request.headers.get("Authorization")))
            response = self._answer(request)
        return response(environ, start_response)

    def _answer(self, request):
        if self.down:
            return Response("<html>Service unavailable</html>", 503, mimetype="text/html")
        for path, failures in self.failures.items():
            if failures and request.path.startswith(path):
                failure = failures.pop(0)
                return (
                    _rate_limited()
                    if failure == 429
                    else Response("", failure)
                    if isinstance(failure, int)
                    else failure
                )
        _, kind, name = request.path.split("/", 2)
        return {"api": self._api, "files": self._file, "respond": self._respond}[kind](request, name)

    def _api(self, request, method):
        arguments = request.get_json() if request.is_json else request.values.to_dict()
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (self.bot_token, APP_TOKEN):
            return error_reply("invalid_auth")
        if (token == APP_TOKEN) != (method == "apps.connections.open"):
            return error_reply("not_allowed_token_type")
        needed = _HISTORY_SCOPES[arguments["channel"][0]] if method == "conversations.replies" else _SCOPES.get(method)
        if needed and needed not in self.scopes:
            return error_reply("missing_scope", needed=needed)
        reply = getattr(self, "_" + method.replace(".", "_").lower())(arguments)
        response = reply if isinstance(reply, Response) else _json({"ok": True, **reply})
        response.headers["x-oauth-scopes"] = ",".join(sorted(self.scopes))
        return response

    def _auth_test(self, _):
        return {"user_id": BOT, "bot_id": "BBOT", "team_id": "TLAB", "url": "https://lab.example.org/"}

    def _apps_connections_open(self, _):
        self._tickets.add(path := self.new_id("/link?ticket="))
        return {"url": self.socket_url + path}

    def _chat_postmessage(self, arguments):
        channel = arguments["channel"]
        channel = f"D{channel[1:]}" if channel.startswith("U") else channel
        if channel not in self.joined:
            return _not_joined(channel)
        if time.time() < self._last_post.get(channel, 0) + self.post_interval:
            return _rate_limited()
        self._last_post[channel] = time.time()
        if error := self.show(channel, arguments):
            return error_reply(error)
        return {"channel": channel, "ts": self.shown[-1].ts}

    def _conversations_replies(self, arguments):
        channel, ts = arguments["channel"], arguments["ts"]
        if channel not in self.joined:
            return _not_joined(channel)
        if not (thread := [each for each in self.history[channel] if ts in (each["ts"], each.get("thread_ts"))]):
            return error_reply("thread_not_found")
        start = int(arguments.get("cursor") or 1)
        end = start + min(self.page_size, int(arguments["limit"]))
        cursor = str(end) if end < len(thread) else ""
        return {"messages": [thread[0], *thread[start:end]], "response_metadata": {"next_cursor": cursor}}

    def _files_info(self, arguments):
        known = self.files.get(arguments["file"])
        return {"file": known[0]} if known else error_reply("file_not_found")

    def _views_open(self, arguments):
        if self.triggers.pop(arguments["trigger_id"], 0) < time.time():
            return error_reply("expired_trigger_id")
        if not limits.is_valid_view(arguments["view"]):
            self.faults.append("invalid view")
            return error_reply("invalid_arguments")
        self.views.append({"id": self.new_id("V"), **arguments["view"]})
        return {"view": self.views[-1]}

    def _file(self, request, file_id):
        if request.headers.get("Authorization") != f"Bearer {self.bot_token}" or "files:read" not in self.scopes:
            return Response("<!DOCTYPE html><html><body>Sign in to your workspace</body></html>", mimetype="text/html")
        if file_id not in self.files:
            return Response("", 404)
        file, data = self.files[file_id]
        return Response(data, mimetype=file["mimetype"])

    def _respond(self, request, name):
        target = self.response_urls[name]
        target.uses += 1
        if target.uses > 5 or time.time() > target.expires_at:
            return Response("used_url" if target.uses > 5 else "expired_url", 404)
        payload = request.get_json()
        if payload.get("replace_original", True):
            self.faults.append("a response would replace the message that was pressed")
        error = self.show(
            target.channel, payload, None if payload.get("response_type") == "in_channel" else target.user
        )
        return Response(error or "ok", 400 if error else 200)

    def serve_socket(self, socket):
        if socket.request.path not in self._tickets:  # each address serves once
            return
        self._tickets.remove(socket.request.path)
        socket.send(json.dumps({"type": "hello", "num_connections": 1}))
        self.sockets.append(socket)
        with suppress(ConnectionClosed):
            for frame in socket:
                reply = json.loads(frame)
                self.acknowledgements[reply["envelope_id"]].put(reply.get("payload") or {})
        self.sockets.remove(socket)

    def send_envelope(self, kind, payload, attempt, timeout):
        """The acknowledgement's payload, or None if there is none in time."""
        envelope_id = self.new_id("envelope-")
        self.acknowledgements[envelope_id] = queue.Queue()
        envelope = {"envelope_id": envelope_id, "type": kind, "payload": payload, "retry_attempt": attempt}
        with suppress(queue.Empty, ConnectionClosed, IndexError):
            self.sockets[-1].send(json.dumps(envelope))
            return self.acknowledgements[envelope_id].get(timeout=timeout)
        return None


def _json(body, status=200, **options):
    return Response(json.dumps(body), status, mimetype="application/json", **options)


def error_reply(error, **more):
    return _json({"ok": False, "error": error, **more})


def _not_joined(channel):
    return error_reply("not_in_channel" if channel.startswith("C") else "channel_not_found")


def _rate_limited():
    return _json({"ok": False, "error": "ratelimited"}, 429, headers={"Retry-After": "1"})


@contextmanager
def running_slack():
    slack = Slack()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    http = make_server("127.0.0.1", 0, slack, threaded=True)
    with serve(slack.serve_socket, "127.0.0.1", 0, compression=None, close_timeout=0.1) as sockets:
        slack.url = f"http://127.0.0.1:{http.port}"
        slack.socket_url = f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}"
        threading.Thread(target=http.serve_forever, args=[0.02], daemon=True).start()
        threading.Thread(target=sockets.serve_forever, daemon=True).start()
        try:
            yield slack
        finally:
            http.shutdown()
