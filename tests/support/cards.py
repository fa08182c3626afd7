"""A boot partition as Raspberry Pi Imager leaves it."""

USER_DATA = """\
#cloud-config
hostname: eyes
manage_etc_hosts: true
apt:
  conf: |
    Acquire {
      Check-Date "false";
    };
timezone: Europe/London
keyboard:
  model: pc105
  layout: "no"
users:
- name: someone
  shell: /bin/bash
  lock_passwd: false
  passwd: $y$j9T$salt$hash
runcmd:
  - [ rfkill, unblock, wifi ]
"""
NETWORK_CONFIG = """\
network:
  version: 2
  wifis:
    wlan0:
      dhcp4: true
      access-points:
        "home":
          password: "example"
"""
CONFIG = "dtparam=audio=on\n\n[cm5]\ndtoverlay=dwc2,dr_mode=host\n"


def write_card(boot):
    (boot / "overlays").mkdir(parents=True)
    files = {
        "config.txt": CONFIG,
        "cmdline.txt": "console=tty1 root=PARTUUID=00000000-02 rootwait ds=nocloud;i=rpi-imager-1\n",
        "issue.txt": "Raspberry Pi reference 2026-01-01\nGenerated using pi-gen, 0000000, stage2\n",
        "kernel8.img": "",
        "bcm2710-rpi-zero-2-w.dtb": "",
        "meta-data": "instance-id: rpi-imager-1\n",
        "user-data": USER_DATA,
        "network-config": NETWORK_CONFIG,
    }
    for name, text in files.items():
        (boot / name).write_text(text, newline="\n")
    return boot
