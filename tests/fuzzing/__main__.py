"""Fuzzes one reader with atheris: `python -m tests.fuzzing TARGET [libFuzzer options]`. It is not part of CI."""

import logging
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bot", "classifiers", "knowledge"]):
    from tests.fuzzing.targets import TARGETS


class RaiseLoggedErrors(logging.Handler):
    """A failing parser is logged and not raised, so that a diagnosis goes on without it."""

    def emit(self, record):
        if record.exc_info:
            raise record.exc_info[1]


logging.getLogger().addHandler(RaiseLoggedErrors())
if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"name a target: {', '.join(TARGETS)}")
with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as scratch:
    read, seeds = TARGETS[sys.argv[1]](Path(scratch))
    for number, seed in enumerate(seeds):
        Path(corpus, str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], corpus, "-max_total_time=600", "-max_len=6000", "-timeout=30", *sys.argv[2:]], read)
    atheris.Fuzz()
