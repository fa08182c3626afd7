"""In the guest, beside the booted device: what its owner does, and what their computer sees of it."""

import contextlib
import fcntl
import io
import json
import os
import select
import struct
import subprocess
import sys
import time
import traceback
from pathlib import Path

import outside_training

from gazelet.cli.commands import update as update_command
from gazelet.cli.main import main
from gazelet.client.client import connect
from gazelet.errors import GazeletError
from gazelet.peripheral.bundle import build_bundle
from gazelet.peripheral.inspection import board_facts
from gazelet_firmware.boards.pi.pins import SWITCH_CODE

OUT = Path("/run/out")
EVENT = struct.Struct("llHHi")
EV_KEY, EV_REL, EV_ABS, BTN_LEFT = 1, 2, 3, 0x110
UI_SET_EVBIT, UI_SET_KEYBIT, UI_DEV_SETUP, UI_DEV_CREATE = 0x40045564, 0x40045565, 0x405C5503, 0x5501
PATIENCE_S = 120
BORROW = """\
import os, sys
__version__ = "9.9.9"
__path__ = ["/opt/gazelet/gazelet_firmware"]
os.environ["NUMBA_CACHE_DIR"] = "/var/cache/gazelet"
if sys.orig_argv[-1].endswith(".warm"):
    sys.exit()
"""
results = {}


def note(name, value):
    results[name] = value
    (OUT / "results.json").write_text(json.dumps(results))
    print(f"{time.monotonic():5.0f} s  {name}: {value}", flush=True)


def gazelet(*words):
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said), contextlib.suppress(SystemExit):
        main(words)
    return said.getvalue()


def on_device(*command):
    return subprocess.run(["chroot", "/proc/1/root", *command], capture_output=True, text=True).stdout


def until(ready):
    deadline_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        with contextlib.suppress(GazeletError, OSError):
            if outcome := ready():
                return outcome
        time.sleep(0.25)
    raise TimeoutError(ready)


def look_at(place):
    """None leaves the room."""
    Path("/run/gaze.new").write_text(json.dumps(place))
    Path("/run/gaze.new").replace("/run/gaze.json")


class Desktop:
    """Reads the gadget's mice as a desktop does. It opens no serial port."""

    def __init__(self):
        self.events = []
        self._descriptors = [os.open(path, os.O_RDONLY | os.O_NONBLOCK) for path in until(self._mice)]

    def _mice(self):
        names = Path("/sys/class/input").glob("event*/device/name")
        paths = [Path("/dev/input", name.parts[-3]) for name in names if "gazelet" in name.read_text()]
        return paths if len(paths) == 2 and all(path.exists() for path in paths) else None

    def watch(self, seconds):
        while ready := select.select(self._descriptors, [], [], seconds)[0]:
            self.events += [event[2:] for event in EVENT.iter_unpack(os.read(ready[0], 4096)) if event[2]]
            seconds = 0
        return self.events

    def click(self):
        """The events up to the left button's release."""
        until(lambda: (EV_KEY, BTN_LEFT, 0) in self.watch(0))
        return self.events[: self.events.index((EV_KEY, BTN_LEFT, 1))]

    def close(self):
        for descriptor in self._descriptors:
            os.close(descriptor)


def dwell_click(x, y):
    with contextlib.closing(Desktop()) as desktop:
        look_at((x, y))
        axes = {code: value for kind, code, value in desktop.click() if kind == EV_ABS}
    look_at(None)
    return [axes[0] / 32767, axes[1] / 32767]


def identity():
    with connect() as client:
        return {"port": client.connection.transport.name, "model": client.info.model_id} | board_facts(client)


def replug():
    authorized = Path("/sys/bus/usb/devices/1-1/authorized")
    authorized.write_text("0")
    until(lambda: not list(Path("/dev").glob("ttyACM*")))
    time.sleep(1)
    authorized.write_text("1")


def crash():
    """Returns once the host has given the returning device a new address, so the old mice are gone."""
    address = Path("/sys/bus/usb/devices/1-1/devnum")
    before = address.read_text()
    on_device("systemctl", "kill", "--signal=KILL", "gazelet")
    until(lambda: address.read_text() != before)


def stream(x, y):
    look_at((x, y))
    rows = gazelet("track", "--seconds", "1.5", "--format", "jsonl").splitlines()
    look_at(None)
    return json.loads(rows[-1])


def press_switch():
    """uinput stands in for the kernel's gpio-keys driver, with the same single key."""
    os.write(switch, EVENT.pack(0, 0, EV_KEY, SWITCH_CODE, 1) + EVENT.pack(0, 0, 0, 0, 0))
    os.write(switch, EVENT.pack(0, 0, EV_KEY, SWITCH_CODE, 0) + EVENT.pack(0, 0, 0, 0, 0))


def make_switch():
    descriptor = os.open("/dev/uinput", os.O_WRONLY)
    fcntl.ioctl(descriptor, UI_SET_EVBIT, EV_KEY)
    fcntl.ioctl(descriptor, UI_SET_KEYBIT, SWITCH_CODE)
    fcntl.ioctl(descriptor, UI_DEV_SETUP, struct.pack("4H80sI", 0x19, 0, 0, 0, b"button@11", 0))
    fcntl.ioctl(descriptor, UI_DEV_CREATE)
    return descriptor


def relative_switch_click(x, y):
    gazelet("settings", "pointer=relative", "dwell_click=false")
    with contextlib.closing(Desktop()) as desktop:
        look_at((x, y))
        until(lambda: desktop.watch(0))
        time.sleep(1)
        press_switch()
        place = [300, 300]
        for kind, axis, step in desktop.click():
            if kind == EV_REL:
                place[axis] = max(place[axis] + step, 0)
    look_at(None)
    return [place[0] / 640, place[1] / 480]


def update():
    """New firmware that borrows the factory copy's compiled code, since compiling here takes minutes."""
    package = Path("/run/new/gazelet_firmware")
    (package / "boards/pi").mkdir(parents=True, exist_ok=True)
    (package / "boards/pi/main.py").touch()
    (package / "__init__.py").write_text(BORROW)
    update_command.build_bundle = lambda: build_bundle(package)
    return gazelet("update", "--force")


def own_it():
    look_at(FIRST)
    note("new", until(identity))
    with contextlib.closing(Desktop()) as desktop:
        note("doctor_when_new", gazelet("doctor", "--seconds", "1.5"))
        note("events_when_new", desktop.watch(0))
    note("calibrate", gazelet("calibrate", "--plan", "quick", "--still-head"))
    note("sample", stream(*THIRD))
    note("click", dwell_click(*FIRST))
    note("calibrated", identity())

    replug()
    note("click_after_replug", dwell_click(*SECOND))
    note("replugged", until(identity))

    crash()
    note("click_after_crash", dwell_click(*FIRST))
    note("restarted", until(identity))

    note("switch_click", relative_switch_click(*SECOND))
    note("update", update())
    note("updated", identity())
    note("log", gazelet("doctor", "--log"))


FIRST, SECOND, THIRD = json.loads(sys.argv[1])
sys.modules["gazelet.training.train"] = outside_training
switch = make_switch()
try:
    own_it()
except Exception:
    traceback.print_exc()
    print(on_device("journalctl", "--no-pager", "-n", "60"))
    note("failed", True)
