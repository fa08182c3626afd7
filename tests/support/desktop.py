"""A real X desktop with two monitors, and what a person and a USB port can do to it.

The second monitor is a 24-inch 1920 x 1080 one, lower than the first and scaled by 1.5.
"""

import os
import struct
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from Xlib import XK, X
from Xlib.display import Display
from Xlib.error import XError
from Xlib.ext.xtest import fake_input

from gazelet_firmware.pointer import hid
from support.tools import require

WIDTH, HEIGHT = 3200, 1200
FIRST, SECOND = (0, 0, 1280, 800), (1280, 120, 1920, 1080)
MONITORS = {"small": (FIRST, "339x212"), "wide": (SECOND, "531x299")}  # the first's size is a made-up 96 dpi
SCALES = "small=1;wide=1.5"
TESTS = Path(__file__).parents[1]
PYNPUT = TESTS.parent / "build" / "pynput"
PATIENCE_S = 240


def wait_for(happened, what):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := happened()):
        assert time.monotonic() < deadline_s, f"waited in vain for {what}"
        time.sleep(0.02)
    return result


class Framebuffer:
    """Xvfb keeps its pixels in a file."""

    size, monitor = (WIDTH, HEIGHT), SECOND  # the one that the person looks at

    def __init__(self, folder):
        width, height = self.size
        dump = np.memmap(folder / "Xvfb_screen0", np.uint8, "r")
        self.pixels = np.asarray(dump[-width * height * 4 :]).view("<u4").reshape(height, width)

    def find(self, colour, monitor=None, step=2):
        """The middle of what has exactly this colour, in the monitor's pixels."""
        x, y, width, height = monitor or self.monitor
        found = (self.pixels[y : y + height : step, x : x + width : step] & 0xFFFFFF) == int(colour[1:], 16)
        rows, columns = np.flatnonzero(found.any(axis=1)), np.flatnonzero(found.any(axis=0))
        return ((columns[0] + columns[-1]) * step / 2, (rows[0] + rows[-1]) * step / 2) if len(rows) else None

    def save(self, path, monitor=None):
        x, y, width, height = monitor or self.monitor
        cv2.imwrite(
            str(path), self.pixels[y : y + height, x : x + width, None].view(np.uint8)[..., :3].copy()
        )


class Desktop(Framebuffer):
    monitors, has_serial_ports = MONITORS, True

    def __init__(self, folder):
        for name in ("Xvfb", "xrandr", "openbox"):
            require(name)
        reading, writing = os.pipe()
        server = ["Xvfb", "-displayfd", str(writing), "-fbdir", folder, "-nolisten", "tcp", "-noreset"]
        self._folder, self._programs = folder, []
        self._services = [
            subprocess.Popen([*server, "-screen", "0", "{}x{}x24".format(*self.size)], pass_fds=[writing])
        ]
        os.close(writing)
        with open(reading) as pipe:
            self.name = f":{pipe.readline().strip()}"
        for name, (box, _) in self.monitors.items():
            self.place_monitor(name, box)
        self._services.append(
            subprocess.Popen(
                ["openbox"], env=self.variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
        )
        # A connection each for the test's thread and the device's.
        self._test, self._device = Display(self.name), Display(self.name)
        wait_for(lambda: self._root_property(self._test, "_NET_SUPPORTING_WM_CHECK"), "the window manager")
        super().__init__(folder)
        self._buttons = 0

    @property
    def variables(self):
        private = ("QT_", "WAYLAND_", "DBUS_", "XDG_")
        usual = {name: value for name, value in os.environ.items() if not name.startswith(private)}
        return usual | {
            "DISPLAY": self.name,
            "QT_SCREEN_SCALE_FACTORS": SCALES,
            "FRAMEBUFFER": str(self._folder),
            "XDG_CACHE_HOME": str(self._folder),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self._folder}/no-bus",
            "PYTHONPATH": f"{TESTS}:{PYNPUT}",
        }

    def place_monitor(self, name, box):
        """None unplugs it."""
        subprocess.run(["xrandr", "--delmonitor", name], env=self.variables, capture_output=True)
        if box:
            (x, y, width, height), (width_mm, height_mm) = box, MONITORS[name][1].split("x")
            shape = f"{width}/{width_mm}x{height}/{height_mm}+{x}+{y}"
            words = ["xrandr", "--setmonitor", name, shape, "screen" if name == "small" else "none"]
            subprocess.run(words, env=self.variables, capture_output=True, check=True)

    def start(self, module, *words):
        return self.launch(sys.executable, "-m", module, *words)

    def launch(self, *words):
        command = list(map(str, words))
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self._programs.append(subprocess.Popen(command, env=self.variables, text=True, **pipes))
        return self._programs[-1]

    def title(self):
        """Of the active window, for the device's thread."""
        active = self._root_property(self._device, "_NET_ACTIVE_WINDOW")
        try:
            name = (
                active
                and active[0]
                and self._device.create_resource_object("window", active[0]).get_wm_name()
            )
        except XError:  # it has just closed
            return ""
        return (name or "").removeprefix("gazelet: ")

    def floating(self):
        """The boxes of gazelet's overlay, by name, on the second monitor. For the device's thread."""
        boxes = {}
        for window in self._device.screen().root.query_tree().children:
            try:
                if window.get_attributes().map_state == X.IsViewable and (name := window.get_wm_name()):
                    box = window.get_geometry()
                    boxes[name.removeprefix("gazelet: ")] = (
                        box.x - self.monitor[0],
                        box.y - self.monitor[1],
                        box.width,
                        box.height,
                    )
            except XError:  # it has just closed
                continue
        return boxes

    def press(self, key):
        code = self._device.keysym_to_keycode(XK.string_to_keysym(key))
        for event in (X.KeyPress, X.KeyRelease):
            fake_input(self._device, event, code)
        self._device.sync()

    def move_real_mouse(self, x, y):
        fake_input(self._device, X.MotionNotify, x=x, y=y)
        self._device.sync()

    def click_real_mouse(self, x, y):
        self.move_real_mouse(x, y)
        for event in (X.ButtonPress, X.ButtonRelease):
            fake_input(self._device, event, 1)
        self._device.sync()

    def cursor(self):
        pointer = self._device.screen().root.query_pointer()
        return pointer.root_x, pointer.root_y

    def take_report(self, interface, report):
        """As Linux does with an absolute USB mouse."""
        buttons, x, y, wheel = struct.unpack(hid.REPORT_FORMAT, report)
        fake_input(self._device, X.MotionNotify, x=x * WIDTH // 32768, y=y * HEIGHT // 32768)
        for bit, button in ((1, 1), (2, 3)):
            if (buttons ^ self._buttons) & bit:
                fake_input(self._device, X.ButtonPress if buttons & bit else X.ButtonRelease, button)
        for event in (X.ButtonPress, X.ButtonRelease) * abs(wheel):
            fake_input(self._device, event, 4 if wheel > 0 else 5)
        self._buttons = buttons
        self._device.sync()
        return True

    def end_programs(self):
        while self._programs:
            with self._programs.pop() as program:
                program.kill()

    def close(self):
        self.end_programs()
        self._test.close()
        self._device.close()
        for service in reversed(self._services):
            service.terminate()
            service.wait()

    @staticmethod
    def _root_property(display, name):
        found = display.screen().root.get_full_property(display.intern_atom(name), X.AnyPropertyType)
        return found and found.value
