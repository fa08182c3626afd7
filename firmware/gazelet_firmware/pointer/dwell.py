"""Whether the gaze is resting, where and for how long."""

import math

# An excursion shorter than this is noise: it holds the dwell's clock and does not restart it.
STRAY_S = 0.15
# After a click the gaze must go this many radii away, so that drift alone never clicks twice.
REARM_RADII = 1.5


class Dwell:
    """`x`, `y` is the mean of the current fixation and `held_s` its length."""

    def __init__(self) -> None:
        self.x = self.y = self.held_s = 0.0
        self.strayed = False
        self._weight = 0
        self._strays: list[tuple[float, float]] = []
        self._stray_s = 0.0
        self._spent_at: tuple[float, float] | None = None
        self._away_s = 0.0

    @property
    def armed(self) -> bool:
        return self._spent_at is None

    def add(self, x: float, y: float, step_s: float, radius_px: float, memory_s: float) -> None:
        """Take one sample. The mean forgets what is older than `memory_s`, so a head can nudge it."""
        self._rearm(x, y, step_s, radius_px)
        if self._weight and not _within(x - self.x, y - self.y, radius_px):
            self._stray(x, y, step_s, radius_px)
            return
        if self._weight:
            self.held_s += step_s
        self._weight += 1
        share = min(1.0, max(1 / self._weight, step_s / memory_s))
        self.x += (x - self.x) * share
        self.y += (y - self.y) * share
        self._settle()

    def spend(self, x: float, y: float) -> None:
        """Resting here has had its effect."""
        self._spent_at = (x, y)
        self._away_s = 0.0

    def restart(self) -> None:
        """Forget the fixation. A place that was just clicked stays spent."""
        self._weight = 0
        self.held_s = 0.0
        self._settle()

    def _settle(self) -> None:
        self.strayed = False
        self._strays.clear()
        self._stray_s = 0.0

    def _stray(self, x: float, y: float, step_s: float, radius_px: float) -> None:
        self.strayed = True
        self._strays.append((x, y))
        self._stray_s += step_s
        if self._stray_s <= STRAY_S and len(self._strays) < 64:
            return
        near = [at for at in self._strays if _within(at[0] - x, at[1] - y, radius_px)]
        self.held_s = self._stray_s * (len(near) - 1) / len(self._strays)
        self._weight = len(near)
        self.x = sum(at[0] for at in near) / len(near)
        self.y = sum(at[1] for at in near) / len(near)
        self._settle()

    def _rearm(self, x: float, y: float, step_s: float, radius_px: float) -> None:
        if self._spent_at is None:
            return
        near = _within(x - self._spent_at[0], y - self._spent_at[1], REARM_RADII * radius_px)
        self._away_s = 0.0 if near else self._away_s + step_s
        if self._away_s > STRAY_S:
            self._spent_at = None
            self.held_s = min(self.held_s, STRAY_S)


def _within(dx: float, dy: float, radius: float) -> bool:
    return math.sqrt(dx * dx + dy * dy) <= radius
