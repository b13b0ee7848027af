"""The engine in use, which retraining can replace while the service runs."""

import threading
from pathlib import Path

from classifiers.engine import Engine, load_engine


class EngineHolder:
    def __init__(self, site: Path) -> None:
        self.site = site
        self._engine: Engine | None = None
        self._loading = threading.Lock()

    @property
    def current(self) -> Engine:
        """Loaded on first use. Take it once for a piece of work, so that a swap cannot fall in the middle."""
        with self._loading:
            if self._engine is None:
                self._engine = load_engine(site_dir=self.site if self.site.is_dir() else None)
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
