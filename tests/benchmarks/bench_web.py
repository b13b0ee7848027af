"""The queue's pages over HTTP, with 100,000 tickets of two years in SQLite."""

import random
import statistics
import tempfile
import time
import urllib.request
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from bot.engines import EngineHolder
from bot.replies import render_text
from bot.settings import load_settings
from bot.store import search, tables
from bot.store.database import open_database
from bot.web.app import create_app
from bot.web.context import Backend
from bot.web.pages.dashboard import SPANS
from bot.web.server import first_sign_in_link, serving
from knowledge.threads import bundled_threads
from tests.benchmarks.timing import report, seconds

TICKETS = 100_000
STAFF = ("dana", "femi", "kim")
STATES = {"resolved": 55, "answered": 30, "ignored": 8, "waiting": 4, "open": 3}


def run():
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings(data_dir=Path(folder), http={"port": 0})
        engines = EngineHolder(settings.site)
        with open_database(settings) as database:
            threads = fill(database, engines.current, TICKETS, days=730)
            with serving(create_app(Backend(settings, database, engines)), settings.http) as port:
                address = f"http://127.0.0.1:{port}"
                browser = urllib.request.build_opener(
                    urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
                )
                browser.open(first_sign_in_link(database, address)).read()
                for name, page in (("Inbox", inbox_page), ("Search", search_page), ("Dashboard", dashboard_page)):
                    urls = [address + page(chance, threads) for _ in range(200)]
                    times = [1000 * seconds(partial(fetch, browser, url)) for url in urls]
                    slow = statistics.quantiles(times, n=20)[-1]
                    figure = f"median {statistics.median(times):.0f} ms, 95% within {slow:.0f} ms"
                    report(f"{name} with {TICKETS:,} tickets", figure, "100 ms", slow < 100)


def fetch(browser, url):
    with browser.open(url) as response:
        assert response.url == url
        response.read()


def inbox_page(chance, threads):
    filters = {
        "state": chance.choice(list(STATES)),
        "cause": chance.choice(threads).cause,
        "channel": chance.choice(["mail", "slack"]),
        "assignee": chance.choice([*STAFF, "-"]),
        "age": chance.choice(["under-day", "under-month", "over-week"]),
        "page": chance.randrange(2, 20),
    }
    return "/?" + urlencode(chance.sample(list(filters.items()), chance.randrange(1, 4)))


def search_page(chance, threads):
    words = chance.sample(chance.choice(threads).text.split(), chance.randrange(1, 4))
    state = {"state": chance.choice(list(STATES))} if chance.random() < 0.3 else {}
    return "/?" + urlencode({"q": " ".join(words).lstrip("#"), **state})


def dashboard_page(chance, _):
    return f"/dashboard?days={chance.choice(list(SPANS))}"


def fill(database, engine, count, *, days):
    """Tickets drawn from 500 diagnosed threads, a few of them far more often than the rest. Returns the threads."""
    chance = random.Random(2)
    threads = chance.sample([thread for thread in bundled_threads() if thread.cause in engine.catalogue.causes], 500)
    diagnoses = [engine.diagnose(engine.reader.text(thread.text)) for thread in threads]
    drafts = [render_text(diagnosis) for diagnosis in diagnoses]
    words = [" ".join(search._words(thread.text)) for thread in threads]
    picks = chance.choices(range(500), [1 / (rank + 3) for rank in range(500)], k=count)
    now = time.time()
    times = sorted(now - chance.uniform(0, days * 86400) for _ in picks)
    with database.write() as connection:
        for start in range(0, count, 5000):
            batch = list(enumerate(picks[start : start + 5000], start + 1))
            rows = [ticket_row(chance, id_, times[id_ - 1], threads[pick], threads) for id_, pick in batch]
            connection.execute(tables.tickets.insert(), rows)
            connection.execute(
                tables.drafts.insert(),
                [{"ticket_id": id_, "diagnosis": diagnoses[pick], "draft": drafts[pick]} for id_, pick in batch],
            )
            connection.execute(
                search.index.insert(),
                [{"rowid": id_, "words": f"{words[pick]} user{id_ % 3000} job{id_}"} for id_, pick in batch],
            )
            connection.execute(tables.votes.insert(), [vote_row(chance, row) for row in rows[::5]])
            connection.execute(tables.symptoms.insert(), [symptom_row(chance, row) for row in rows])
    return threads


def ticket_row(chance, ticket_id, created_at, thread, threads):
    state = chance.choices(list(STATES), list(STATES.values()))[0]
    replied = state not in ("open", "ignored")
    verdict = chance.choices(["", "confirmed", "corrected"], [3, 6, 1])[0] if replied else ""
    return {
        "id": ticket_id,
        "channel": chance.choice(["mail", "mail", "slack"]),
        "subject": " ".join(thread.text.split()[:10]),
        "asker": f"user{ticket_id % 3000}@example.org",
        "state": state,
        "assignee": chance.choice(["", "", *STAFF]),
        "verdict": "answer",
        "cause": thread.cause,
        "bot_cause": chance.choice(threads).cause if verdict == "corrected" else thread.cause,
        "staff_verdict": verdict,
        "sent_unchanged": verdict == "confirmed" and chance.random() < 0.8 if verdict else None,
        "created_at": created_at,
        "updated_at": created_at + chance.uniform(0, 600),
        "first_reply_at": created_at + chance.lognormvariate(7, 2.2) if replied else None,
    }


def vote_row(chance, ticket):
    vote = {"voter": ticket["asker"], "cause": ticket["cause"], "helpful": chance.random() < 0.8}
    return {"ticket_id": ticket["id"], "created_at": ticket["created_at"], **vote}


def symptom_row(chance, ticket):
    host = f"node{chance.randrange(60)}.example.org"
    return {"ticket_id": ticket["id"], "cause": ticket["cause"], "host": host, "seen_at": ticket["created_at"]}
