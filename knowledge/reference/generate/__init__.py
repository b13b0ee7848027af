"""Rebuilds the reference's data from HTCondor's git history: python -m knowledge.reference.generate CHECKOUT."""

import json
from collections.abc import Iterable
from pathlib import Path

from knowledge.reference.generate.checkout import Checkout
from knowledge.reference.generate.codes import read_codes
from knowledge.reference.generate.commands import read_dag_commands, read_submit_commands
from knowledge.reference.generate.knobs import read_knobs
from knowledge.reference.generate.manual import read_anchors


def generate(repository: Path, folder: Path) -> dict[str, int]:
    """Write the data files, and return how many rows each has."""
    checkout = Checkout(repository)
    tables: dict[str, Iterable[object]] = {
        "knob": read_knobs(checkout),
        "submit": read_submit_commands(checkout),
        "dag": read_dag_commands(checkout),
        "codes": read_codes(checkout),
        "manual": read_anchors(checkout).items(),
    }
    counts = {}
    for name, table in tables.items():
        # A row a line, so that a new release shows as a small diff.
        rows = [json.dumps(row) for row in table]
        (folder / f"{name}.json").write_text("[\n" + ",\n".join(rows) + "\n]\n", encoding="utf-8")
        counts[name] = len(rows)
    return counts
