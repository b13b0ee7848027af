import os
import pty
import re
import signal
import subprocess
import urllib.request

import pytest

from tests.desk import CONDORBOT, condorbot
from tests.programs import ROOT, running


def test_off_a_terminal_the_demo_reports_and_ends_without_using_the_operators_data(engine, tmp_path):
    variables = {"CONDORBOT_DATA_DIR": str(tmp_path / "real"), "CONDORBOT_DATABASE_URL": "not an address"}
    result = condorbot("demo", env=os.environ | variables)
    assert result.returncode == 0, result.stderr
    assert {"answer", "ask", "ignore"} == set(re.findall(r"(?m)^ +\d+  .{48} (\w+)", result.stdout))
    assert "fit.root" in result.stdout
    assert (result.stdout + result.stderr).count("/sign-in/") == 1
    assert not (tmp_path / "real").exists()


@pytest.mark.parametrize(("connect", "flags"), [(pty.openpty, []), (os.pipe, ["--stay"])])
def test_on_a_terminal_or_on_request_it_serves_until_stopped(engine, tmp_path, connect, flags):
    ours, theirs = connect()
    options = {"cwd": ROOT, "env": os.environ | {"TMPDIR": str(tmp_path)}, "stdin": subprocess.DEVNULL}
    with running([*CONDORBOT, "demo", *flags], stdout=theirs, **options) as process, os.fdopen(ours) as terminal:
        os.close(theirs)
        link = next(line.strip() for line in terminal if "/sign-in/" in line)
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        with browser.open(link) as inbox:
            assert "3 tickets alike" in inbox.read().decode()
        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 0
    assert not list(tmp_path.glob("condorbot-demo-*"))
