#!/usr/bin/env bash
# The store's tests start a server of their own from these programs.
set -euo pipefail
apt-get install -y -qq --no-install-recommends postgresql
