"""Browsers keep the static files for good, since their addresses change when they do."""

import hashlib
from pathlib import Path
from typing import Any

from flask import Flask


def cache_for_good(app: Flask) -> None:
    files = sorted(Path(__file__).with_name("static").iterdir())
    version = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 365 * 86400

    @app.url_defaults
    def add_version(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint == "static":
            values["v"] = version
