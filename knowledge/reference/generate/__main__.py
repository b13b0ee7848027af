import argparse
from pathlib import Path

from knowledge.reference import DATA
from knowledge.reference.generate import generate
from knowledge.reference.generate.checkout import CheckoutError

parser = argparse.ArgumentParser(prog="python -m knowledge.reference.generate", description="Rebuild the reference.")
parser.add_argument("checkout", type=Path, help="a clone of htcondor/htcondor with its tags, bare or not")
parser.add_argument("--output", type=Path, default=DATA, help="where to write (default: the package's own data)")
arguments = parser.parse_args()
try:
    for name, count in generate(arguments.checkout, arguments.output).items():
        print(f"{name}.json: {count} rows")
except (CheckoutError, OSError) as error:
    parser.exit(1, f"{error}\n")
