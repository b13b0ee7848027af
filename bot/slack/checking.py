"""Tests the tokens and their scopes against Slack."""

from dataclasses import dataclass
from typing import Literal

from bot.channels import TemporaryError
from bot.settings import SlackSettings
from bot.slack.api import Api, RefusedError

SCOPES = {
    "app_mentions:read": "hear mentions",
    "channels:history": "read threads in public channels",
    "chat:write": "reply",
    "commands": "offer /condor and Diagnose",
    "files:read": "read attached logs",
    "groups:history": "read threads in private channels",
    "im:history": "read direct messages",
}

_MEND_BOT_TOKEN = "Copy the Bot User OAuth Token (xoxb-...) from the app's page OAuth & Permissions."
_MEND_APP_TOKEN = "Make an app-level token (xapp-...) with connections:write on the app's page Basic Information."
_MEND_SCOPE = "Add it on the app's page OAuth & Permissions, and reinstall the app."
_MEND_NETWORK = "Check the network, HTTPS_PROXY and slack.api_url."


@dataclass(frozen=True, slots=True)
class Problem:
    kind: Literal["token", "scope", "unreachable"]
    message: str
    """What is wrong and how to mend it. It never holds a token."""


def check_slack(settings: SlackSettings) -> list[Problem]:
    """Nothing if Slack is off or all is well. It posts nothing. Only a request from Slack can test a signing secret."""
    if not settings.bot_token:
        return []
    api = Api(settings, timeout=5)
    try:
        return _bot_token_problems(api) + _app_token_problems(api, settings)
    except TemporaryError as error:
        return [Problem("unreachable", f"{error}. {_MEND_NETWORK}")]


def _bot_token_problems(api: Api) -> list[Problem]:
    if not str(api.client.token).startswith("xoxb-"):
        return [Problem("token", f"SLACK_BOT_TOKEN is not a bot token. {_MEND_BOT_TOKEN}")]
    try:
        granted = api.identity.scopes
    except RefusedError as error:
        return [Problem("token", f"{error}. {_MEND_BOT_TOKEN}")]
    return [
        Problem("scope", f"SLACK_BOT_TOKEN lacks the scope {scope}, so the bot cannot {use}. {_MEND_SCOPE}")
        for scope, use in SCOPES.items()
        if granted is not None and scope not in granted
    ]


def _app_token_problems(api: Api, settings: SlackSettings) -> list[Problem]:
    try:
        if settings.app_token:
            api.call("apps.connections.open", app_token=settings.app_token.get_secret_value())
    except RefusedError as error:
        return [Problem("token", f"{error}. {_MEND_APP_TOKEN}")]
    return []
