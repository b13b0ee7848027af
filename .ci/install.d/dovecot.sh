#!/usr/bin/env bash
# The IMAP tests start a server of their own from these programs.
set -euo pipefail
apt-get install -y -qq --no-install-recommends dovecot-imapd
