"""The causes that staff have made from tickets."""

import time

from sqlalchemy import Connection, select

from bot.store.tables import site_causes
from knowledge.catalogue import Cause


def all_causes(connection: Connection) -> tuple[Cause, ...]:
    return tuple(connection.scalars(select(site_causes.c.cause).order_by(site_causes.c.id)))


def get(connection: Connection, cause_id: str) -> Cause | None:
    found: Cause | None = connection.scalar(select(site_causes.c.cause).filter_by(id=cause_id))
    return found


def save(connection: Connection, cause: Cause, *, staff: str) -> None:
    remove(connection, cause.id)
    connection.execute(site_causes.insert(), {"id": cause.id, "cause": cause, "staff": staff, "saved_at": time.time()})


def remove(connection: Connection, cause_id: str) -> bool:
    return connection.execute(site_causes.delete().filter_by(id=cause_id)).rowcount > 0
