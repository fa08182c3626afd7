#!/usr/bin/env bash
# Build a Debian 13 root with Wine 10 and no Python in $RIG/wine. Debian 12's Wine 8 cannot run Qt. Needs root.
set -euo pipefail
source "$(dirname "$0")/common.sh"
is_built wine && exit
root=$RIG/wine
rm -rf "$root"
mmdebstrap --quiet --variant=apt --keyring="$KEYRING" --dpkgopt=force-unsafe-io \
    --include=wine,wine64,fonts-wine,libxinerama1,libxi6 trixie "$root" "deb $(mirror) trixie main"
mark_built wine
