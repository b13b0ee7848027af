"""The service's log, on standard error: lines of text, or one JSON object a line."""

import json
import logging
import traceback
from datetime import UTC, datetime

from bot.settings import LogSettings

# What a call may pass as `extra`. Numbers and fixed names only, never words of a post.
_FIELDS = ("ticket", "outcome", "rule", "arrival", "entry", "channel")


def start_logging(settings: LogSettings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if settings.format == "json" else TextLines())
    # Below warnings, libraries log the requests that they handle.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("bot").setLevel(settings.level.upper())
    logging.captureWarnings(True)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {"time": _time(record), "level": record.levelname.lower(), "logger": record.name}
        fields = {name: getattr(record, name) for name in _FIELDS if hasattr(record, name)}
        return json.dumps(entry | {"message": _message(record)} | fields)


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """Further lines are indented, so that a server's answer cannot pass for an entry."""
        lines = ("".join(filter(str.isprintable, line)) for line in _message(record).split("\n"))
        return f"{_time(record)} {record.levelname} " + "\n    ".join(lines)


def _time(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")


def _message(record: logging.LogRecord) -> str:
    """Leaves out an exception's own words, which may quote a post."""
    if not record.exc_info or not record.exc_info[0]:
        return record.getMessage()
    kind, _, frames = record.exc_info
    return f"{record.getMessage()}: {kind.__name__}\n{''.join(traceback.format_tb(frames))}".rstrip()
