import json
import os
import socket
import sys

import pytest

from gazelet.sources.clock import HostClock
from gazelet_firmware.boards.pi import card_settings
from gazelet_firmware.device.interfaces import Link, MemoryStore
from gazelet_firmware.device.loop import Device
from gazelet_firmware.device.settings import Settings
from gazelet_firmware.protocol.messages import Trial
from support.fakes import FakeCamera

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the board is Linux")


def test_the_card_changes_only_the_settings_that_changed_on_it():
    store = MemoryStore()
    settings = Settings(store)
    card_settings.apply({"dwell_s": 2, "mains_hz": 60, "usb_id": "1234:5678"}, settings, store)
    settings.change({"dwell_s": 0.5})
    card_settings.apply({"dwell_s": 2, "mains_hz": 0}, settings, store)
    assert (settings["dwell_s"], settings["mains_hz"]) == (0.5, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_cards_settings_are_read_however_an_editor_saved_them(tmp_path, encoding):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps({"USB_id": " 1234:ABCD"}, indent=1), encoding=encoding, newline="\r\n")
    assert card_settings.usb_ids(card_settings.read(path)) == (0x1234, 0xABCD)


@pytest.mark.parametrize("text", ["{", "[]", '{"dwell_s": "long"}', '{"usb_id": 5}'])
def test_bad_settings_on_the_card_name_their_file(tmp_path, text):
    (tmp_path / "settings.json").write_text(text)
    with pytest.raises(ValueError, match=r"settings\.json cannot be used"):
        card_settings.read(tmp_path / "settings.json")


@linux_only
def test_the_link_is_raw_never_waits_and_reopens_after_a_hang_up(tmp_path):
    from gazelet_firmware.boards.pi.usb import TtyLink

    link = TtyLink(str(tmp_path / "port"))
    for _ in range(2):
        host, device = os.openpty()
        (tmp_path / "port").unlink(missing_ok=True)
        (tmp_path / "port").symlink_to(os.ttyname(device))
        assert link.read() == b""
        os.write(host, b"\x03\r\x11")
        link.wait(30)
        assert link.read() == b"\x03\r\x11"
        assert 0 in (link.write(memoryview(bytes(4096))) for _ in range(1000))
        os.close(host)
        os.close(device)
        with pytest.raises(OSError):  # noqa: PT011  (the kernel chooses which)
            link.read()
        link._closing.join()


@linux_only
def test_a_pis_health_is_read_from_sysfs(tmp_path):
    from gazelet_firmware.boards.pi.facts import board_facts

    files = {
        "sys/firmware/devicetree/base/model": "Raspberry Pi Zero 2 W\0",
        "sys/class/thermal/thermal_zone0/temp": "81500\n",
        "sys/class/hwmon/hwmon1/in0_lcrit_alarm": "1\n",
        "proc/self/mounts": "/dev/mmcblk0p2 /media/root-ro ext4 ro 0 0\noverlayroot / overlay rw 0 0\n",
        "proc/self/statm": f"99999 {150_000_000 // os.sysconf('SC_PAGE_SIZE')} 0\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    facts = board_facts(tmp_path, tmp_path)
    assert list(facts.values()) == ["Raspberry Pi Zero 2 W", 81.5, True, 150, False, True]
    (tmp_path / "proc/self/mounts").write_text("/dev/mmcblk0p2 / ext4 rw 0 0\n")
    assert not board_facts(tmp_path, tmp_path)["root_protected"]


@linux_only
def test_the_watchdog_allows_minutes_for_building_a_tracker_and_no_longer(
    fake_tracking, tmp_path, monkeypatch
):
    from gazelet_firmware.boards.pi.watchdog import Watchdog

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", "systemd")
    monkeypatch.setenv("WATCHDOG_USEC", "20000000")
    device = Device(FakeCamera(), Link(), MemoryStore(), HostClock())
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as systemd:
        systemd.bind("systemd")
        watchdog = Watchdog(device)
        watchdog.on_step(0)
        device.trackers.handlers()[Trial](Trial({"method": "face"}))
        watchdog.on_step(1)
        timeouts = [systemd.recv(100).split()[1] for _ in range(3)]
    assert timeouts == [b"WATCHDOG_USEC=%d000000" % seconds for seconds in (20, 180, 20)]


def test_card_settings_are_read_as_people_type_them(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text('{"Mains-Hz": 60.0, "dwell s": ".8", "blink_click": "TRUE", "focus_mm": "700"}')
    assert card_settings.read(path) == {"mains_hz": 60, "dwell_s": 0.8, "blink_click": True, "focus_mm": 700}
    path.write_text("\n")
    assert card_settings.read(path) == {}
    for text, cause in (('{"dwell_s": 1, "Dwell_s": 2}', "given twice"), (" " * 70_000, "larger than")):
        path.write_text(text)
        with pytest.raises(ValueError, match=cause):
            card_settings.read(path)
