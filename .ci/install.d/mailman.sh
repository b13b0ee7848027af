#!/usr/bin/env bash
# Mailman 3 gets an environment of its own, so that its dependencies do not constrain the project's.
set -euo pipefail
home=/opt/condorbot-mailman
[ -x "$home/bin/pip" ] || python3 -m venv --clear "$home"
"$home/bin/pip" install --quiet --disable-pip-version-check mailman==3.3.10
