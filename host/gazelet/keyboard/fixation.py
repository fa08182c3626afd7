"""The pointer's dwell, tuned to glances and read against the keys."""

from gazelet_firmware.pointer.dwell import Dwell
from gazelet_firmware.pointer.keys import Key

RADIUS = 0.55  # in key widths
OUTLIER_S = 0.05  # the tracker's filter has already held back single strays
MEMORY_S = 0.3  # short, so that a gaze that is on the wrong key can be nudged off it in time


class Fixation:
    """`number` counts fixations. `key_s` is how long this one has been on `key`, while armed."""

    def __init__(self) -> None:
        self.number = 0
        self.started_s = self.key_s = 0.0
        self.key: Key | None = None
        self._dwell = Dwell(OUTLIER_S)
        self._arrived_s = 0.0
        self._spent: Key | None = None

    @property
    def point(self) -> complex:
        return complex(self._dwell.x, self._dwell.y)

    @property
    def held_s(self) -> float:
        return self._dwell.held_s

    @property
    def armed(self) -> bool:
        return self._dwell.armed and self._spent is None

    def add(self, gaze: complex, time_s: float, step_s: float) -> None:
        before, held_s = self.point, self.held_s
        self._dwell.add(gaze.real, gaze.imag, step_s, RADIUS, MEMORY_S)
        # A sample that joins a fixation moves its mean by half the radius at most.
        if abs(self.point - before) > RADIUS / 2 or not (held_s or self.held_s):
            self.number += 1
            self.started_s, self._arrived_s = time_s - self.held_s, 0.0
            self.key = None

    def place(self, key: Key | None) -> None:
        """Call after `add`. Each fixation is timed by itself, so reading along a key does not add up."""
        if key is not self._spent:
            self._spent = None
        if not self.armed or (self.key is not None and key is not self.key):
            self._arrived_s = self.held_s
        self._arrived_s = min(self._arrived_s, self.held_s)
        self.key, self.key_s = key, self.held_s - self._arrived_s

    def disarm(self, key: Key | None) -> None:
        """Until the gaze has left both this place and `key`, which lies there now."""
        self._dwell.disarm(self._dwell.x, self._dwell.y)
        self._spent, self.key_s = key, 0.0

    def restart(self) -> None:
        self._dwell.restart()
        self.key, self.key_s = None, 0.0
