#!/usr/bin/env bash
# Unpack the Pi's own Python, numpy and numba (Debian 13, arm64) into $RIG/arm.
# $RIG/arm-python then runs them on an emulated Cortex-A53. Run build_debian.sh first.
set -euo pipefail
source "$(dirname "$0")/common.sh"
is_built arm && exit
root=$RIG/arm
rm -rf "$root"

mmdebstrap --quiet --variant=extract --architectures=arm64 --keyring="$KEYRING" \
    --include=python3,python3-numpy,python3-numba trixie "$root" "deb $(mirror) trixie main"
ln -sfn usr/lib "$root/lib"
# What update-alternatives would have done.
ln -sf blas/libblas.so.3 lapack/liblapack.so.3 "$root/usr/lib/aarch64-linux-gnu/"
# Bytecode is the same on any CPU, and far quicker to make on this one.
"$RIG/camera-python" -m compileall -q -x /tests/ "$root/usr/lib/python3.13" "$root/usr/lib/python3/dist-packages"

cat > "$RIG/arm-python" <<END
#!/bin/sh
# numba would read this machine's /proc/cpuinfo.
export NUMBA_CPU_NAME=cortex-a53 NUMBA_CPU_FEATURES=+neon,+crc NUMBA_CACHE_DIR=$RIG/arm-cache
exec qemu-aarch64 -cpu cortex-a53 -L "$root" "$root/usr/bin/python3.13" "\$@"
END
chmod +x "$RIG/arm-python"
mark_built arm
