#!/usr/bin/env bash
# The programs that check the examples in deploy/. The tests start instances of their own.
set -euo pipefail
# Debian starts a package's service on installing it, unless this policy forbids it.
if [ ! -e /usr/sbin/policy-rc.d ]; then
  trap 'rm -f /usr/sbin/policy-rc.d' EXIT
  printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d
  chmod +x /usr/sbin/policy-rc.d
fi
echo 'postfix postfix/main_mailer_type select No configuration' | debconf-set-selections
apt-get install -y -qq --no-install-recommends postfix nginx-light
command -v systemd-analyze > /dev/null || apt-get install -y -qq --no-install-recommends systemd
