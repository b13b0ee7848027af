"""A real PostgreSQL server on loopback."""

import secrets
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.programs import IS_ROOT, find_program, free_port, require, server_folder


class Postgres:
    def __init__(self, programs, folder):
        self.programs = programs
        self.folder = folder
        self.port = free_port()

    def url(self, name="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    def create_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync=off"
        self.run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--wait", "--mode", "fast")

    def run(self, program, *arguments):
        command = [self.programs / program, "--pgdata", self.folder / "data", *arguments]
        subprocess.run(
            command, check=True, cwd=self.folder, user="postgres" if IS_ROOT else None, stdout=subprocess.DEVNULL
        )


@contextmanager
def running_postgres():
    debian_folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = require(find_program("initdb", *debian_folders), "PostgreSQL's server is not installed")
    with server_folder("postgres") as folder:
        server = Postgres(Path(initdb).resolve().parent, folder)
        server.run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.stop()
