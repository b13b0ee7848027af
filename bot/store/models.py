"""The models trained on a site's threads, so that all processes use the same one."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Literal

from sqlalchemy import Connection, select

from bot.store.tables import model_pieces, trainings

State = Literal["running", "active", "replaced", "rejected", "rolled back", "discarded"]

_REPLACED_KEPT = 2
_HISTORY_KEPT = 50


@dataclass(frozen=True, slots=True)
class Training:
    id: int
    token: str
    """Names the model's local copy. Unlike the id, it does not come round again in a restored database."""
    state: State
    fingerprint: str
    """Of the code and the bundled data. After an upgrade the model's numbers mean nothing."""
    basis: str
    """Of the site's causes and labelled threads."""
    learned_until: float
    """When the first of the threads that were held out from it was asked."""
    report: str
    started_at: float


_ALL = select(*(trainings.c[field.name] for field in fields(Training))).order_by(trainings.c.id.desc())


def history(connection: Connection, *states: State) -> list[Training]:
    """The latest first."""
    return [Training(*row) for row in connection.execute(_ALL.where(trainings.c.state.in_(states)) if states else _ALL)]


def active(connection: Connection) -> Training | None:
    return next(iter(history(connection, "active")), None)


def start(connection: Connection, *, fingerprint: str, basis: str) -> int:
    """A training that is still running has been killed or is now out of date, so it is discarded."""
    _change_state(connection, ("running",), "discarded")
    values = {"token": secrets.token_hex(12), "fingerprint": fingerprint, "basis": basis, "started_at": time.time()}
    started = trainings.insert().values(state="running", learned_until=0, **values).returning(trainings.c.id)
    training_id: int = connection.execute(started).scalar_one()
    return training_id


def finish(connection: Connection, training_id: int, state: State, **values: Any) -> bool:
    """False if the training was discarded meanwhile."""
    is_running = any(each.id == training_id for each in history(connection, "running"))
    if is_running:
        if state == "active":
            _change_state(connection, ("active",), "replaced")
        connection.execute(trainings.update().filter_by(id=training_id), {"state": state, **values})
    _prune(connection)
    return is_running


def roll_back(connection: Connection, fingerprint: str) -> Training | None:
    """Go back to the model before the active one, and return it. None stands for the bundled model."""
    _change_state(connection, ("active",), "rolled back")
    _change_state(connection, ("running",), "discarded")
    previous = next((each for each in history(connection, "replaced") if each.fingerprint == fingerprint), None)
    if previous:
        connection.execute(trainings.update().filter_by(id=previous.id), {"state": "active"})
    _prune(connection)
    return previous


def discard_all(connection: Connection) -> bool:
    """Tell whether there was a model."""
    had_one = active(connection) is not None
    _change_state(connection, ("running", "active", "replaced"), "discarded")
    _prune(connection)
    return had_one


def add_piece(connection: Connection, training_id: int, position: int, data: bytes) -> None:
    connection.execute(model_pieces.insert(), {"training_id": training_id, "position": position, "data": data})


def pieces(connection: Connection, training_id: int) -> Iterator[bytes]:
    query = select(model_pieces.c.data).filter_by(training_id=training_id).order_by(model_pieces.c.position)
    return iter(connection.scalars(query.execution_options(yield_per=1)))


def _change_state(connection: Connection, old: tuple[State, ...], new: State) -> None:
    connection.execute(trainings.update().where(trainings.c.state.in_(old)), {"state": new})


def _prune(connection: Connection) -> None:
    for old in history(connection, "replaced")[_REPLACED_KEPT:]:
        connection.execute(trainings.update().filter_by(id=old.id), {"state": "discarded"})
    kept = [each.id for each in history(connection, "running", "active", "replaced")]
    connection.execute(model_pieces.delete().where(model_pieces.c.training_id.not_in(kept)))
    forgettable = [each.id for each in history(connection)[_HISTORY_KEPT:] if each.id not in kept]
    connection.execute(trainings.delete().where(trainings.c.id.in_(forgettable)))
