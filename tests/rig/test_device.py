"""A card is flashed, installed in a Debian 13 root, booted under systemd and used over USB."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from gazelet.calibration.plans import calibration_plan, validation_plan
from rig.guest import outside_training
from support.cards import write_card
from support.film import FRESH, shoot
from support.film import RIG as SCENE
from support.rig import GUEST, REPOSITORY, require_root_folder, run_in_vm
from support.tools import missing

pytestmark = pytest.mark.gadget

# picamera2 is only in Raspberry Pi's own archive. OpenCV is in Debian's, and adds minutes.
LEFT_OUT = {"python3-picamera2", "python3-opencv", "opencv-data"}
# Code for no particular CPU, so that what is compiled here serves the emulated one.
ANY_CPU = {"NUMBA_CPU_NAME": "generic"}
NEAR = 0.08  # of the screen: this tests the path, and the places are 0.2 or more apart


def inside(root, *command):
    script = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"'
    variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"} | ANY_CPU
    variables |= {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    done = subprocess.run(
        ["unshare", "--mount", "sh", "-c", script, root, *command],
        env=variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    base = require_root_folder("debian")
    if os.geteuid():
        missing("root, to install in a scratch system")
    root = tmp_path_factory.mktemp("device") / "root"
    subprocess.run(["cp", "-a", base, root], check=True)
    boot = write_card(root / "boot/firmware")
    # The stand-in camera's widest crop is 2304 sensor pixels of 1.4 micrometres, and its film cannot pan.
    lens_mm = SCENE.lens.focal_px / 640 * 2304 * 1.4e-3
    settings = ["camera_rate_hz=15", f"lens_mm={lens_mm}", "follow_head=false", "dwell_s=0.6"]
    flash = [sys.executable, "-m", "gazelet", "flash", boot]
    subprocess.run(flash + [word for setting in settings for word in ("--set", setting)], check=True)
    packages = boot / "gazelet/packages.txt"
    packages.write_text("\n".join(set(packages.read_text().split()) - LEFT_OUT))
    inside(root, "sh", "/boot/firmware/gazelet/install.sh")
    yield root
    shutil.rmtree(root)


@pytest.fixture(scope="module")
def owner(root, tmp_path_factory):
    """Gives what guest/owner.py noted under a name."""
    out = tmp_path_factory.mktemp("out")
    trained = [step.place for step in calibration_plan("quick").steps]
    (root / "srv/film").mkdir()
    shoot(root / "srv/film", trained + [step.place for step in validation_plan(trained).steps] + FRESH)

    site = root / "usr/lib/python3/dist-packages"
    for name in ("libcamera", "picamera2"):
        shutil.rmtree(site / name)
        shutil.copy(GUEST / "filmed_camera.py", site / f"{name}.py")
    shutil.copy(GUEST / "player.py", site)
    shutil.copy(REPOSITORY / "tests/support/pi_camera.py", site)
    (root / "etc/systemd/system/gazelet.service.d").mkdir()
    (root / "etc/systemd/system/gazelet.service.d/film.conf").write_text(
        "[Service]\nEnvironment=NUMBA_CPU_NAME=generic"
    )

    stopped = threading.Event()
    trainer = threading.Thread(target=outside_training.serve, args=(out, stopped))
    trainer.start()
    try:
        notes, printed = run_in_vm(
            out, sys.executable, GUEST / "owner.py", json.dumps(FRESH), SYSTEM=str(root)
        )
    finally:
        stopped.set()
        trainer.join()
    print(printed)
    return lambda name: notes[name] if name in notes else pytest.fail(f"It never got to {name}:\n{printed}")


def test_the_first_boot_file_fits_cloud_inits_schema(root):
    assert "Valid schema" in inside(root, "cloud-init", "schema", "-c", "/boot/firmware/user-data")


def test_systemd_accepts_the_units_and_udev_the_rules(root):
    units = ["/etc/systemd/system/gazelet.service", "/etc/systemd/system/var-lib-gazelet.mount"]
    units.append("/etc/systemd/system/gazelet-fsck.service")
    units.append("/boot/firmware/gazelet/gazelet-install.service")
    assert inside(root, "systemd-analyze", "verify", "--man=no", *units) == ""
    shutil.copy(REPOSITORY / "host/gazelet/peripheral/70-gazelet.rules", root / "root")
    inside(root, "udevadm", "verify", "/etc/udev/rules.d/70-gazelet-device.rules", "/root/70-gazelet.rules")


def test_installing_builds_the_cache_and_adds_no_login(root):
    assert list((root / "var/cache/gazelet").rglob("*.nbi"))
    passwords = [line.split(":")[1] for line in (root / "etc/shadow").read_text().splitlines()]
    assert all(password.startswith(("!", "*")) for password in passwords)
    assert not Path(root / "usr/sbin/sshd").exists()


def test_a_new_device_is_found_as_ttyacm_and_moves_nothing(owner):
    assert owner("new")["port"].startswith("/dev/ttyACM")
    assert owner("new")["storage_kept"]
    assert owner("events_when_new") == []
    assert "ok  Strip" in owner("doctor_when_new")
    assert "FIX Calibration" in owner("doctor_when_new")


def test_the_host_tool_calibrates_uploads_and_streams(owner):
    assert "stored it on the device" in owner("calibrate")
    assert (owner("sample")["x"] / 640, owner("sample")["y"] / 480) == pytest.approx(FRESH[2], abs=NEAR)


def test_a_dwell_clicks_at_the_gaze(owner):
    assert owner("click") == pytest.approx(FRESH[0], abs=NEAR)


def test_it_works_unaided_after_a_replug(owner):
    assert owner("click_after_replug") == pytest.approx(FRESH[1], abs=NEAR)
    assert owner("replugged")["model"] == owner("calibrated")["model"] != ""


def test_it_works_unaided_after_a_crash(owner):
    assert owner("click_after_crash") == pytest.approx(FRESH[0], abs=NEAR)
    assert owner("restarted")["model"] == owner("calibrated")["model"]


def test_the_switch_clicks_with_the_relative_mouse(owner):
    assert owner("switch_click") == pytest.approx(FRESH[1], abs=NEAR)


def test_an_update_runs_from_a_slot_and_is_kept(owner):
    assert "The device now runs" in owner("update")
    assert (owner("updated")["slot"], owner("updated")["update_pending"]) == ("a", False)
    starts = [line for line in owner("log").splitlines() if "Starting firmware" in line]
    assert len(starts) == 3
    assert "9.9.9" in starts[-1]
