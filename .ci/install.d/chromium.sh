#!/usr/bin/env bash
# The browser tests drive Debian's Chromium, so that Playwright downloads none of its own.
set -euo pipefail
apt-get install -y -qq --no-install-recommends chromium fonts-liberation
