#!/bin/busybox sh
# The guest's first process: load the modules, enter the host's files and run the command.
/bin/busybox --install -s /bin
export PATH=/bin
for module in $(cat /modules/order); do insmod "/modules/$module"; done
options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o $options,ro,cache=loose host /host
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
[ ! -d /host/sys/kernel/config ] || mount -t configfs config /host/sys/kernel/config
mount -t devtmpfs dev /host/dev
mount -t tmpfs run /host/run
mkdir -p /host/dev/pts /host/dev/shm /host/run/out
mount -t devpts pts /host/dev/pts
mount -t tmpfs shm /host/dev/shm
mount -t 9p -o $options out /host/run/out
cp /bin/busybox /command /host/run/
run='/run/busybox sh /run/command; echo $? > /run/out/.status; /run/busybox poweroff -f'
[ -s /system ] || exec chroot /host /run/busybox sh -c "$run"

# Boot the system beside the command, with its writes going to memory as they do on a Pi.
mkdir -p /changes /booted /dev
mount -t devtmpfs dev /dev
mount -t tmpfs changes /changes
mkdir /changes/upper /changes/work
mount -t overlay -o "lowerdir=/host$(cat /system),upperdir=/changes/upper,workdir=/changes/work" root /booted
mkdir -p /booted/srv/run
mount --bind /host/run /booted/srv/run
chroot /host /run/busybox sh -c "$run" &
sleep 1
exec switch_root /booted /usr/lib/systemd/systemd
