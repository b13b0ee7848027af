"""Routes for supervisors and Prometheus. They need no sign-in, and so give only counts."""

import time
from collections.abc import Iterator

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bot.store import backlogs, tickets
from bot.store.database import OUTAGES, Database
from bot.web.context import backend
from bot.web.security import for_machines

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
@for_machines
def alive() -> dict[str, bool]:
    """Leaves the database out of it, since a restart mends no outage."""
    return {"alive": True}


@blueprint.get("/readyz")
@for_machines
def ready() -> tuple[dict[str, bool], int]:
    parts = {"database": backend().database.is_up(), "model": backend().engines.ready}
    return parts, 200 if all(parts.values()) else 503


@blueprint.get("/metrics")
@for_machines
def metrics() -> Response:
    exposition = generate_latest(REGISTRY) + generate_latest(_StoreFigures(backend().database))
    return Response(exposition, content_type=CONTENT_TYPE_LATEST)


class _StoreFigures(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[Metric]:
        try:
            figures = self._read()
        except OUTAGES:
            figures = []
        yield GaugeMetricFamily("condorbot_database_up", "Whether the database answered.", value=bool(figures))
        yield from figures

    def _read(self) -> list[Metric]:
        states = GaugeMetricFamily("condorbot_tickets", "Tickets, by state.", labels=["state"])
        waiting = GaugeMetricFamily("condorbot_backlog", "Work that waits, by stage.", labels=["stage"])
        oldest = GaugeMetricFamily("condorbot_backlog_age_seconds", "The age of its oldest.", labels=["stage"])
        with self._database.read() as connection:
            for state, count in tickets.count_by_state(connection).items():
                states.add_metric([state], count)
            for stage, (count, since) in backlogs.by_stage(connection).items():
                waiting.add_metric([stage], count)
                oldest.add_metric([stage], time.time() - since if since else 0)
        return [states, waiting, oldest]
