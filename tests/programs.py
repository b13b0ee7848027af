"""Finding, starting and waiting for the outside programs that tests run against."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def require(found, reason):
    """Return `found`, or skip the test if it is false. Under CI=true nothing may be missing, so the test fails."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return found


def find_program(name, *folders):
    return shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"], "/usr/sbin"]))


def free_port():
    """For a program that cannot be given port 0."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, what="the condition", timeout=120):
    """Poll until the condition gives something true, and return that. The timeout only ends a failing test."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


@contextmanager
def server_folder(owner):
    """A temporary folder for a server that gives up root. pytest's own are closed to other users."""
    with tempfile.TemporaryDirectory(prefix="condorbot-test-") as name:
        Path(name).chmod(0o755)
        if IS_ROOT:
            shutil.chown(name, owner)
        yield Path(name)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(60)
            except subprocess.TimeoutExpired:
                process.kill()
