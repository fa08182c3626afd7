#!/usr/bin/env bash
# build_kernel.sh amd64|arm64
# Unpack Debian 13's kernel, and the modules and shell of an initrd, for vm.sh. Run build_debian.sh first.
set -euo pipefail
source "$(dirname "$0")/common.sh"
architecture=$1
is_built "kernel-$architecture" && exit
kernel=$RIG/kernel-$architecture
downloads=$RIG/debian/tmp/downloads
rm -rf "$kernel" "$downloads"
mkdir -p "$downloads/lists/partial" "$kernel"/initrd/{bin,modules,host}

chroot "$RIG/debian" sh -ec "
    cd /tmp/downloads
    options='-o APT::Architecture=$architecture -o APT::Architectures=$architecture -o APT::Sandbox::User=root
        -o Dir::State::lists=/tmp/downloads/lists -o Dir::State::status=/dev/null -o Dir::Cache=/tmp/downloads'
    apt-get -qq \$options update
    image=\$(apt-cache \$options depends linux-image-$architecture | sed -n 's/.*Depends: //p')
    apt-get -qq \$options download \$image busybox-static"
for package in "$downloads"/*.deb; do dpkg -x "$package" "$downloads/files"; done
ln -s usr/lib "$downloads/files/lib"
version=$(ls "$downloads/files/lib/modules")
depmod -b "$downloads/files" "$version"
cp "$downloads/files/boot/vmlinuz-$version" "$kernel/vmlinuz"
cp "$downloads/files/usr/bin/busybox" "$kernel/initrd/bin/"

modules=(virtio_pci 9pnet_virtio 9p)
if [ "$architecture" = amd64 ]; then
    modules+=(overlay loop ext4 crc32c_generic configfs dummy_hcd libcomposite usb_f_acm usb_f_hid)
    modules+=(cdc_acm usbhid hid_generic evdev uinput)
fi
modprobe -d "$downloads/files" -S "$version" -C /dev/null --show-depends -a "${modules[@]}" |
    awk '/^insmod/ && !seen[$2]++ {print $2}' |
    while read -r packed; do
        module=$kernel/initrd/modules/$(basename "$packed" .xz)
        xz -dc "$packed" > "$module"
        # Checking a module's signature and type information takes seconds under emulation.
        [ "$architecture" != amd64 ] || objcopy --remove-section=.BTF "$module"
        basename "$module" >> "$kernel/initrd/modules/order"
    done
rm -r "$downloads"
mark_built "kernel-$architecture"
