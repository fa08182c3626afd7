"""Where the eyes look and how far the lids are shut at each moment."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from gazelet.simulator.geometry import Vectors, unit
from gazelet.simulator.people import Person
from gazelet.simulator.rig import Rig

SACCADE_BASE_S = 0.021  # the main sequence: duration grows with amplitude
SACCADE_S_PER_DEG = 0.0022
PURSUIT_STEP_DEG = 2.0
PURSUIT_GAP_S = 0.25
PURSUIT_LAG_S = 0.05
JITTER_DEG = 0.1  # root mean square, both axes together
JITTER_MEMORY_S = 0.25
LID_SCATTER_MM = 0.12
BLINK_CLOSE_S = 0.07
BLINK_SHUT_S = 0.05
BLINK_OPEN_S = 0.13


@dataclass
class _Saccade:
    start_s: float
    goal: Vectors
    is_glance: bool = False
    duration_s: float = 0.0


class Gaze:
    """The point of regard on the screen's plane, in the room's frame."""

    def __init__(self, person: Person, rig: Rig, random: np.random.Generator) -> None:
        self.in_saccade = False
        self.lid_offset_mm = 0.0  # drawn afresh for each fixation
        self._person, self._rig, self._random = person, rig, random
        self._target: Vectors | None = None
        self._target_s = -math.inf
        self._aim = self._origin = np.zeros(3)
        self._current = _Saccade(-math.inf, self._aim)
        self._planned: deque[_Saccade] = deque()
        self._jitter = random.standard_normal(2)
        self._glance_s: float | None = None

    @property
    def glancing(self) -> bool:
        return self._current.is_glance

    def show(self, target: Vectors | None, time_s: float) -> None:
        previous, gap_s = self._target, time_s - self._target_s
        self._target, self._target_s = target, time_s
        if target is None:
            return
        if previous is not None:
            step_deg = self._angle_deg(previous, target)
            if step_deg == 0 or (step_deg < PURSUIT_STEP_DEG and gap_s <= PURSUIT_GAP_S):
                (self._planned[-1] if self._planned else self._current).goal = target
                return
        start_s = time_s + self._person.reaction_s * math.exp(self._random.normal(0, 0.12))
        while self._planned and (previous is None or self._planned[-1].start_s >= start_s):
            self._planned.pop()
        self._planned.append(_Saccade(start_s, target))

    def advance(self, time_s: float, step_s: float) -> Vectors:
        while self._planned and max(self._planned[0].start_s, self._landing_s()) <= time_s:
            self._launch(self._planned.popleft())
        saccade = self._current
        self.in_saccade = time_s < self._landing_s()
        if self.in_saccade:
            done = (time_s - saccade.start_s) / saccade.duration_s
            blend = 10 - 15 * done + 6 * done**2  # a minimum-jerk path
            self._aim = self._origin + (saccade.goal - self._origin) * done**3 * blend
        elif time_s - step_s < self._landing_s():
            self._aim = saccade.goal
        else:
            self._aim = saccade.goal + (self._aim - saccade.goal) * math.exp(-step_s / PURSUIT_LAG_S)
        if not self._planned:
            self._plan(time_s)
        kept = math.exp(-step_s / JITTER_MEMORY_S)
        self._jitter = kept * self._jitter + math.sqrt(1 - kept * kept) * self._random.standard_normal(2)
        jitter_mm = self._jitter * math.radians(JITTER_DEG) / math.sqrt(2) * self._rig.distance_mm
        return np.asarray(self._aim + np.array([*jitter_mm, 0.0]))

    def _landing_s(self) -> float:
        return self._current.start_s + self._current.duration_s

    def _launch(self, saccade: _Saccade) -> None:
        self._origin = self._current.goal
        saccade.start_s = max(saccade.start_s, self._landing_s())
        saccade.duration_s = SACCADE_BASE_S + SACCADE_S_PER_DEG * self._angle_deg(self._origin, saccade.goal)
        self._current = saccade
        self.lid_offset_mm = self._random.normal(0, LID_SCATTER_MM)

    def _plan(self, time_s: float) -> None:
        """Look around when there is no target, and now and then away from one."""
        random, interval_s = self._random, self._person.glance_interval_s
        if self._target is None:
            self._planned.append(_Saccade(time_s + random.uniform(0.3, 1.2), self._anywhere()))
        elif interval_s is not None:
            if self._glance_s is not None and time_s >= self._glance_s:
                self._planned.append(_Saccade(time_s, self._anywhere(), is_glance=True))
                self._planned.append(_Saccade(time_s + random.uniform(0.3, 0.6), self._target))
                self._glance_s = None
            elif self._glance_s is None:
                self._glance_s = time_s + random.exponential(interval_s)

    def _anywhere(self) -> Vectors:
        return np.array([*self._random.uniform(-0.45, 0.45, 2) * self._rig.screen_size_mm, 0.0])

    def _angle_deg(self, start: Vectors, end: Vectors) -> float:
        chord = math.dist(unit(start - self._rig.seat), unit(end - self._rig.seat))
        return math.degrees(2 * math.asin(chord / 2))


class Blinks:
    def __init__(self, person: Person, random: np.random.Generator) -> None:
        self._interval_s, self._random = person.blink_interval_s, random
        self._start_s = self._reopen_s = -math.inf

    def shut(self, time_s: float, duration_s: float) -> None:
        """Close the lids now, and hold them closed for this long."""
        if not self._start_s <= time_s <= self._reopen_s:
            self._start_s = time_s
        self._reopen_s = max(time_s, self._start_s + BLINK_CLOSE_S) + duration_s

    def advance(self, time_s: float) -> float:
        """0 is open and 1 is shut."""
        if time_s > self._reopen_s + BLINK_OPEN_S:
            self._start_s = time_s + self._interval_s * (0.25 + self._random.exponential(0.75))
            self._reopen_s = self._start_s + BLINK_CLOSE_S + BLINK_SHUT_S
        closing, opening = (time_s - self._start_s) / BLINK_CLOSE_S, (time_s - self._reopen_s) / BLINK_OPEN_S
        return max(min(closing, 1 - opening, 1.0), 0.0)
