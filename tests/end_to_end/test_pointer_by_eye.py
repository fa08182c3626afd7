"""A simulated person works the device's mouse with nothing but their eyes, and a head that moves."""

import math
import struct
from dataclasses import replace

import pytest

from gazelet.calibration.choreography import Choreography
from gazelet.calibration.learning import add_session, learn
from gazelet.calibration.plans import calibration_plan
from gazelet.calibration.presenting import perform
from gazelet.client.client import Client
from gazelet.simulator.camera import SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.sources.local import LocalTransport
from gazelet.sources.simulated import SimulatedSource
from gazelet.training.samples import SampleSet
from gazelet_firmware.device.pointer_service import PointerService
from gazelet_firmware.pointer import hid

RATE_HZ = 20
LABELS = {"right": 0.1, "double": 0.3, "pause": 0.5, "drag": 0.7, "scroll": 0.9}
ABOVE = -0.25  # where docs/use/pointer.md has the labels stuck


class User:
    def __init__(self, seed):
        person = SimulatedCamera(
            replace(Person.from_seed(seed), glance_interval_s=math.inf), frame_rate=RATE_HZ
        )
        person.head_motion = "free"
        transport = LocalTransport(SimulatedSource(person, live=False))
        self.reports = []
        self.pointing = PointerService(transport.device, self._write)
        transport.device.add(self.pointing)
        self.client = client = Client(transport)
        screen = client.info.simulated_screen
        client.try_method("strip")
        looks = list(perform(client, Choreography(calibration_plan("quick"), screen), lambda cue: None))
        client.install(learn(add_session(SampleSet("strip", screen, ()), looks)).profile)
        client.stream()

    def look(self, x, y, until, timeout_s=5):
        self.client.show_target(x, y)
        self.reports.clear()
        for _ in range(round(timeout_s * RATE_HZ)):
            self.client.read()
            if until():
                return True
        return False

    def choose(self, command):
        assert self.look(LABELS[command], ABOVE, lambda: self.pointing.pointer.chosen)
        assert self.pointing.pointer.chosen == command

    def click(self, x, y):
        """The buttons of each report from the first press on."""
        assert self.look(x, y, lambda: any(report[0] for report in self.reports))
        first = next(index for index, report in enumerate(self.reports) if report[0])
        assert [axis / hid.RANGE for axis in self.reports[first][1:3]] == pytest.approx([x, y], abs=0.1)
        return [report[0] for report in self.reports[first:]]

    def _write(self, interface, report):
        self.reports.append(struct.unpack(hid.REPORT_FORMAT, report))
        return True


def test_every_kind_of_click_and_the_pause_are_reached_by_eye():
    user = User(1)
    assert user.click(0.3, 0.6) == [1, 0]
    user.choose("right")
    assert user.click(0.7, 0.4) == [2, 0]
    user.choose("double")
    assert user.click(0.2, 0.3) == [1, 0, 1, 0]
    user.choose("drag")
    assert user.click(0.4, 0.7) == [1]
    assert user.look(0.8, 0.5, lambda: user.reports and not user.reports[-1][0])
    assert user.reports[-1][1] / hid.RANGE == pytest.approx(0.8, abs=0.1)
    user.choose("scroll")
    assert user.look(0.5, 0.5, lambda: user.pointing.pointer.scrolling)
    assert user.look(0.5, 0.95, lambda: sum(report[3] for report in user.reports) < -3)

    user.choose("pause")
    assert not user.look(0.5, 0.5, lambda: user.reports, timeout_s=3)
    # A round that loses the eyes on its way has to be made again.
    for corner in [(0.05, 0.05), (0.95, 0.05), (0.95, 0.95), (0.05, 0.95)] * 4:
        if user.look(*corner, lambda: not user.pointing.pointer.paused, timeout_s=0.9):
            break
    assert user.click(0.5, 0.5) == [1, 0]
