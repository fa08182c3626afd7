#!/usr/bin/env bash
# vm.sh COMMAND [ARGUMENT...]
# Run a command in a throw-away Linux guest with a loop-back USB controller, so that a gadget made in the
# guest plugs into the same guest. It has no network and sees this machine's files read-only.
# The folder $OUT is writable, as /run/out. The exit status is the command's, or 99 if the guest gave none.
# With $SYSTEM, the guest also boots that root folder under systemd: the command finds it at /proc/1/root,
# and it finds the command's /run at /srv/run.
# With ARCH=arm64 the guest is a Cortex-A53 without USB, and the command must be an arm64 program.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source "$here/common.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
OUT=${OUT:-$scratch/out}
mkdir -p "$OUT"
rm -f "$OUT/.status"

kernel=$RIG/kernel-${ARCH:-amd64}
if [ "${ARCH:-}" = arm64 ]; then
    machine=(qemu-system-aarch64 -M virt -cpu cortex-a53) console=ttyAMA0
else
    machine=(qemu-system-x86_64 -cpu Nehalem) console=ttyS0
fi

quiet_units="systemd.mask=getty-static.service systemd.mask=getty.target systemd.mask=ldconfig.service"

cp -r "$kernel/initrd" "$scratch/"
install -m 755 "$here/guest_init.sh" "$scratch/initrd/init"
{
    printf 'export PATH=%q PYTHONPATH=%q\n' "$PATH" "${PYTHONPATH:-}"
    echo 'export HOME=/run TMPDIR=/run OUT=/run/out PYTHONDONTWRITEBYTECODE=1'
    printf 'cd %q\nexec' "$PWD"
    printf ' %q' "$@"
} > "$scratch/initrd/command"
printf %s "${SYSTEM:-}" > "$scratch/initrd/system"
(cd "$scratch/initrd" && find . | cpio -o -H newc --quiet) > "$scratch/initrd.cpio"

# The guest's clock counts instructions, 2 ns each, so its timeouts hold however loaded this machine is.
timeout --foreground "${LIMIT_S:-1200}" "${machine[@]}" -accel tcg -icount shift=1 -m 2048 -nic none \
    -nodefaults -display none -serial stdio -no-reboot \
    -kernel "$kernel/vmlinuz" -initrd "$scratch/initrd.cpio" \
    -append "console=$console quiet loglevel=3 panic=-1 mitigations=off systemd.getty_auto=no systemd.show_status=no $quiet_units" \
    -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
    -virtfs local,path="$OUT",mount_tag=out,security_model=none < /dev/null || true
exit "$(cat "$OUT/.status" 2>/dev/null || echo 99)"
