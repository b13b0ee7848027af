"""Calls to Slack, with each failure sorted into what may pass and what will not."""

import json
import ssl
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.web import SlackResponse

from bot.channels import PermanentError, TemporaryError
from bot.settings import SlackSettings

TOKEN_ERRORS = {
    "invalid_auth",
    "not_authed",
    "account_inactive",
    "token_revoked",
    "token_expired",
    "not_allowed_token_type",
}

_PASSING_ERRORS = {"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable"}
_OWN_DOMAINS = (".slack.com", ".slack-gov.com")
_TIMEOUT_SECONDS = 15


class RefusedError(PermanentError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True, slots=True)
class Identity:
    user: str
    workspace_url: str
    scopes: frozenset[str] | None
    """None if Slack did not list them."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would take the token along to wherever a redirect points."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Api:
    def __init__(self, settings: SlackSettings, *, timeout: int = _TIMEOUT_SECONDS) -> None:
        self._token = settings.bot_token.get_secret_value() if settings.bot_token else ""
        self._timeout = timeout
        url = str(settings.api_url).rstrip("/") + "/"
        self._origin = urlsplit(url)[:2]
        context = ssl.create_default_context()
        # The inbox and the outbox do the retrying, since they outlive the process.
        self.client = WebClient(self._token, base_url=url, timeout=timeout, ssl=context, retry_handlers=[])
        self._opener = urllib.request.build_opener(_NoRedirects, urllib.request.HTTPSHandler(context=context))

    @cached_property
    def identity(self) -> Identity:
        reply = self.call("auth.test")
        scopes = _header(reply.headers, "x-oauth-scopes")
        granted = frozenset(scope.strip() for scope in scopes.split(",")) if scopes else None
        return Identity(reply["user_id"], reply.get("url", ""), granted)

    def call(self, method: str, **arguments: Any) -> SlackResponse:
        """Raises TemporaryError or RefusedError."""
        try:
            with _reaching_slack():
                return getattr(self.client, method.replace(".", "_"))(**arguments)  # type: ignore[no-any-return]
        except SlackApiError as error:
            raise _sorted(method, error.response) from None

    def is_own(self, url: str) -> bool:
        try:
            scheme, host = urlsplit(url)[:2]
        except ValueError:
            return False
        plain_name = host.replace(".", "").replace("-", "").isalnum()
        return (scheme, host) == self._origin or (scheme == "https" and plain_name and host.endswith(_OWN_DOMAINS))

    def respond(self, response_url: str, payload: dict[str, Any]) -> None:
        with self._open(response_url, {"Content-Type": "application/json"}, json.dumps(payload).encode()):
            pass

    def download(self, url: str, limit: int) -> tuple[str, bytes]:
        """A file's media type, and at most `limit` of its bytes."""
        with self._open(url, {"Authorization": f"Bearer {self._token}"}) as response:
            data = response.read(limit)
            if len(data) < limit and response.length:
                raise TemporaryError("Slack broke off the download")
            return response.headers.get_content_type(), data

    @contextmanager
    def _open(self, url: str, headers: dict[str, str], body: bytes | None = None) -> Iterator[HTTPResponse]:
        if not self.is_own(url):
            raise RefusedError("foreign_host", "its address is not on one of Slack's hosts")
        with _reaching_slack():
            try:
                response = self._opener.open(urllib.request.Request(url, body, headers), timeout=self._timeout)
            except HTTPError as error:
                error.close()
                raise _busy(error.code, error.headers) or RefusedError(
                    str(error.code), f"Slack answered with status {error.code}"
                ) from None
            with response:
                yield response


@contextmanager
def _reaching_slack() -> Iterator[None]:
    try:
        yield
    except (OSError, HTTPException) as error:
        raise TemporaryError(f"Slack cannot be reached: {getattr(error, 'reason', error)}") from None


def _busy(status: int, headers: Any) -> TemporaryError | None:
    if status not in (408, 429) and status < 500:
        return None
    wait = _header(headers, "retry-after")
    return TemporaryError(f"Slack answered with status {status}", retry_after=int(wait) if wait.isdecimal() else None)


def _sorted(method: str, reply: SlackResponse) -> Exception:
    if busy := _busy(reply.status_code, reply.headers):
        return busy
    code = str(reply.get("error", ""))
    if code in _PASSING_ERRORS:
        return TemporaryError(f"Slack answered {method} with {code}")
    if not code.isidentifier():
        return TemporaryError(f"what answered {method} with status {reply.status_code} is not Slack's API")
    token = "SLACK_APP_TOKEN" if method == "apps.connections.open" else "SLACK_BOT_TOKEN"
    if code in TOKEN_ERRORS:
        return RefusedError(code, f"Slack refuses {token} ({code})")
    if code == "missing_scope":
        return RefusedError(code, f"{token} lacks the scope {reply.get('needed', f'for {method}')}")
    return RefusedError(code, f"Slack answered {method} with {code}")


def _header(headers: Any, name: str) -> str:
    return next((str(value) for key, value in headers.items() if key.lower() == name), "")
