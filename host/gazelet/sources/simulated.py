"""The simulator as a device's camera."""

import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from gazelet.errors import GazeletError
from gazelet.simulator.camera import USUAL_RIG, SimulatedCamera
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig, StripKind
from gazelet_firmware.device.interfaces import Camera
from gazelet_firmware.formats.method_table import METHOD_TABLE, METHODS, follows_head, wears_strip
from gazelet_firmware.imaging.frame import Frame


def rig_for(method: str, rig: Rig = USUAL_RIG) -> Rig:
    """The published face method finds skin by its colour."""
    strip: StripKind = "marked" if wears_strip(method) else "absent"
    return replace(rig, strip=strip, colour=METHOD_TABLE[method].needs_colour)


class SimulatedSource(Camera):
    """Live, it keeps to the host's clock and skips the frames that it is late for, as a camera does."""

    def __init__(self, simulator: SimulatedCamera, *, live: bool = True) -> None:
        self.simulator = simulator
        self.live = live
        self._zero_ns: int | None = None
        self._index = -1
        self._method = METHODS[0]

    @classmethod
    def from_seed(
        cls, seed: int, rig: Rig = USUAL_RIG, *, frame_rate: float = 30.0, live: bool = True
    ) -> "SimulatedSource":
        simulator = SimulatedCamera(Person.from_seed(seed), rig, frame_rate=frame_rate)
        simulator.head_motion = "free"
        return cls(simulator, live=live)

    def set_method(self, method: str) -> None:
        """The person puts the strip on or takes it off, and moves only as the method allows."""
        if method != self._method:
            self._method, old = method, self.simulator
            self.simulator = SimulatedCamera(old.person, rig_for(method, old.rig), frame_rate=old.frame_rate)
            self.simulator.head_motion = "free" if follows_head(method) else "still"
            with suppress(GazeletError):  # before the first frame there is no time to carry over
                self.simulator.advance(old.truth.time_s)

    def read(self, timeout_s: float) -> Frame | None:
        if not self.live:
            return self.simulator.read()
        if self._zero_ns is None:
            self.simulator.render(0.0)  # compiles the renderer
            self._zero_ns = time.perf_counter_ns()
        rate = self.simulator.frame_rate
        now_s = (time.perf_counter_ns() - self._zero_ns) / 1e9
        index = max(self._index + 1, int(now_s * rate))
        early_s = index / rate - now_s
        if early_s > 0:
            time.sleep(min(early_s, timeout_s))
        if early_s > timeout_s:
            return None
        self._index = index
        frame = self.simulator.render(index / rate)
        frame.captured_ns += self._zero_ns
        return frame

    def describe(self) -> dict[str, Any]:
        rig = self.simulator.rig
        return {
            "name": f"simulated-{self.simulator.person.seed}",
            "simulated": True,
            "lens_known": rig.known_optics,
            "screen": asdict(rig.screen),
            "distance_mm": rig.distance_mm,
        }

    def look_at(self, x: float, y: float) -> None:
        screen = self.simulator.rig.screen
        self.simulator.look_at(x * screen.width_px, y * screen.height_px)
