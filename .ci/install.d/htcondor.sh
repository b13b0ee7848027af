#!/usr/bin/env bash
# Debian 12 has no HTCondor, so the pool tests run in a small Debian 13 of their own.
set -euo pipefail
root=${HTCONDOR_TEST_ROOT:-/var/cache/condorbot-htcondor}
packages=(condor iproute2 openssl procps python3)

if ! command -v debootstrap >/dev/null; then
  apt-get install -y -qq --no-install-recommends debootstrap debian-archive-keyring
fi

# The stamp is written last, so an interrupted install starts again.
[ "$(cat "$root/.installed" 2>/dev/null)" = "${packages[*]}" ] && exit

if [ ! -e "$root/.bootstrapped" ]; then
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p)
  debootstrap --variant=minbase trixie "$root" "${mirror:?apt knows no Debian mirror: run apt-get update}" >/dev/null
  touch "$root/.bootstrapped"
fi

# Installing the package must start no daemon.
printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
chmod +x "$root/usr/sbin/policy-rc.d"
apt-config dump Acquire::http Acquire::https >"$root/etc/apt/apt.conf.d/50transport"
chroot "$root" apt-get update -qq
DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
chroot "$root" sh -c 'id alice >/dev/null 2>&1 || useradd --create-home --uid 61000 alice'
echo "${packages[*]}" >"$root/.installed"
