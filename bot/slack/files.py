"""Fetches the files of messages, and says why where it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.channels import TemporaryError
from bot.slack.api import Api, RefusedError
from knowledge.posts.limits import MB
from knowledge.posts.post import UnreadableError

MAX_BYTES = 64 * MB
MAX_FILES = 20

_TOO_LARGE = f"I read at most {MAX_BYTES // MB} MB of files for one question; compress it or send its last part"
_NO_ACCESS = "Slack does not let me open it; I need the scope files:read, and to be in the channel where it was shared"
_DELETED = "it was deleted"
_REASONS = {
    **dict.fromkeys(("404", "410", "file_deleted"), _DELETED),
    **dict.fromkeys(("301", "302", "303", "307", "308", "401", "403", "file_not_found"), _NO_ACCESS),
}


@dataclass(slots=True)
class Downloads:
    files: list[tuple[str, bytes]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def fetch_files(api: Api, files: Sequence[dict[str, Any]], *, patient: bool) -> Downloads:
    """The latest files get the room first. While `patient`, a failure that may pass raises TemporaryError."""
    downloads = Downloads()
    room = MAX_BYTES
    for file in reversed(files[-MAX_FILES:]):
        name = file.get("name") or file.get("title") or "a file"
        try:
            if file.get("file_access") == "check_file_info":  # as it comes from another organisation
                file = api.call("files.info", file=file["id"])["file"]
                name = file.get("name") or name
            data = _download(api, file, room)
        except (RefusedError, UnreadableError) as error:
            downloads.failures.insert(0, f"{name}: {_REASONS.get(getattr(error, 'code', ''), error)}")
        except TemporaryError as error:
            if patient:
                raise
            # If all of Slack is down this raises, and the question waits whole.
            api.call("auth.test")
            downloads.failures.insert(0, f"{name}: {error}")
        else:
            room -= len(data)
            downloads.files.insert(0, (name, data))
    if len(files) > MAX_FILES:
        downloads.failures.append(f"{len(files) - MAX_FILES} earlier files: I read at most {MAX_FILES} at once")
    return downloads


def _download(api: Api, file: dict[str, Any], room: int) -> bytes:
    url = file.get("url_private_download") or file.get("url_private")
    if file.get("is_external"):
        raise UnreadableError("it is kept outside Slack; upload the file itself")
    if not url:
        raise UnreadableError(_DELETED if file.get("mode") == "tombstone" else _NO_ACCESS)
    if (file.get("size") or 0) > room:
        raise UnreadableError(_TOO_LARGE)
    media_type, data = api.download(url, room + 1)
    # Without access, Slack sends its sign-in page with status 200.
    if media_type == "text/html" and len(data) != file.get("size"):
        raise UnreadableError(_NO_ACCESS)
    if len(data) > room:
        raise UnreadableError(_TOO_LARGE)
    return data
