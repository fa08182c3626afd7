"""A simulated person at a real desktop, behind an emulated device. Nobody tells them where to look.

A script is a generator that runs one step before each frame, so tests need no sleeps.
"""

import os
import struct
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import WIDE_SCREEN, Rig
from gazelet.sources.emulator import Emulator
from gazelet.sources.simulated import SimulatedSource
from gazelet_firmware.device.interfaces import Clock, MemoryStore
from gazelet_firmware.device.pointer_service import PointerService
from gazelet_firmware.pointer import hid
from support.desktop import PATIENCE_S, wait_for

BULLSEYE, WANTED = "#e5261f", "#ff00ff"  # a target's middle, and the button to click
RIG = Rig(screen=WIDE_SCREEN, distance_mm=550, strip_sagitta_mm=1)
FRAME_RATE = 15
SCREENSHOTS = os.environ.get("GAZELET_SCREENSHOTS")  # a folder for a picture of each screen


class BootClock(Clock):
    """It starts at zero, as a board's does, and so is far from the host's."""

    def __init__(self):
        self.zero_ns = time.perf_counter_ns()

    def now_ns(self):
        return time.perf_counter_ns() - self.zero_ns


class Sitter(SimulatedSource):
    def __init__(self, simulator, *, live=False):
        super().__init__(simulator, live=live)
        self.desktop = self.monitor = None
        self.script = iter(())
        self.failure = None
        self.titles = []  # each screen that appeared, with the time
        self.reports = []  # buttons, x, y and wheel that the USB mouse sent
        self.time_s = 0.0
        self._unplugged_until = None
        self._snapped = True

    def describe(self):
        return {"name": "camera", "lens_known": self.simulator.rig.known_optics}

    def look_at(self, x, y):
        """Deaf to the host's hints."""

    def read(self, timeout_s):
        self._note_title()
        try:
            next(self.script, None)
        except BaseException as error:  # the device loop would swallow it
            self.failure = error
        frame = super().read(timeout_s)
        self.time_s = self.simulator.truth.time_s
        if frame and self.live:
            frame.captured_ns -= self._clock.zero_ns
        return frame

    @property
    def title(self):
        return self.titles[-1][0] if self.titles else ""

    def follow_dots(self, until=lambda: False):
        while not until():
            dot = self.title.startswith(("Targets", "Waiting")) and self.desktop.find(BULLSEYE, self.monitor)
            screen = self.simulator.rig.screen
            self.simulator.look_at(*dot or (screen.width_px / 2, screen.height_px / 2))
            yield

    def follow_until(self, title):
        return self.follow_dots(lambda: self.title.startswith(title))

    def follow_for(self, seconds):
        end_s = self.time_s + seconds
        return self.follow_dots(lambda: self.time_s >= end_s)

    def rest(self, seconds, place=None, until=lambda: False):
        end_s = self.time_s + seconds
        if place:
            self.simulator.look_at(*place)
        while self.time_s < end_s and not until():
            yield

    def shut_eyes(self, seconds):
        self.simulator.shut_eyes(seconds)
        return self.rest(seconds + 0.8)

    def snap(self, name):
        if SCREENSHOTS:
            self.desktop.save(f"{SCREENSHOTS}/{name}.png", self.monitor)

    def run(self, script, *words):
        """A command against this person's device, to its end. Gives its exit code, output and errors."""
        self.script, self.titles = script, []
        self.program = program = self.desktop.start("gazelet", *words, "--source", self.port)
        deadline_s = time.monotonic() + 4 * PATIENCE_S
        while program.poll() is None and not self.failure and time.monotonic() < deadline_s:
            time.sleep(0.05)
            if self._unplugged_until:
                self.unplug()
                wait_for(self._unplugged_until, "word of the pulled cable")
                time.sleep(0.5)
                self.snap("Unplugged")
                self._unplugged_until = None
                self.plug_in()
        program.kill()
        out, err = program.communicate()
        if self.failure:
            raise AssertionError(f"{out}{err}{self.titles}") from self.failure
        assert "Traceback" not in err, err
        return program.returncode, out, err

    def plug_in(self):
        """The device starts afresh, with only its store, behind the same name."""
        self._clock = BootClock()
        with patch("gazelet.sources.emulator.HostClock", lambda: self._clock):
            self._emulator = Emulator(self, self.store, use_socket=not self.desktop.has_serial_ports)
        self.device = self._emulator.device
        if self.is_mouse:
            self.device.add(PointerService(self.device, self.take_report))
        if self.desktop.has_serial_ports:
            self.port.unlink(missing_ok=True)
            self.port.symlink_to(self._emulator.port)
        else:
            self.port = self._emulator.port
        self._emulator.__enter__()

    def unplug(self):
        if self.desktop.has_serial_ports:
            self.port.unlink()
        self._emulator.__exit__()

    def pull_the_cable(self, until):
        self._unplugged_until = until
        while self._unplugged_until:
            yield

    def take_report(self, interface, report):
        self.reports.append(struct.unpack(hid.REPORT_FORMAT, report))
        return self.desktop.take_report(interface, report)

    def _note_title(self):
        title = self.desktop.title()
        if title != self.title:
            self.titles.append((title, self.time_s))
            self._snapped = False
        elif title and not self._snapped and self.time_s - self.titles[-1][1] > 0.9:
            self._snapped = True
            self.snap(title)


@contextmanager
def seated(desktop, seed=0, store=None, *, rig=RIG, live=False, mouse=True, person=lambda usual: usual):
    simulator = SimulatedCamera(person(Person.from_seed(seed)), rig, frame_rate=FRAME_RATE)
    simulator.head_motion = "free"
    sitter = Sitter(simulator, live=live)
    sitter.desktop, sitter.store, sitter.is_mouse = desktop, store or MemoryStore(), mouse
    sitter.monitor = desktop.monitor
    with TemporaryDirectory() as folder:
        sitter.port = Path(folder) / "port"
        sitter.plug_in()
        try:
            yield sitter
        finally:
            sitter.unplug()
