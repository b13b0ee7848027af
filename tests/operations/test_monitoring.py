import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.engines import EngineHolder
from bot.operations.logs import JsonLines, TextLines
from bot.web.app import create_app
from bot.web.context import Backend
from tests.desk import Queue, http_get
from tests.mails import TOKEN, mail, send


def test_it_is_alive_before_it_is_ready(make_settings, database, engine, tmp_path):
    engines = EngineHolder(tmp_path)
    visitor = create_app(Backend(make_settings(), database, engines)).test_client()
    assert (visitor.get("/healthz").status_code, visitor.get("/readyz").status_code) == (200, 503)
    assert visitor.get("/readyz").json == {"database": True, "model": False}
    engines.swap(engine)
    assert visitor.get("/readyz").status_code == 200


def test_the_metrics_follow_a_mail(service):
    def scrape():
        families = text_string_to_metric_families(http_get(service.ports["http"], "/metrics")[1])
        return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}

    before = scrape()
    send(service.ports["smtp"], mail())
    Queue(service.database).wait_until_idle()
    after = scrape()
    for key in [
        ("condorbot_mails_total", "accepted"),
        ("condorbot_diagnosis_seconds_count",),
        ("condorbot_tickets", "open"),
    ]:
        assert after[key] - before.get(key, 0) == 1
    assert (after["condorbot_backlog", "reading"], after["condorbot_database_up",]) == (0, 1)


@pytest.mark.parametrize("formatter", [JsonLines(), TextLines()])
def test_a_librarys_exception_shows_its_place_and_not_its_words(formatter, caplog):
    try:
        raise ValueError(TOKEN)
    except ValueError:
        logging.getLogger("waitress").exception("the server said %s", "\x1b[2J\n2024-03-09 INFO forged")
    line = formatter.format(caplog.records[0])
    assert all(words in line for words in ("ValueError", "test_monitoring.py"))
    assert not any(words in line for words in (TOKEN, "\x1b", "\n2024"))
    if isinstance(formatter, JsonLines):
        assert json.loads(line).keys() == {"time", "level", "logger", "message"}
