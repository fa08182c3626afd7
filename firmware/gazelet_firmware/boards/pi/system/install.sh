#!/bin/sh
# Turns Raspberry Pi OS into a gazelet. It runs as root from the card, and is safe to repeat or interrupt.
#   install.sh schedule    have systemd run it, on this boot and the next, until it succeeds
#   install.sh             do the work
set -eu
card=/boot/firmware/gazelet
factory=/opt/gazelet
system=$factory/gazelet_firmware/boards/pi/system

if [ "${1:-}" = schedule ]; then
    install -m 644 "$card/gazelet-install.service" /etc/systemd/system/
    systemctl enable --now --no-block gazelet-install.service
    exit
fi

put() {
    mkdir -p "$(dirname "$1")"
    printf '%b\n' "$2" > "$1"
}

echo "1/5 Packages. This step needs the network."
export DEBIAN_FRONTEND=noninteractive
dpkg --configure -a
apt-get -qq -o APT::Update::Error-Mode=any update
xargs -a "$card/packages.txt" apt-get -qq -o DPkg::Lock::Timeout=600 install -y --no-install-recommends

echo "2/5 Firmware."
id gazelet > /dev/null 2>&1 || useradd --system --home-dir /var/lib/gazelet --shell /usr/sbin/nologin gazelet
rm -rf "$factory" /var/cache/gazelet
python3 -m zipfile -e "$card/firmware.zip" "$factory"
python3 -m compileall -q "$factory"

echo "3/5 Compiling the tracker."
install -d -o gazelet -g gazelet /var/cache/gazelet
runuser -u gazelet -- env PYTHONPATH=$factory NUMBA_CACHE_DIR=/var/cache/gazelet \
    python3 -P -m gazelet_firmware.boards.pi.warm

echo "4/5 Storage."
install -d -o gazelet -g gazelet /var/lib/gazelet
if [ ! -e "$card/state.img" ]; then
    # Written out in full: FAT has no holes, and must never have to grow it.
    dd if=/dev/zero of="$card/state.part" bs=1M count=96 status=none
    mkfs.ext4 -q -m 0 -E "nodiscard,root_owner=$(id -u gazelet):$(id -g gazelet)" "$card/state.part"
    sync "$card/state.part"
    mv "$card/state.part" "$card/state.img"
fi

echo "5/5 Services."
install -m 644 "$system/gazelet.service" "$system/gazelet-fsck.service" "$system/var-lib-gazelet.mount" \
    /etc/systemd/system/
install -m 644 "$system/70-gazelet-device.rules" /etc/udev/rules.d/
put /etc/modules-load.d/gazelet.conf 'libcomposite'
put /etc/systemd/system.conf.d/gazelet.conf '[Manager]\nRuntimeWatchdogSec=15'
# overlayroot's own set-up rebuilds one kernel's initramfs only, and has been known to leave the module out.
grep -qx overlay /etc/initramfs-tools/modules || echo overlay >> /etc/initramfs-tools/modules
update-initramfs -u -k all
# From the next boot on, all that is written to the root goes to memory. Keep that small.
put /etc/systemd/journald.conf.d/gazelet.conf '[Journal]\nStorage=volatile\nRuntimeMaxUse=4M'
put /etc/rpi/swap.conf.d/gazelet.conf '[Main]\nMechanism=zram'
systemctl mask apt-daily.timer apt-daily-upgrade.timer man-db.timer
systemctl enable gazelet.service
touch /etc/cloud/cloud-init.disabled
# In this order: a read-only root could never forget that it has this script to run.
sync
rm -f /etc/systemd/system/multi-user.target.wants/gazelet-install.service
sync
put /etc/overlayroot.local.conf 'overlayroot="tmpfs:recurse=0"'
sync
echo "Done."
