"""Prepares the boot partition of a card that holds Raspberry Pi OS. It only ever writes ordinary files."""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from gazelet.errors import GazeletError
from gazelet.files.atomic import write_atomically
from gazelet_firmware.boards.pi import card_settings
from gazelet_firmware.boards.pi.pins import SWITCH_CODE

from .bundle import SYSTEM_FILES, build_bundle, unix_text

FIRST_BOOT_COMMAND = ["sh", "/boot/firmware/gazelet/install.sh", "schedule"]
INSTALLER = ("install.sh", "gazelet-install.service", "packages.txt")
# The root is out of reach from here. These kernel options make it writable and keep gazelet from starting.
DISABLING = " overlayroot=disabled systemd.mask=gazelet.service systemd.mask=gazelet-install.service"
# cloud-init runs its commands once for each instance, so a card that has been started needs a new name.
NEW_INSTANCE, OWN_INSTANCE = "-gazelet", "instance-id: gazelet\n"
_INSTANCE = re.compile(r"""(?:^instance-id: *["']?|\bds=nocloud\S*;(?:i|instance-id)=)[^\s;"']+""", re.M)
NEEDED_BYTES = 130_000_000  # the device's storage, and a larger initramfs
MAX_TEXT_BYTES = 1_000_000
RIGHT_SYSTEM = "Write Raspberry Pi OS Lite (64-bit), Trixie or later, with Raspberry Pi Imager 2"
_BLOCK = re.compile(r"^# gazelet begins.*?^# gazelet ends\n?", re.MULTILINE | re.DOTALL)
_CONFIG = f"""\
# gazelet begins
[all]
dtoverlay=dwc2,dr_mode=peripheral
camera_auto_detect=1
auto_initramfs=1
dtoverlay=gpio-key,gpio=17,active_low=1,gpio_pull=up,keycode={SWITCH_CODE}
dtoverlay=gpio-led,gpio=27,label=gazelet
{{uart}}# gazelet ends
"""
# Each model then has /dev/ttyAMA0 on pins 8 and 10. Before the Pi 5, Bluetooth holds that UART.
_UART_CONFIG = "enable_uart=1\ndtoverlay=disable-bt\n[pi5]\ndtparam=uart0=on\n[all]\n"
# The kernel ignores the second, so no login prompt shares the pins, and the change can be undone.
_CONSOLE, _NO_CONSOLE = "console=serial0,", "gazelet.console_off=serial0,"


@dataclass(frozen=True)
class Plan:
    """`files` are those that change, in the order to write them: those that start the set-up are last.

    None removes a file.
    """

    boot: Path
    files: dict[str, bytes | None]
    notes: list[str]

    def write(self) -> None:
        for name, content in self.files.items():
            if content is None:
                (self.boot / name).unlink()
            else:
                write_atomically(self.boot / name, content)
        with suppress(OSError):  # unless it is empty
            (self.boot / "gazelet").rmdir()


def plan_card(boot: Path, changes: dict[str, Any]) -> Plan:
    """Reads and checks everything, and writes nothing."""
    _check_partition(boot)
    notes = []
    try:
        settings = card_settings.read(boot / "gazelet/settings.json") | changes
        card_settings.check(settings)
    except ValueError as error:
        raise GazeletError(str(error)) from error
    files: dict[str, bytes | None] = {}
    files["gazelet/settings.json"] = (json.dumps(settings, indent=2) + "\n").encode()

    uart = settings.get("uart", "off") != "off"
    config = _merge_config(_read_text(boot / "config.txt"), uart).encode()
    if (boot / "gazelet/state.img").exists():
        notes.append("This card is set up, so only its settings change. `gazelet update` sends firmware.")
    else:
        _require_lite(boot)
        free_bytes = shutil.disk_usage(boot).free
        if free_bytes < NEEDED_BYTES:
            raise GazeletError(
                f"{boot} has {free_bytes // 10**6} MB free and needs {NEEDED_BYTES // 10**6}. {RIGHT_SYSTEM}."
            )
        files["gazelet/firmware.zip"] = build_bundle()
        for name in INSTALLER:
            files[f"gazelet/{name}"] = unix_text(SYSTEM_FILES / name)
        files["config.txt"] = config
        if not (boot / "gazelet/user-data.original").exists():
            files["gazelet/user-data.original"] = (boot / "user-data").read_bytes()
        files["user-data"] = _merge_user_data(boot / "user-data", notes).encode()
        files |= _rename_instance(boot)
        if not re.search(r"^\s*wifis\s*:", _read_text(boot / "network-config"), re.MULTILINE):
            notes.append(
                "The card knows no Wi-Fi, and the first boot needs the internet. Use an Ethernet cable, or "
                "write the card again with Wi-Fi set in Raspberry Pi Imager."
            )
    before = _planned_command_line(boot, files)
    if DISABLING in before:  # it was undone
        _require_lite(boot)
    if DISABLING in before or uart != (_UART_CONFIG in _read_text(boot / "config.txt")):
        files["config.txt"] = config
    old, new = (_CONSOLE, _NO_CONSOLE) if uart else (_NO_CONSOLE, _CONSOLE)
    command_line = before.replace(DISABLING, "").replace(old, new)
    if command_line != before:
        files["cmdline.txt"] = command_line.encode()
    return _plan(boot, files, notes)


def plan_undo(boot: Path) -> Plan:
    """A card that has been set up keeps its folder `gazelet`, which holds the calibration."""
    _check_partition(boot)
    files: dict[str, bytes | None] = {}
    notes, original = [], boot / "gazelet/user-data.original"
    if original.exists():
        files["user-data"] = original.read_bytes()
        if _read_text(boot / "user-data") not in (_merge_user_data(original, []), _read_text(original)):
            files["user-data"] = _merge_user_data(boot / "user-data", [], undo=True).encode()  # edited since
    if _BLOCK.search(config := _read_text(boot / "config.txt")):
        files["config.txt"] = (_BLOCK.sub("", config).rstrip("\n") + "\n").encode()
    command_line = _read_text(boot / "cmdline.txt").replace(DISABLING, "").rstrip()
    if (boot / "gazelet/install.log").exists() or (boot / "gazelet/state.img").exists():
        files["cmdline.txt"] = f"{command_line}{DISABLING}\n".encode()
        notes.append("gazelet stays installed but off, and the system keeps its changes again.")
    else:
        files |= _rename_instance(boot, undo=True)
        ours = (*INSTALLER, "firmware.zip", "settings.json", original.name)
        files |= dict.fromkeys(f"gazelet/{name}" for name in ours)
    if _NO_CONSOLE in (command_line := _planned_command_line(boot, files)):
        files["cmdline.txt"] = command_line.replace(_NO_CONSOLE, _CONSOLE).encode()
    return _plan(boot, files, notes)


def _planned_command_line(boot: Path, files: dict[str, bytes | None]) -> str:
    return (files.get("cmdline.txt") or b"").decode() or _read_text(boot / "cmdline.txt")


def _plan(boot: Path, files: dict[str, bytes | None], notes: list[str]) -> Plan:
    changed = {
        name: content
        for name, content in files.items()
        if content != ((boot / name).read_bytes() if (boot / name).exists() else None)
    }
    return Plan(boot, changed, notes)


def _check_partition(boot: Path) -> None:
    where = "Give the card's drive named bootfs, such as E:\\, /Volumes/bootfs or /media/you/bootfs."
    if not boot.is_dir():
        raise GazeletError(f"{boot} is not a folder, and gazelet never writes to a raw disk. {where}")
    for pattern in ("config.txt", "cmdline.txt", "overlays", "bcm*.dtb"):
        if not any(boot.glob(pattern)):
            raise GazeletError(f"{boot} is not a Raspberry Pi's boot partition: it has no {pattern}. {where}")
    if not (boot / "kernel8.img").exists() or (boot / "kernel7.img").exists():
        raise GazeletError(f"{boot} does not hold the 64-bit Raspberry Pi OS. {RIGHT_SYSTEM}.")
    if not (boot / "user-data").exists() or not (boot / "meta-data").exists():
        raise GazeletError(
            f"The system on {boot} has no cloud-init files: it is too old, or sets itself up in another way. "
            f"{RIGHT_SYSTEM}."
        )


def _require_lite(boot: Path) -> None:
    # pi-gen, which builds the images, names its last stage there: 2 is Lite, and later ones add the desktop.
    if not re.search(r"\bstage2\b", _read_text(boot / "issue.txt")):
        raise GazeletError(
            f"{boot} does not hold the Lite system, to judge by its issue.txt, and gazelet would make it "
            f"forget every change at each restart. {RIGHT_SYSTEM}."
        )


def _read_text(path: Path) -> str:
    if not path.exists():
        return ""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise GazeletError(f"{path} is larger than {MAX_TEXT_BYTES} bytes. {RIGHT_SYSTEM}.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise GazeletError(f"{path} is not UTF-8 text. Save it as UTF-8, or write the card again.") from error


def _merge_config(config: str, uart: bool) -> str:
    return _BLOCK.sub("", config).rstrip("\n") + "\n\n" + _CONFIG.format(uart=_UART_CONFIG * uart)


def _rename_instance(boot: Path, *, undo: bool = False) -> dict[str, bytes]:
    """Imager names it in both files, and cloud-init trusts the kernel's command line first."""
    files, suffix = {}, "" if undo else NEW_INSTANCE
    for name in ("meta-data", "cmdline.txt"):
        before = _read_text(boot / name)
        text, count = _INSTANCE.subn(
            lambda found: found[0].removesuffix(NEW_INSTANCE) + suffix, before.replace(OWN_INSTANCE, "")
        )
        if name == "meta-data" and not (count or undo):
            text = "".join(f"{line}\n" for line in text.splitlines()) + OWN_INSTANCE
        if text != before:
            files[name] = text.encode()
    return files


def _merge_user_data(path: Path, notes: list[str], *, undo: bool = False) -> str:
    text = _read_text(path)
    try:
        if text.strip() and not text.lstrip().startswith("#cloud-config"):
            raise ValueError("it does not begin with #cloud-config")
        document = yaml.safe_load(text) or {}
        if not isinstance(document, dict) or not isinstance(document.get("runcmd") or [], list):
            raise ValueError("it must be a mapping, and its runcmd a list")
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise GazeletError(f"Cannot add to {path}: {error}. Correct it, or write the card again.") from error
    commands = [command for command in document.get("runcmd") or [] if command != FIRST_BOOT_COMMAND]
    document["runcmd"] = commands if undo else [*commands, FIRST_BOOT_COMMAND]
    if isinstance(document.get("rpi"), dict) and document["rpi"].get("enable_usb_gadget"):
        document["rpi"]["enable_usb_gadget"] = False
        notes.append("Imager's USB gadget mode is turned off, because gazelet needs the port.")
    if not (document.get("user") or document.get("users") or any(path.parent.glob("userconf*"))):
        notes.append(
            "The card has no user, so Raspberry Pi OS may stop to ask for one before it sets gazelet up. "
            "Set a user in Raspberry Pi Imager."
        )
    return "#cloud-config\n" + yaml.safe_dump(document, sort_keys=False, width=10_000)
