"""Slack against the loopback stand-in: a question from end to end, and acknowledgements during a burst of mail."""

import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bot.settings import load_settings
from bot.store import tickets
from bot.store.database import open_database
from knowledge.threads import bundled_threads
from tests.benchmarks.bench_mail import MAILS, SENDERS, send_all, varied_mails
from tests.benchmarks.timing import report
from tests.bot.slack.standin.server import APP_TOKEN, BOT_TOKEN, SIGNING_SECRET, running_slack
from tests.bot.slack.standin.workspace import Workspace
from tests.desk import Queue, service_process
from tests.programs import wait_for

QUESTIONS = 40
REQUESTS_A_SECOND = 20


def run():
    posts = [thread.text for thread in bundled_threads()]
    random.Random(0).shuffle(posts)
    for transport in ("HTTP", "Socket Mode"):
        with tempfile.TemporaryDirectory() as folder, running_slack() as slack:
            variables = {"SLACK_BOT_TOKEN": BOT_TOKEN, "CONDORBOT_SLACK_API_URL": f"{slack.url}/api/"}
            variables |= (
                {"SLACK_SIGNING_SECRET": SIGNING_SECRET} if transport == "HTTP" else {"SLACK_APP_TOKEN": APP_TOKEN}
            )
            command = ["serve", "--data-dir", folder, "--smtp-port", 0, "--http-port", 0]
            with (
                service_process(Path(folder, "log"), *command, **variables) as process,
                open_database(load_settings(data_dir=Path(folder))) as database,
            ):
                workspace = Workspace(slack, process.ports["http"] if transport == "HTTP" else None)
                time_answers(transport, workspace, posts[:QUESTIONS])
                time_acknowledgements(transport, workspace, posts, process.ports["smtp"], Queue(database))


def time_answers(transport, workspace, posts):
    times, chance = [], random.Random(0)
    for count, post in enumerate(posts):
        time.sleep(chance.random() / 5)  # out of step with the worker's polling
        start = time.perf_counter()
        workspace.say(f"@UBOT {post}")
        while len(workspace.slack.shown) == count:
            time.sleep(0.002)
        times.append(time.perf_counter() - start)
    print(f"{transport}, mention to posted answer: median {ms(times, 50):.0f} ms, 95% {ms(times, 95):.0f} ms")


def time_acknowledgements(transport, workspace, posts, smtp_port, queue):
    mails = varied_mails(MAILS)

    def acknowledged(number):
        start = time.perf_counter()
        post = posts[number % len(posts)]
        workspace.command(post) if number % 2 else workspace.say(post, channel="DBOB", user="UBOB")
        return time.perf_counter() - start

    start, asked = time.perf_counter(), []
    with ThreadPoolExecutor(SENDERS + 16) as pool:
        sending = [pool.submit(send_all, smtp_port, mails[first::SENDERS]) for first in range(SENDERS)]
        while queue.read(tickets.count, tickets.Filter(channel="mail")) < MAILS:
            assert not any(each.done() and each.exception() for each in sending)
            asked.append(pool.submit(acknowledged, len(asked)))
            time.sleep(1 / REQUESTS_A_SECOND)
    burst, times = time.perf_counter() - start, [each.result() for each in asked]
    wait_for(lambda: len(workspace.slack.shown) == QUESTIONS + len(times), "an answer to each question")
    figure = f"median {ms(times, 50):.0f} ms, 99% {ms(times, 99):.0f} ms, longest {1000 * max(times):.0f} ms"
    work = f"{transport}, {len(times)} acknowledgements while {MAILS} mails of 2-10 KB are drafted in {burst:.1f} s"
    report(work, figure, "15 s, and 99% under 100 ms", burst <= 15 and ms(times, 99) < 100)


def ms(times, percentile):
    return 1000 * statistics.quantiles(times, n=100, method="inclusive")[percentile - 1]
