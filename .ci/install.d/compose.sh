#!/usr/bin/env bash
# Docker Compose reads deploy/compose.yaml without an engine. Debian 12's own is the retired version 1.
set -euo pipefail
home=/opt/condorbot-compose
if docker compose version > /dev/null 2>&1 || [ -x "$home/bin/docker-compose" ]; then
  exit 0
fi
micromamba create --quiet --yes --prefix "$home" --channel conda-forge docker-compose
