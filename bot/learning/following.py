"""Keeps a process's engine in step with the database and the site's folder."""

import copy
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from sqlalchemy import Connection

from bot.engines import EngineHolder, bundled_model
from bot.learning.model_files import fetch_model, remove_copies
from bot.learning.site import folder_stamp, load_site, own_causes
from bot.settings import Settings
from bot.store import learned, models, site_causes
from bot.store.database import Database
from classifiers.cache import ProgressBar, fingerprint, no_progress_bar
from classifiers.engine import Engine
from classifiers.likeness import Rarity
from classifiers.similar import SimilarThreads
from classifiers.taught import Lessons

_refreshing = threading.Lock()


@dataclass(frozen=True, slots=True)
class _Revision:
    files: Sequence[object] = ()
    causes: Sequence[object] = ()
    training: models.Training | None = None
    threads: tuple[int, int] = (0, 0)


@cache
def running_fingerprint() -> str:
    return fingerprint(None)


def usable_training(connection: Connection) -> models.Training | None:
    training = models.active(connection)
    return training if training and training.fingerprint == running_fingerprint() else None


def refresh(
    settings: Settings, database: Database, engines: EngineHolder, progress_bar: ProgressBar = no_progress_bar
) -> None:
    """Swap in a new engine if anything has changed. If that fails, the old one stays."""
    with _refreshing:
        with database.read() as connection:
            now = _Revision(
                folder_stamp(settings.site),
                site_causes.all_causes(connection),
                usable_training(connection),
                learned.revision(connection),
            )
        old = engines.revision if isinstance(engines.revision, _Revision) else _Revision()
        if engines.ready and now == old:
            return
        if engines.ready and (now.files, now.causes, now.training) == (old.files, old.causes, old.training):
            engine = copy.copy(engines.current)
        else:
            catalogue = load_site(settings.site, database).catalogue
            remove_copies(settings.data_dir, but=now.training)
            model = fetch_model(database, settings.data_dir, now.training) if now.training else None
            engine = Engine(catalogue, model or bundled_model(progress_bar))
        with database.read() as connection:
            _remember(connection, engine)
        engines.swap(engine)
        engines.revision = now


def _remember(connection: Connection, engine: Engine) -> None:
    causes, threads = own_causes(engine.catalogue), learned.public_threads(connection)
    engine.lessons = engine.earlier = None
    if causes or threads:
        rarity = Rarity(engine.model.vocabulary)
        engine.lessons = Lessons(causes, learned.lessons(connection, [cause.id for cause in causes]), rarity)
        engine.earlier = SimilarThreads(threads, rarity)
