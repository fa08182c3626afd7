"""A look at each corner in turn, clockwise from the top left and back to it.

It is known by its shape alone, so it works however far the calibration has slipped, and then shows by how
much: the corners' mean is the screen's centre.
"""

import math

LEGS = ((1, 0), (0, 1), (-1, 0), (0, -1))
# In fractions of the screen: a leg's least length, its most sideways drift, and a fixation's radius.
LEG, ASIDE, RADIUS = 0.65, 0.2, 0.1
LOOK_S, BETWEEN_S = 0.1, 0.7
MEMORY_S = 0.15  # short, so that a corrective saccade moves the mean to the corner
FIXATIONS_KEPT = 16
LEAST_SLIP = 0.02  # of the screen's diagonal. A round is not exact enough to mend less


class Fixation:
    def __init__(self, x: float, y: float, time_ns: int) -> None:
        self.x, self.y = x, y
        self.start_ns = self.end_ns = time_ns

    def held_s(self) -> float:
        return (self.end_ns - self.start_ns) / 1e9


class CornerRound:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._fixations: list[Fixation] = []
        self._current: Fixation | None = None

    def corners(self, across: float, down: float, time_ns: int) -> "list[Fixation]":
        """Takes one sample, in fractions of the screen. Gives the four corners if it completes a round."""
        current = self._current
        if not current or abs(across - current.x) > RADIUS or abs(down - current.y) > RADIUS:
            self._current = Fixation(across, down, time_ns)
            return []
        share = min(1.0, (time_ns - current.end_ns) / 1e9 / MEMORY_S)
        current.x += (across - current.x) * share
        current.y += (down - current.y) * share
        current.end_ns = time_ns
        if current.held_s() < LOOK_S or (self._fixations and self._fixations[-1] is current):
            return []
        corners = self._trace_back(current)
        self._fixations = ([] if corners else self._fixations[-FIXATIONS_KEPT:]) + [current]
        return corners

    def _trace_back(self, last: Fixation) -> "list[Fixation]":
        found, arrived_ns = [last], last.start_ns
        for earlier in reversed(self._fixations):
            if (arrived_ns - earlier.end_ns) / 1e9 > BETWEEN_S:
                return []
            across, down = found[0].x - earlier.x, found[0].y - earlier.y
            right, below = LEGS[-len(found)]
            if across * right + down * below > LEG and abs(across * below - down * right) < ASIDE:
                found.insert(0, earlier)
                if len(found) > len(LEGS):
                    return found[:-1] if max(abs(last.x - earlier.x), abs(last.y - earlier.y)) < ASIDE else []
            elif max(abs(across), abs(down)) > ASIDE:
                continue
            arrived_ns = earlier.start_ns
        return []


def slip_px(corners: "list[Fixation]", width_px: int, height_px: int) -> "tuple[float, float, bool]":
    """What the gaze lacks in x and y, and whether that is clearly more than the round's own sloppiness."""
    first, second, third, fourth = corners
    x = (0.5 - sum(corner.x for corner in corners) / 4) * width_px
    y = (0.5 - sum(corner.y for corner in corners) / 4) * height_px
    crooked_px = max(
        max(abs(first.x - fourth.x), abs(second.x - third.x)) * width_px,
        max(abs(first.y - second.y), abs(third.y - fourth.y)) * height_px,
    )
    least_px = max(crooked_px, LEAST_SLIP * math.sqrt(width_px**2 + height_px**2))
    return x, y, x * x + y * y > least_px**2
