"""`make bench`: runs every bench_*.py here, or those named on the command line. Each has a `run()`."""

import importlib
import sys
from pathlib import Path

names = sys.argv[1:] or [path.stem.removeprefix("bench_") for path in sorted(Path(__file__).parent.glob("bench_*.py"))]
for name in names:
    print(f"\n== {name}", flush=True)
    importlib.import_module(f"tests.benchmarks.bench_{name}").run()
