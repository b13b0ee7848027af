"""What a view works with."""

from dataclasses import dataclass

from flask import current_app, g

from bot.engines import EngineHolder
from bot.settings import Settings
from bot.store.database import Database


@dataclass(frozen=True, slots=True)
class Backend:
    settings: Settings
    database: Database
    engines: EngineHolder


def backend() -> Backend:
    found: Backend = current_app.extensions["backend"]
    return found


def staff_name() -> str:
    """Who is signed in."""
    name: str = g.staff
    return name
