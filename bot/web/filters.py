"""What templates use beyond Jinja's own."""

import time
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, request, url_for

from bot.replies.rendering import unwrap
from bot.web.context import backend
from knowledge.catalogue.cause import fill

blueprint = Blueprint("filters", __name__)
blueprint.add_app_template_filter(unwrap)

_UNITS = ((365 * 86400, "y"), (86400, "d"), (3600, "h"), (60, "min"), (1, "s"))


@blueprint.app_template_filter()
def duration(seconds: float) -> str:
    return next((f"{seconds // size:.0f} {unit}" for size, unit in _UNITS if seconds >= size), "under 1 s")


@blueprint.app_template_filter()
def age(moment: float) -> str:
    seconds = time.time() - moment
    return "just now" if seconds < 60 else f"{duration(seconds)} ago"


@blueprint.app_template_filter()
def iso_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


@blueprint.app_template_filter()
def number(count: int) -> str:
    return f"{count:,}"


@blueprint.app_template_filter()
def percent(share: float) -> str:
    return f"{share:.0%}"


@blueprint.app_template_filter()
def unfilled(text: str) -> str:
    return fill(text, {})


@blueprint.app_template_filter()
def cause_title(cause_id: str) -> str:
    """The ID itself for a cause that has left the catalogue, and while the model is still being built."""
    engines = backend().engines
    cause = engines.current.catalogue.causes.get(cause_id) if engines.ready else None
    return unfilled(cause.title) if cause else cause_id


@blueprint.app_template_test()
def in_catalogue(cause_id: str) -> bool:
    return cause_id in backend().engines.current.catalogue.causes


@blueprint.app_template_test()
def web_address(url: str) -> bool:
    return url.startswith(("https://", "http://"))


@blueprint.app_template_global()
def this_page(**changes: Any) -> str:
    """The present address with some arguments changed. None takes one out."""
    arguments = {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    path = url_for(request.endpoint or "", **(request.view_args or {}))
    return f"{path}?{urlencode(arguments)}" if arguments else path
