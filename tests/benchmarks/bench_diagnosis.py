"""Diagnosis beside its peers: a stock scikit-learn pipeline, HTCondor's JobEventLog, and Drain3."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import htcondor2
from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from bot.replies import render_text
from classifiers.engine import load_engine
from knowledge.threads import bundled_threads
from tests import samples
from tests.benchmarks.timing import report, seconds

MB = 1_000_000
CLUE = '03/09/24 08:15:02 (7.0) (81): ERROR "Error from slot1@node7.example.org: ProcD has failed" at line 649\n'
DIAGNOSE = [sys.executable, "-m", "bot", "diagnose", "--json"]


def run():
    engine = load_engine()
    with tempfile.TemporaryDirectory() as folder:
        for line in (posts, event_log, daemon_logs, huge_log, whole_process):
            line(engine, Path(folder) / "input")


def varied_posts(count, seed):
    chance = random.Random(seed)
    logs = (samples.daemon_log, samples.dagman_log, samples.event_log)
    return [
        f"{thread.text}\n\n{chance.choice(logs)(chance.randrange(2000, 10_000) - len(thread.text), chance.random())}"
        for thread in chance.sample(bundled_threads(), count)
    ]


def posts(engine, _):
    # The peer learns only the areas, since it cannot fit hundreds of causes in reasonable time. That favours it.
    threads = bundled_threads()[::3]
    peer = make_pipeline(
        make_union(TfidfVectorizer(ngram_range=(1, 2)), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))),
        LogisticRegression(max_iter=30, tol=0.01),
    ).fit([thread.text for thread in threads], [thread.cause.split("/")[0] for thread in threads])
    peer[-1].coef_ = peer[-1].coef_.copy(order="F")
    texts = varied_posts(200, seed=1)
    ours = seconds(lambda: [render_text(engine.diagnose(engine.reader.text(text))) for text in texts], 4) / len(texts)
    theirs = seconds(lambda: [peer.predict([text]) for text in texts], 4) / len(texts)
    figure = f"{ours * 1000:.2f} ms against {theirs * 1000:.2f} ms, {theirs / ours:.1f}x"
    report("Post to reply", figure, "2x", theirs >= 2 * ours)


def diagnose_file(engine, path):
    with path.open("rb") as stream:
        return engine.diagnose(engine.reader.file(path.name, stream))


def event_log(engine, path):
    path.write_text(samples.event_log(50 * MB))
    ours = seconds(lambda: diagnose_file(engine, path), 3)
    theirs = seconds(lambda: sum(1 for _ in htcondor2.JobEventLog(str(path)).events(0)), 3)
    report("50 MB event log", f"{ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f}x", "2x", theirs >= 2 * ours)


def daemon_logs(engine, path):
    for name, text in (("daemon logs", samples.daemon_log(50 * MB)), ("dagman.out", samples.dagman_log(50 * MB))):
        path.write_text(text)
        lines = text.splitlines()
        ours = len(lines) / seconds(lambda: diagnose_file(engine, path), 3)
        theirs = drain_rate(lines[:50_000])
        figure = f"{ours:,.0f} lines/s against {theirs:,.0f}, {ours / theirs:.0f}x"
        report(f"50 MB of {name}", figure, "10x", ours >= 10 * theirs)


def drain_rate(lines):
    miner = TemplateMiner(config=TemplateMinerConfig())
    return len(lines) / seconds(lambda: [miner.add_log_message(line[18:]) for line in lines])


def huge_log(_, path):
    with path.open("w") as log:
        for seed in range(50):
            log.write(samples.daemon_log(10 * MB, seed) + CLUE * (seed == 31))
    # A small process of its own starts the command, since a child's peak memory counts its parent's at the fork.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        " print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    output = []
    took = seconds(
        lambda: output.extend(subprocess.check_output([sys.executable, "-c", measure, *DIAGNOSE, path]).splitlines())
    )
    found = [cause["id"] for cause in json.loads(output[0])["causes"][:1]]
    memory = int(output[1]) / 1000
    met = found == ["daemon/procd-failed"] and memory < 500
    report("500 MB log", f"found {found} in {took:.1f} s and {memory:.0f} MB", "found, under 500 MB", met)


def whole_process(_, path):
    path.write_text(varied_posts(1, seed=2)[0])
    imports = "import sklearn.feature_extraction.text, sklearn.linear_model"
    ours = seconds(lambda: subprocess.check_output([*DIAGNOSE, path]), 5)
    theirs = seconds(lambda: subprocess.check_output([sys.executable, "-c", imports]), 5)
    figure = f"{ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f} times"
    report("Whole process", figure, "1.5 times", ours <= 1.5 * theirs)
