"""Dwell detection by dispersion: samples within a radius of their running mean are one fixation."""

import math

# An excursion shorter than this is noise: it holds the dwell's clock and does not restart it.
OUTLIER_S = 0.15
# After a click the gaze must go this many radii away, so that drift alone never clicks twice.
REARM_RADII = 1.5


class Dwell:
    """`x`, `y` is the mean of the current fixation and `held_s` its length."""

    def __init__(self, outlier_s: float = OUTLIER_S) -> None:
        self._tolerated_s = outlier_s
        self.x = self.y = self.held_s = 0.0
        self.strayed = False
        self._weight = 0
        self._outliers: list[tuple[float, float]] = []
        self._outlier_s = 0.0
        self._disarmed_at: tuple[float, float] | None = None
        self._away_s = 0.0

    @property
    def armed(self) -> bool:
        return self._disarmed_at is None

    def add(self, x: float, y: float, step_s: float, radius_px: float, memory_s: float) -> None:
        """Take one sample. The mean forgets what is older than `memory_s`, so a head can nudge it."""
        self._rearm(x, y, step_s, radius_px)
        if self._weight and not _within(x - self.x, y - self.y, radius_px):
            self._add_outlier(x, y, step_s, radius_px)
            return
        if self._weight:
            self.held_s += step_s
        self._weight += 1
        share = min(1.0, max(1 / self._weight, step_s / memory_s))
        self.x += (x - self.x) * share
        self.y += (y - self.y) * share
        self._clear_outliers()

    def disarm(self, x: float, y: float) -> None:
        """Disarms the dwell until the gaze has left this position."""
        self._disarmed_at = (x, y)
        self._away_s = 0.0

    def restart(self) -> None:
        """Resets the fixation. A position that was just clicked stays disarmed."""
        self._weight = 0
        self.held_s = 0.0
        self._clear_outliers()

    def _clear_outliers(self) -> None:
        self.strayed = False
        self._outliers.clear()
        self._outlier_s = 0.0

    def _add_outlier(self, x: float, y: float, step_s: float, radius_px: float) -> None:
        self.strayed = True
        self._outliers.append((x, y))
        self._outlier_s += step_s
        if self._outlier_s <= self._tolerated_s and len(self._outliers) < 64:
            return
        near = [(at_x, at_y) for at_x, at_y in self._outliers if _within(at_x - x, at_y - y, radius_px)]
        self.held_s = self._outlier_s * (len(near) - 1) / len(self._outliers)
        self._weight = len(near)
        self.x = sum(at_x for at_x, _ in near) / len(near)
        self.y = sum(at_y for _, at_y in near) / len(near)
        self._clear_outliers()

    def _rearm(self, x: float, y: float, step_s: float, radius_px: float) -> None:
        if self._disarmed_at is None:
            return
        clicked_x, clicked_y = self._disarmed_at
        near = _within(x - clicked_x, y - clicked_y, REARM_RADII * radius_px)
        self._away_s = 0.0 if near else self._away_s + step_s
        if self._away_s > OUTLIER_S:
            self._disarmed_at = None
            self.held_s = min(self.held_s, OUTLIER_S)


def _within(dx: float, dy: float, radius: float) -> bool:
    return math.sqrt(dx * dx + dy * dy) <= radius
