"""The engine in use, which retraining can replace while the service runs."""

import threading
from pathlib import Path

from classifiers.cache import ProgressBar, cached_model, no_progress_bar
from classifiers.engine import Engine
from classifiers.model import Model
from knowledge.catalogue import load_catalogue


def bundled_model(progress_bar: ProgressBar = no_progress_bar) -> Model:
    return cached_model(load_catalogue(), None, progress_bar)


class EngineHolder:
    def __init__(self, site: Path) -> None:
        self.site = site
        self.revision: object = None
        """What the engine has of all that the site has learned: see bot.learning.following."""
        self._engine: Engine | None = None
        self._loading = threading.Lock()

    @property
    def current(self) -> Engine:
        """Loaded on first use. Take it once for a piece of work, so that a swap cannot fall in the middle."""
        with self._loading:
            if self._engine is None:
                self._engine = Engine(load_catalogue(self.site), bundled_model())
            return self._engine

    @property
    def ready(self) -> bool:
        return self._engine is not None

    @property
    def templates(self) -> Path | None:
        folder = self.site / "templates"
        return folder if folder.is_dir() else None

    def swap(self, engine: Engine) -> None:
        with self._loading:
            self._engine = engine
