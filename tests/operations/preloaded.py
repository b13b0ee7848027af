"""What the fork server of forked.py loads."""

from bot.engines import EngineHolder
from bot.service import Service, run
from bot.settings import Settings
from classifiers.engine import load_engine

_engine = load_engine()


def serve(sections, listen):
    settings = Settings(**sections)
    engines = EngineHolder(settings.site)
    engines.swap(_engine)
    run(Service(settings, listen=listen, engines=engines))
