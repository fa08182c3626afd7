"""Online event detection by an adaptive dispersion threshold (after Salvucci and Goldberg 2000).

A jump is |sample - recent mean| > max(least jump + drift * dt, 2 * median step), so one set of constants
serves clean and noisy traces. A rest between jumps that lasts is a fixation. Finished events come in
order of time and never overlap. The device and the host both run this.
"""

import math

from ..formats.reading import BLINK, TRACKING

FIXATION, SACCADE, BLINKING = 0, 1, 2
KIND_NAMES = ("fixation", "saccade", "blink")

# The device does not know its screen's size in millimetres. Laptops and monitors span 35 to 55 degrees.
_DIAGONAL_DEG = 45.0
_LEAST_JUMP_DEG = 0.3
_DRIFT_DEG_PER_S = 12.0
_JUMP = 2.0  # times the median step
_MERGE = 0.8  # of a jump: two clusters this close are one fixation
_RECENT_S = 0.03
_JITTER_MEMORY_S = 0.5
_WIDEST_FIXATION_DEG = 1.5  # from its middle
_SETTLE_S = 0.02  # an eye wobbles as it lands
_OPENING_S = 0.05  # a rising lid disturbs the gaze
_SHORTEST_FIXATION_S = 0.035  # after settling
_LONGEST_GAP_S = 0.11  # two lost frames at 30 Hz
_LONGEST_SACCADE_S = 0.2
_SHORTEST_BLINK_S = 0.045  # no lid is quicker, so anything shorter is a misjudged frame
_LONGEST_BLINK_S = 2.0


class Event:
    """x and y are a fixation's mean and a saccade's end, in screen pixels. NaN is what does not apply."""

    def __init__(self, kind: int, start_s: float, end_s: float) -> None:
        self.kind = kind
        self.start_s = start_s
        self.end_s = end_s
        self.x = self.y = self.start_x = self.start_y = float("nan")


class _Cluster(Event):
    def __init__(self, start_s: float, time_s: float, x: float, y: float) -> None:
        super().__init__(FIXATION, start_s, time_s)
        self.x, self.y = x, y
        self.count = 1


class EventDetector:
    """`fixation` is the one under way, or None. It stays until it is clear that gaze has not come back."""

    def __init__(self, screen_width_px: int, screen_height_px: int) -> None:
        degree_px = math.sqrt(screen_width_px**2 + screen_height_px**2) / _DIAGONAL_DEG
        self.fixation: _Cluster | None = None
        self._least_jump_px = _LEAST_JUMP_DEG * degree_px
        self._drift_px_per_s = _DRIFT_DEG_PER_S * degree_px
        self._widest_px = _WIDEST_FIXATION_DEG * degree_px
        self._jitter_px = self._least_jump_px
        self._step_count = 0
        self._cluster: _Cluster | None = None
        self._before: Event | None = None  # the fixation that a saccade could have left
        self._time_s = self._seen_s = self._opened_s = -1e18
        self._shut_s: float | None = None
        self._x = self._y = self._recent_x = self._recent_y = 0.0

    def update(self, time_s: float, state: int, x: float, y: float) -> "list[Event]":
        """Takes raw gaze, since a filter would hide saccades. Returns the events that it finishes."""
        done: list[Event] = []
        if time_s <= self._time_s:
            return done
        edge_s = time_s - min(time_s - self._time_s, _LONGEST_GAP_S) / 2  # between this frame and the last
        gap_s = time_s - self._seen_s
        self._time_s = time_s
        if state == BLINK and self._shut_s is None:
            self._shut_s = edge_s
        blinking = self._shut_s is not None and edge_s - self._shut_s >= _SHORTEST_BLINK_S
        if blinking or gap_s > _LONGEST_GAP_S:
            self._interrupt(done)
        if state != TRACKING:
            return done
        if self._shut_s is not None and blinking:
            self._end_blink(done, self._shut_s, edge_s)
        self._shut_s = None
        if self._cluster:
            self._follow(done, self._cluster, gap_s, x, y)
        else:
            self._begin(time_s, x, y)
        self._seen_s, self._x, self._y = time_s, x, y
        return done

    def finish(self) -> "list[Event]":
        """The trace has ended, or what follows is unrelated."""
        done: list[Event] = []
        self._interrupt(done)
        self._shut_s = None
        return done

    def _follow(self, done: "list[Event]", cluster: _Cluster, gap_s: float, x: float, y: float) -> None:
        time_s = self._time_s
        self._update_jitter(math.sqrt((x - self._x) ** 2 + (y - self._y) ** 2), gap_s)
        jump_px = max(self._least_jump_px + self._drift_px_per_s * gap_s, _JUMP * self._jitter_px)
        dx, dy = x - self._recent_x, y - self._recent_y
        if dx * dx + dy * dy > jump_px * jump_px:
            cluster.end_s = max(cluster.end_s, time_s - gap_s / 2)
            self._begin(time_s - gap_s / 2 + _SETTLE_S, x, y)
            if self.fixation and time_s - self.fixation.end_s > _LONGEST_GAP_S:
                self._close(done)
        elif (x - cluster.x) ** 2 + (y - cluster.y) ** 2 > (self._widest_px + jump_px) ** 2:
            # Gaze has glided away, as in pursuit: there was no saccade.
            self._interrupt(done)
            self._begin(time_s, x, y)
        else:
            cluster.count += 1
            cluster.end_s = time_s
            cluster.x += (x - cluster.x) / cluster.count
            cluster.y += (y - cluster.y) / cluster.count
            gain = max(gap_s / (gap_s + _RECENT_S), 1 / cluster.count)
            self._recent_x += gain * dx
            self._recent_y += gain * dy
            if cluster is not self.fixation:
                self._classify(done, cluster, jump_px)

    def _update_jitter(self, step_px: float, gap_s: float) -> None:
        """Nudges the jitter towards the median step, which saccades are too rare to move."""
        self._step_count += 1
        factor = 1 + max(2 / self._step_count, gap_s / _JITTER_MEMORY_S / 4)
        jitter_px = self._jitter_px * factor if step_px > self._jitter_px else self._jitter_px / factor
        self._jitter_px = max(jitter_px, self._least_jump_px / _JUMP / 2)

    def _classify(self, done: "list[Event]", cluster: _Cluster, jump_px: float) -> None:
        """Decides whether a new cluster is the old fixation after an outlier, a new one, or neither yet."""
        old = self.fixation
        if old and (cluster.x - old.x) ** 2 + (cluster.y - old.y) ** 2 < (_MERGE * jump_px) ** 2:
            old.count += cluster.count
            old.x += (cluster.x - old.x) * cluster.count / old.count
            old.y += (cluster.y - old.y) * cluster.count / old.count
            old.end_s, self._cluster = cluster.end_s, old
        elif cluster.end_s - cluster.start_s >= _SHORTEST_FIXATION_S:
            self._close(done)
            before = self._before
            if before and cluster.start_s - before.end_s <= _LONGEST_SACCADE_S:
                saccade = Event(SACCADE, before.end_s, cluster.start_s)
                saccade.start_x, saccade.start_y = before.x, before.y
                saccade.x, saccade.y = cluster.x, cluster.y
                done.append(saccade)
            self.fixation = cluster

    def _end_blink(self, done: "list[Event]", shut_s: float, open_s: float) -> None:
        if open_s - shut_s <= _LONGEST_BLINK_S:
            done.append(Event(BLINKING, shut_s, open_s))
        self._opened_s = open_s

    def _begin(self, start_s: float, x: float, y: float) -> None:
        self._cluster = _Cluster(max(start_s, self._opened_s + _OPENING_S), self._time_s, x, y)
        self._recent_x, self._recent_y = x, y

    def _interrupt(self, done: "list[Event]") -> None:
        self._close(done)
        self._cluster = self._before = None

    def _close(self, done: "list[Event]") -> None:
        if self.fixation:
            done.append(self.fixation)
            self._before, self.fixation = self.fixation, None
