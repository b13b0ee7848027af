"""A burst of mails into a real `condorbot serve`, from the first connection to the last draft."""

import random
import smtplib
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bot.settings import load_settings
from bot.store import tickets
from bot.store.database import open_database
from knowledge.threads import bundled_threads
from tests import samples
from tests.benchmarks.timing import report
from tests.desk import Queue, service_process
from tests.mails import ALICE, HELP, mail

MAILS = 1000
SENDERS = 4


def varied_mails(count):
    """Known threads, filled up to 2-10 KB with logs."""
    chance = random.Random(1)
    logs = (samples.daemon_log, samples.dagman_log, samples.event_log)
    return [
        bytes(mail(f"{each.text}\n\n{chance.choice(logs)(chance.randrange(2000, 10_000) - len(each.text), number)}"))
        for number, each in enumerate(chance.choices(list(bundled_threads()), k=count))
    ]


def send_all(port, mails):
    with smtplib.SMTP("127.0.0.1", port, "localhost") as session:
        for raw in mails:
            session.sendmail(ALICE, [HELP], raw)


def run():
    mails = varied_mails(MAILS)
    with (
        tempfile.TemporaryDirectory() as folder,
        service_process(Path(folder) / "log", "serve", "--data-dir", folder, "--smtp-port", 0) as service,
        open_database(load_settings(data_dir=Path(folder))) as database,
        ThreadPoolExecutor(SENDERS) as senders,
    ):
        start = time.perf_counter()
        list(senders.map(lambda share: send_all(service.ports["smtp"], mails[share::SENDERS]), range(SENDERS)))
        stored = time.perf_counter() - start
        while Queue(database).read(tickets.count, tickets.Filter()) < MAILS:
            time.sleep(0.1)
        drafted = time.perf_counter() - start
    figure = f"stored in {stored:.1f} s, drafted in {drafted:.1f} s"
    report(f"A burst of {MAILS} mails of 2-10 KB", figure, "15 s", drafted <= 15)
