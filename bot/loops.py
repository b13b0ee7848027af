"""Work that repeats on a thread of its own until the service stops."""

import logging
import threading
import traceback
from collections.abc import Callable
from typing import Self

from bot.metrics import FAILURES
from bot.store.database import OUTAGES

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 10
_STOP_SECONDS = 20


def log_failure(what: str, error: Exception) -> None:
    """Log where it went wrong. An exception's message may quote a post, so only an outage's is shown."""
    if isinstance(error, (*OUTAGES, OSError)):
        FAILURES.labels("outage").inc()
        log.error("%s: %s", what, getattr(error, "orig", error))
    else:
        FAILURES.labels("fault").inc()
        log.error("%s: %s\n%s", what, type(error).__name__, "".join(traceback.format_tb(error.__traceback__)).rstrip())


class Loop:
    """A context manager that calls `step` again at once while it returns True, and after a pause otherwise."""

    def __init__(self, name: str, step: Callable[[], bool], *, pause: float) -> None:
        self.name = name
        self._step = step
        self._pause = pause
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        # A step that hangs is left behind: its lease runs out and the work is done again.
        self._thread.join(_STOP_SECONDS)

    def _run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                pause = 0 if self._step() else self._pause
            except Exception as error:
                log_failure(f"{self.name} failed and will try again", error)
                pause = max(self._pause, min(2 * pause, _LONGEST_PAUSE))
