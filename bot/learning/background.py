"""The service's learning: it takes in what staff did, follows the database, and retrains now and then."""

import logging
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Self

from bot.engines import EngineHolder
from bot.learning.following import refresh, usable_training
from bot.learning.retraining import basis_of, was_tried
from bot.learning.site import load_site, own_causes
from bot.learning.threads import learn_from_tickets
from bot.loops import Loop
from bot.settings import CONFIG_VARIABLE, PREFIX, Settings
from bot.store import learned, models
from bot.store.database import Database
from knowledge.catalogue import CatalogueError

log = logging.getLogger(__name__)

_PACKAGES = Path(__file__).parents[2]


class Learner:
    """A context manager. Training runs as `condorbot train`, where its memory and CPU do not hold up the replies."""

    def __init__(self, settings: Settings, database: Database, engines: EngineHolder) -> None:
        self._settings = settings
        self._database = database
        self._engines = engines
        self._pause = 60 * settings.learning.retrain_minutes
        self._loop = Loop("learning", self.step, pause=settings.learning.refresh_seconds)
        self._training: subprocess.Popen[bytes] | None = None
        self._complaint = ""
        with database.read() as connection:
            was_upgraded = not usable_training(connection) and (
                models.active(connection) is not None or learned.revision(connection)[0] > 0
            )
        self._train_at = time.monotonic() + (0 if was_upgraded else self._pause)

    def __enter__(self) -> Self:
        self._loop.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.__exit__()
        if self._training:
            self._training.terminate()
            self._training.wait()

    def step(self) -> bool:
        learn_from_tickets(self._database, self._engines.current)
        try:
            refresh(self._settings, self._database, self._engines)
            self._train_when_due()
            self._complaint = ""
        except CatalogueError as error:
            if str(error) != self._complaint:
                log.error("the site's folder is not taken up until this is mended: %s", error)
            self._complaint = str(error)
        return False

    def _train_when_due(self) -> None:
        if self._training and (status := self._training.poll()) is not None:
            log.log(logging.ERROR if status else logging.INFO, "training ended with status %d", status)
            self._training = None
        if self._training or not self._pause or time.monotonic() < self._train_at:
            return
        self._train_at = time.monotonic() + self._pause
        if self._is_due():
            log.info("training a new model")
            command = [sys.executable, "-m", "bot", "train"]
            self._training = subprocess.Popen(command, cwd=_PACKAGES, env=self._environment(), stdout=sys.__stderr__)

    def _is_due(self) -> bool:
        site = load_site(self._settings.site, self._database)
        with self._database.read() as connection:
            elsewhere = any(
                each.started_at > time.time() - self._pause for each in models.history(connection, "running")
            )
            has_lessons = learned.revision(connection)[0] or own_causes(site.catalogue)
            return bool(has_lessons) and not elsewhere and not was_tried(connection, basis_of(connection, site))

    def _environment(self) -> dict[str, str]:
        settings, cache = self._settings, os.environ.get("CONDORBOT_CACHE_DIR", "")
        # The other variables may make sense only together with the service's settings file.
        inherited = {name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)}
        return inherited | {
            "CONDORBOT_CACHE_DIR": cache and str(Path(cache).absolute()),
            CONFIG_VARIABLE: os.devnull,
            "CONDORBOT_DATA_DIR": str(settings.data_dir.absolute()),
            "CONDORBOT_SITE_DIR": str(settings.site.absolute()),
            "CONDORBOT_DATABASE_URL": settings.database.url.get_secret_value() if settings.database.url else "",
            "CONDORBOT_LEARNING_MAX_THREADS": str(settings.learning.max_threads),
        }
