"""The compose file as Docker Compose reads it, and the Dockerfile's commands. No image is built."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest

from bot.settings import load_settings
from tests.programs import ROOT, find_program, free_port, require

PASSWORD = "p@ss/word:#1"


@pytest.fixture
def compose():
    plugin = (
        find_program("docker") and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    )
    command = ["docker", "compose"] if plugin else [find_program("docker-compose", "/opt/condorbot-compose/bin")]
    require(command[0], "Docker Compose is not installed")
    command += ["--env-file", os.devnull, "--file", ROOT / "deploy" / "compose.yaml", "config", "--format", "json"]
    return lambda password: subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"POSTGRES_PASSWORD": password}
    )


def test_compose_has_no_default_password(compose):
    assert "put POSTGRES_PASSWORD in" in compose("").stderr


def test_the_image_and_compose_make_settings_that_fit_the_ports_and_volumes(compose, example, monkeypatch):
    services = json.loads(compose(PASSWORD).stdout)["services"]
    serve = services["serve"]
    assert serve["environment"]["PGPASSWORD"] == services["db"]["environment"]["POSTGRES_PASSWORD"] == PASSWORD
    volumes = {volume["target"]: volume for volume in serve["volumes"]}
    variables = dict(re.findall(r"(CONDORBOT_\w+)=(\S+)", example("Dockerfile"))) | serve["environment"]
    variables["CONDORBOT_CONFIG"] = volumes[variables["CONDORBOT_CONFIG"]]["source"]
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    settings = load_settings()
    ports = {settings.smtp.port, settings.smtp.lmtp_port, settings.http.port}
    assert {(port["host_ip"], port["target"]) for port in serve["ports"]} == {("127.0.0.1", port) for port in ports}
    assert settings.smtp.host == settings.http.host == "0.0.0.0"
    writable = {target for target, volume in volumes.items() if not volume.get("read_only")}
    assert writable == {str(settings.data_dir), variables["CONDORBOT_CACHE_DIR"]}
    assert "ports" not in services["db"]


def test_the_image_is_given_all_that_the_package_is_built_from(example):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {"pyproject.toml", project["project"]["readme"]}
    needed |= set(project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"])
    copied = {name for line in re.findall(r"(?m)^COPY (\w.*)", example("Dockerfile")) for name in line.split()[:-1]}
    assert needed == copied == set(re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text()))


def test_the_images_health_check_tells_a_ready_service_from_none(example, service):
    def health_check(port):
        command = json.loads(re.search(r"HEALTHCHECK .* CMD (.*)", example("Dockerfile", {", 8080)": f", {port})"}))[1])
        return subprocess.run([sys.executable, *command[1:]], capture_output=True).returncode

    assert (health_check(service.ports["http"]), health_check(free_port())) == (0, 1)
