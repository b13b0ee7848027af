"""The unit, as far as it can be checked where systemd is not running."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from classifiers.cache import fingerprint
from tests.desk import condorbot
from tests.programs import find_program, require


@pytest.fixture
def analyze(example, tmp_path):
    program = require(find_program("systemd-analyze"), "systemd is not installed")
    unit = tmp_path / "condorbot.service"
    unit.write_text(example("condorbot.service", {"/opt/condorbot/bin/condorbot": sys.executable}))
    return lambda *arguments: subprocess.run([program, *arguments, unit], capture_output=True, text=True)


def test_systemd_finds_no_fault_in_the_unit(analyze):
    result = analyze("verify")
    assert (result.returncode, re.findall(r".*condorbot\.service.*", result.stderr)) == (0, [])


def test_systemd_rates_its_exposure_at_2_of_10_or_less(analyze):
    result = analyze("security", "--offline=true", "--threshold=20")
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_data_and_the_model_go_where_the_unit_may_write(example, tmp_path, monkeypatch, engine):
    unit = example("condorbot.service")
    variables = dict(re.findall(r"(?m)^Environment=(\w+)=(.*)", unit))
    folders = dict(re.findall(r"(?m)^(State|Cache)Directory=(.*)", unit))
    assert variables["CONDORBOT_DATA_DIR"] == f"/var/lib/{folders['State']}"
    assert variables["CONDORBOT_CACHE_DIR"] == f"/var/cache/{folders['Cache']}"

    (tmp_path / "etc/condorbot").mkdir(parents=True)
    (tmp_path / "etc/condorbot/condorbot.toml").write_text(example("condorbot.toml", {"smtp.example.org": ""}))
    # A copy saves building it. If the command looked elsewhere, it would build one in the home folder.
    built = Path(os.environ.get("CONDORBOT_CACHE_DIR") or user_cache_path("condorbot"), "models", fingerprint(None))
    shutil.copytree(built, f"{tmp_path}{variables['CONDORBOT_CACHE_DIR']}/models/{built.name}")
    for name, path in (variables | {"HOME": "/home"}).items():
        monkeypatch.setenv(name, f"{tmp_path}{path}")
    result = condorbot("check")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "condor-help@example.org" in result.stdout
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*/condorbot")) == [
        "var/cache/condorbot",
        "var/lib/condorbot",
    ]
    assert not (tmp_path / "home").exists()
