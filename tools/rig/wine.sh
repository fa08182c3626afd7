#!/usr/bin/env bash
# wine.sh COMMAND: runs one of Wine's commands, such as `wine notepad`, on this machine's files. Needs root.
set -euo pipefail
source "$(dirname "$0")/common.sh"
export WINEPREFIX=${WINEPREFIX:-$RIG/wine-prefix} WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
export PATH=/usr/bin:/usr/lib/wine
# numpy needs Microsoft's C runtime. The rest would open windows and wait, or take this machine's USB devices.
export WINEDLLOVERRIDES='ucrtbase=n,b;winedbg.exe=d;winemenubuilder.exe=d;winebus.sys=d;wineusb.sys=d;mscoree=d;mshtml=d'
# Windows does not come with Visual C++'s libraries, so Wine must not lend its own.
WINEDLLOVERRIDES+=';vcruntime140,vcruntime140_1,msvcp140,msvcp140_1,msvcp140_2,concrt140,vcomp140=n'
exec unshare --mount sh -c 'mount --bind "$0/etc" /etc && mount --bind "$0/usr" /usr && exec "$@"' "$RIG/wine" "$@"
