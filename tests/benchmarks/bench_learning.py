"""`condorbot learn` on a made-up list of 30,000 threads, and diagnosis with all of them to compare a post with."""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

from bot.cli.site import opened_site
from classifiers.engine import load_engine
from knowledge.threads import bundled_threads
from tests.archives import varied_list
from tests.benchmarks.timing import report, seconds

THREADS = 30_000
# A small process of its own starts the command, since a child's peak memory counts its parent's at the fork.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    " usage = resource.getrusage(resource.RUSAGE_CHILDREN); print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"
)


def run():
    plain = load_engine()
    with tempfile.TemporaryDirectory() as name:
        archive, data = Path(name) / "list.mbox.gz", Path(name) / "data"
        with gzip.open(archive, "wt", encoding="utf-8", compresslevel=1) as stream:
            stream.writelines(varied_list(THREADS))
        learn(archive, data)
        with opened_site(None, data) as (_, _, engines):
            diagnose(plain, engines.current)


def learn(archive, data):
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "bot", "learn", "--public", "--data-dir", data]
    output = []
    took = seconds(lambda: output.extend(subprocess.check_output([*command, archive], text=True).splitlines()))
    print(*output[:-1], sep="\n")
    cpu, kilobytes = map(float, output[-1].split())
    figure = f"{took:.0f} s ({cpu:.0f} s of CPU) and {kilobytes / 1000:.0f} MB"
    report(f"Import and train on {THREADS:,} threads", figure, "180 s, 2000 MB", took < 180 and kilobytes < 2e6)


def diagnose(plain, learned):
    posts = [plain.reader.text(thread.text) for thread in bundled_threads()[::40]]
    before, after = (
        seconds(lambda engine=engine: list(map(engine.diagnose, posts)), 3) / len(posts) for engine in (plain, learned)
    )
    print(f"Diagnosis with similar threads: {after * 1000:.2f} ms a post, against {before * 1000:.2f} ms without")
