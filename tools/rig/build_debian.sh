#!/usr/bin/env bash
# Build a Debian 13 root in $RIG/debian, the nearest thing to Raspberry Pi OS that runs here at full speed.
# Needs root.
# $RIG/camera-python runs its Python, with real picamera2 and libcamera.
set -euo pipefail
source "$(dirname "$0")/common.sh"
is_built debian && exit
root=$RIG/debian
rm -rf "$root"

packages=systemd,udev,cloud-init,e2fsprogs,ca-certificates
packages+=,python3-numpy,python3-prctl,python3-pil,python3-tqdm,python3-libarchive-c,python3-piexif
# Only the backport of libcamera has the virtual camera.
mmdebstrap --quiet --variant=apt --keyring="$KEYRING" --include="$packages" \
    --dpkgopt='force-unsafe-io' \
    --chrooted-customize-hook='apt-get -qq install -y --no-install-recommends -t trixie-backports python3-libcamera >/dev/null' \
    trixie "$root" "deb $(mirror) trixie main" "deb $(mirror) trixie-backports main"

site=$root/usr/lib/python3/dist-packages
python3 -m pip install --quiet --no-deps --no-compile --target "$site" --python-version 3.13 --only-binary :all: \
    'picamera2>=0.3.30,<0.4' 'videodev2<1' 'simplejpeg>=1.8,<2'
python3 -m pip install --quiet --no-deps --no-compile --target "$site" 'PiDNG>=4,<5'
chroot "$root" python3 -m compileall -q /usr/lib/python3/dist-packages  # the guest cannot write them

libraries=$root/usr/lib/x86_64-linux-gnu
cat > "$RIG/camera-python" <<END
#!/bin/sh
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$libraries/blas:$libraries/lapack" \\
    "$root/usr/bin/python3.13" "\$@"
END
chmod +x "$RIG/camera-python"
mark_built debian
