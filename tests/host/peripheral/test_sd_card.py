import json
import os
import zipfile

import pytest
import yaml

from gazelet.peripheral.sd_card import FIRST_BOOT_COMMAND
from support.cards import CONFIG, USER_DATA, write_card


@pytest.fixture
def boot(tmp_path):
    return write_card(tmp_path / "bootfs")


@pytest.fixture
def flash(run):
    def expecting(*words, status=0):
        done = run("flash", *words)
        assert done.code == status, done
        return done.out + done.err

    return expecting


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_imagers_settings_are_kept_and_one_command_is_all_that_is_added(boot, flash):
    before = contents(boot)
    assert "Note" not in flash(boot, "--set", "mains_hz=60", "--set", "usb_id=1234:ABCD")
    expected = yaml.safe_load(USER_DATA)
    expected["runcmd"].append(FIRST_BOOT_COMMAND)
    assert yaml.safe_load((boot / "user-data").read_text()) == expected
    assert (boot / "user-data").read_text().startswith("#cloud-config\n")
    assert "[all]\ndtoverlay=dwc2,dr_mode=peripheral" in (boot / "config.txt").read_text().removeprefix(
        CONFIG
    )
    changed = {path.name for path in before if before[path] != path.read_bytes()}
    assert changed == {"config.txt", "user-data", "meta-data", "cmdline.txt"}
    assert json.loads((boot / "gazelet/settings.json").read_text()) == {"mains_hz": 60, "usb_id": "1234:abcd"}
    assert "gazelet_firmware/boards/pi/main.py" in zipfile.ZipFile(boot / "gazelet/firmware.zip").namelist()


def test_a_second_run_changes_nothing_and_keeps_the_settings(boot, flash):
    flash(boot, "--set", "dwell_s=0.7")
    once = contents(boot)
    assert "already up to date" in flash(boot)
    assert contents(boot) == once


def test_a_card_that_was_started_before_is_a_new_instance_to_cloud_init(boot, flash):
    flash(boot)
    assert yaml.safe_load((boot / "meta-data").read_text()) == {"instance-id": "rpi-imager-1-gazelet"}
    assert (boot / "cmdline.txt").read_text().endswith(" rootwait ds=nocloud;i=rpi-imager-1-gazelet\n")


def test_a_card_that_names_no_instance_gets_one_until_it_is_undone(boot, flash):
    (boot / "meta-data").write_bytes(b"dsmode: local\n")
    (boot / "cmdline.txt").write_bytes(b"console=tty1 rootwait\n")
    before = contents(boot)
    flash(boot)
    assert yaml.safe_load((boot / "meta-data").read_text()) == {"dsmode": "local", "instance-id": "gazelet"}
    assert "up to date" in flash(boot)
    flash(boot, "--undo")
    assert contents(boot) == before


def test_a_dry_run_writes_nothing(boot, flash):
    before = contents(boot)
    assert f"Would write {boot / 'user-data'}" in flash(boot, "--dry-run")
    assert contents(boot) == before


def test_files_saved_by_notepad_give_the_same_card(boot, flash, tmp_path):
    other = write_card(tmp_path / "other")
    for name in ("user-data", "config.txt"):
        (other / name).write_text((other / name).read_text(), encoding="utf-8-sig", newline="\r\n")
    flash(boot)
    flash(other)
    for name in ("user-data", "config.txt"):
        assert (other / name).read_bytes() == (boot / name).read_bytes()


def test_a_card_without_imagers_settings_gets_advice(boot, flash):
    (boot / "user-data").write_text("#cloud-config\n# all examples\n")
    (boot / "network-config").write_text("#  wifis:\n")
    said = flash(boot)
    assert "no Wi-Fi" in said
    assert "no user" in said
    assert yaml.safe_load((boot / "user-data").read_text()) == {"runcmd": [FIRST_BOOT_COMMAND]}


def test_imagers_own_gadget_is_turned_off(boot, flash):
    (boot / "user-data").write_text(USER_DATA + "rpi:\n  enable_usb_gadget: true\n")
    assert "turned off" in flash(boot)
    assert yaml.safe_load((boot / "user-data").read_text())["rpi"] == {"enable_usb_gadget": False}


def test_a_card_in_use_takes_only_settings(boot, flash):
    flash(boot)
    (boot / "gazelet/state.img").write_bytes(b"the profile")
    (boot / "gazelet/firmware.zip").write_bytes(b"older")
    before = contents(boot)
    assert "gazelet update" in flash(boot, "--set", "pointer=off")
    assert [path.name for path in before if before[path] != path.read_bytes()] == ["settings.json"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cmdline.txt", None, "not a Raspberry Pi's boot partition"),
        ("kernel7.img", b"", "64-bit"),
        ("kernel8.img", None, "64-bit"),
        ("issue.txt", b"Generated using pi-gen, 0000000, stage4\n", "not hold the Lite"),
        ("issue.txt", None, "not hold the Lite"),
        ("meta-data", None, "too old"),
        ("user-data", b"#!/bin/sh\n", "#cloud-config"),
        ("user-data", b"#cloud-config\na: [\n", "Cannot add to"),
        ("user-data", b"#cloud-config\nruncmd: ls\n", "runcmd a list"),
        ("config.txt", b"\xff\xfe", "not UTF-8"),
        ("gazelet/settings.json", b'{"dwell_s": 99}', "dwell_s cannot be 99"),
    ],
)
def test_a_wrong_card_is_refused_untouched(boot, flash, name, content, cause):
    (boot / "gazelet").mkdir()
    if content is None:
        (boot / name).unlink()
    else:
        (boot / name).write_bytes(content)
    before = contents(boot)
    assert cause in flash(boot, status=1)
    assert contents(boot) == before


@pytest.mark.parametrize(
    ("word", "cause"), [("dwell=1", "no setting dwell"), ("dwell_s", "NAME=VALUE"), ("usb_id=1", "in hex")]
)
def test_a_wrong_setting_is_refused(boot, flash, word, cause):
    assert cause in flash(boot, "--set", word, status=1)
    assert not (boot / "gazelet").exists()


def test_a_device_file_is_refused(flash):
    assert "raw disk" in flash(os.devnull, status=1)


def test_undo_gives_back_the_card_as_imager_wrote_it(boot, flash):
    before = contents(boot)
    assert "up to date" in flash(boot, "--undo")
    flash(boot, "--set", "mains_hz=60")
    flash(boot, "--undo")
    assert (contents(boot), (boot / "gazelet").exists()) == (before, False)


def test_undo_keeps_later_edits(boot, flash):
    flash(boot)
    (boot / "user-data").write_text((boot / "user-data").read_text().replace("eyes", "ears"))
    flash(boot, "--undo")
    assert yaml.safe_load((boot / "user-data").read_text()) == yaml.safe_load(
        USER_DATA.replace("eyes", "ears")
    )


def test_undo_turns_an_installed_gazelet_off_and_keeps_its_calibration(boot, flash):
    flash(boot)
    (boot / "gazelet/state.img").write_bytes(b"the profile")
    installed = contents(boot)
    flash(boot, "--undo")
    assert "up to date" in flash(boot, "--undo")
    (line,) = (boot / "cmdline.txt").read_text().splitlines()
    assert {"rootwait", "overlayroot=disabled", "systemd.mask=gazelet.service"} < set(line.split())
    assert (boot / "config.txt").read_text() == CONFIG
    flash(boot)
    assert [path.name for path in installed if installed[path] != path.read_bytes()] == ["user-data"]


@pytest.mark.parametrize("back", [("--set", "uart=off"), ("--undo",)])
def test_the_uart_takes_the_pins_from_the_console_until_it_is_off(boot, flash, back):
    command_line = "console=serial0,115200 console=tty1 rootwait\n"
    (boot / "cmdline.txt").write_text(command_line)
    flash(boot)
    assert "uart" not in (boot / "config.txt").read_text()
    flash(boot, "--set", "uart=text")
    assert "already up to date" in flash(boot)
    assert "console=serial0" not in (boot / "cmdline.txt").read_text()
    assert (boot / "config.txt").read_text().endswith("dtparam=uart0=on\n[all]\n# gazelet ends\n")
    flash(boot, *back)
    assert (boot / "cmdline.txt").read_text() == command_line
    assert "uart" not in (boot / "config.txt").read_text()
