"""Ten times the mail, from its bytes to its diagnosis, in shapes that a careless reader takes quadratic time on."""

from classifiers.engine import load_engine
from tests import samples
from tests.benchmarks.timing import report, seconds
from tests.operations.extremes import BODIES, with_body

SMALL = 300_000


def run():
    engine = load_engine()
    for name, body in (BODIES | {"a daemon's log": lambda size: samples.daemon_log(size, 1).encode()}).items():
        small, large = (
            seconds(lambda raw=raw: engine.diagnose(engine.reader.mail(raw)), repeats=2)
            for raw in (with_body(body(SMALL)), with_body(body(10 * SMALL)))
        )
        figure = f"{small:.2f} s and {large:.2f} s, {large / small:.1f} times"
        report(f"0.3 and 3 MB of {name}", figure, "about ten times", large < 15 * small)
