#!/usr/bin/env bash
# Build Debian 13's MicroPython as a board has it: Thumb-2 code, 32-bit words and single-precision floats.
# $RIG/micropython-armhf is the program, and $RIG/micropython-32 runs it under QEMU.
set -euo pipefail
source "$(dirname "$0")/common.sh"
is_built micropython && exit
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial"

echo "deb-src [signed-by=$KEYRING] $(mirror) trixie main" > "$work/sources.list"
options=(-qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- -o APT::Sandbox::User=root
    -o Dir::State::lists="$work/lists" -o Dir::Cache="$work")
cd "$work"
apt-get "${options[@]}" update
apt-get "${options[@]}" source --download-only micropython
mkdir source
tar -xf micropython_*.orig.tar.* -C source --strip-components=1

cd source/ports/unix
sed -i 's/MICROPY_FLOAT_IMPL_DOUBLE/MICROPY_FLOAT_IMPL_FLOAT/' variants/mpconfigvariant_common.h
make -s -j"$(nproc)" CROSS_COMPILE=arm-linux-gnueabihf- FROZEN_MANIFEST= LDFLAGS_EXTRA=-static CWARN= \
    MICROPY_PY_{BTREE,FFI,SOCKET,SSL,THREAD}=0 MICROPY_SSL_MBEDTLS=0 MICROPY_VFS_{FAT,LFS1,LFS2}=0 > /dev/null
cp build-standard/micropython "$RIG/micropython-armhf"

printf '#!/bin/sh\nexec qemu-arm %q "$@"\n' "$RIG/micropython-armhf" > "$RIG/micropython-32"
chmod +x "$RIG/micropython-32"
mark_built micropython
