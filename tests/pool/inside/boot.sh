#!/bin/bash
# Process 1 of a scenario's namespaces. All that is writable is a tmpfs, so nothing outlives this process.
set -euo pipefail
root=$1
inside=$(dirname "$0")

mount --bind -o ro "$root" "$root"
for folder in dev run tmp mnt home/alice etc/condor var/lib/condor var/log/condor; do
  mount -t tmpfs -o mode=755 tmpfs "$root/$folder"
done
mount -t proc proc "$root/proc"
for device in null zero random urandom; do
  touch "$root/dev/$device"
  mount --bind "/dev/$device" "$root/dev/$device"
done
ln -s /proc/self/fd "$root/dev/fd"
cp -r "$inside" "$root/run/harness"
chmod -R a+rX "$root/run/harness"
for file in hosts nsswitch.conf; do
  mount --bind "$root/run/harness/$file" "$root/etc/$file"
done

exec chroot "$root" bash -euc '
  hostname ap1.example.org
  ip link set lo up
  mkdir /mnt/small
  mount -t tmpfs -o size=1m,mode=1777 tmpfs /mnt/small
  chmod 1777 /tmp
  mkdir -p /etc/condor/{config,passwords,tokens}.d /run/condor /run/lock/condor /var/lib/condor/{spool,execute}
  cp /run/harness/condor_config /etc/condor
  chown -R alice: /home/alice /etc/condor /run/condor /run/lock/condor /var/lib/condor /var/log/condor
  echo ready
  # Reaps orphans until the harness closes the pipe or dies. The kernel then kills the whole namespace.
  read -r || true
'
