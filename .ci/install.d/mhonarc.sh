#!/usr/bin/env bash
# MHonArc writes the archive pages that `condorbot learn` is tested on.
set -euo pipefail
command -v mhonarc >/dev/null || apt-get install -y -qq --no-install-recommends mhonarc
