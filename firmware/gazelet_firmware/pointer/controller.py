"""The pointer: readings in, mouse states out.

Invariants:
- Only a reading in the state TRACKING moves, presses or scrolls.
- Paused, suspended or without gaze, the only output is the release of a held button.
- While the calibration has drifted, keys still answer and nothing is clicked.
"""

from ..formats.reading import BLINK, TRACKING
from ..tracking.correction import LOOK_NS
from .corner_round import CornerRound, slip_px
from .dwell import Dwell
from .keys import CALL, PAUSE, keys_above
from .mouse import CLICKS, LEFT_BUTTON, Mouse, click_states
from .options import PointerOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..formats.reading import Reading
    from .corner_round import Fixation
    from .keys import Key

LOST_S = 0.25  # a few bad frames, as at both ends of a blink, are not yet a loss
ASLEEP_S = 2.0  # eyes shut for longer are resting, not clicking
NATURAL_BLINK_S = 0.4
SWITCH_BOUNCE_S = 0.1
EDGE = 0.08  # gaze this far off the screen, as a share of its size, counts as on the edge
STILL_RADII = 0.04  # smaller movements are not sent, so a resting gaze leaves a real mouse alone
RESUME_DWELLS = 2.0  # resuming by accident is worse than pausing by accident
SCROLL_BAND = 0.25  # of the screen's height, at its top and bottom


class Pointer:
    """Call `update` for every frame, and `interrupt` when frames stop.

    For a display to read: `x`, `y` (None without gaze), `progress` (0 to 1), `key` (under the gaze),
    `chosen` (the command of a key chosen in the last update), `dragging` and `scrolling`.

    For the tracker: `looks`, which the last update has confirmed, as arguments for `Correction.confirm`.

    For a host to set: `options`, `keys`, `next_click`, `paused`, `suspended` (like paused, but the eyes
    cannot end it), `scroll_only` (the gaze scrolls the screen's middle, and no dwell clicks) and `aim`.
    `aim(x, y)` is asked before each click, and returns where to click or None to withhold it, as a
    zoom step does.
    """

    def __init__(self, width_px: int, height_px: int, options: "PointerOptions | None" = None) -> None:
        self.width_px = width_px
        self.height_px = height_px
        self.options = options or PointerOptions()
        self.keys = keys_above(width_px, height_px)
        self.aim: Callable[[float, float], tuple[float, float] | None] | None = None
        self.next_click = "left"
        self.paused = self.suspended = self.dragging = self.scrolling = self.drifted = False
        self.scroll_only = False
        self.looks: list[tuple[float, float, int, int, bool]] = []
        self.x: float | None = None
        self.y: float | None = None
        self.progress = 0.0
        self.key: Key | None = None
        self.chosen: str | None = None
        self._dwell = Dwell()
        self._round = CornerRound()
        self._sent = Mouse(-width_px, -height_px)
        self._last_ns: int | None = None
        self._shut_s = self._lost_s = self._key_s = self._notches = self._yield_s = 0.0
        self._key_disarmed = self._switch_pressed = False
        self._switch_up_s = 0.0  # a switch that is stuck down from the start never clicks

    def update(self, reading: "Reading", switch_down: bool = False) -> "list[Mouse]":
        step_s = 0.0 if self._last_ns is None else (reading.captured_ns - self._last_ns) / 1e9
        self._last_ns = reading.captured_ns
        self.chosen, self.drifted = None, reading.drifted
        if self.looks:
            self.looks = []
        self._yield_s = max(0.0, self._yield_s - max(0.0, step_s))
        if self.suspended or self._yield_s or not 0 <= step_s <= NATURAL_BLINK_S:
            return self.interrupt()
        self._watch_switch(switch_down, step_s)
        if reading.state != TRACKING:
            return self._wait_for_gaze(reading.state == BLINK, step_s)

        states = self._release() if self.paused or self.drifted else []
        shut_s, self._shut_s, self._lost_s = self._shut_s, 0.0, 0.0
        options = self.options
        if options.blink_click and options.blink_s <= shut_s <= ASLEEP_S and self.x is not None:
            # The eyes are still opening: the place that counts is the one from before they shut.
            return states + self._select()
        if shut_s > NATURAL_BLINK_S:
            self._dwell.restart()
            self._key_s = 0.0
        self._update_dwell(reading.x, reading.y, step_s)
        across, down = reading.x / self.width_px, reading.y / self.height_px
        if corners := self._round.corners(across, down, reading.captured_ns):
            return states + self._end_round(corners, reading.x, reading.y)
        if self._switch_pressed or self.progress >= 1:
            return states + self._select()
        if self.paused or (self.scroll_only and self.drifted):
            return states
        return self._scroll(step_s) if self.scrolling or self.scroll_only else self._follow()

    def interrupt(self) -> "list[Mouse]":
        """The gaze is gone: reset the dwell and release any button."""
        self._dwell.restart()
        self._round.restart()
        self.x = self.y = None
        self.progress = self._key_s = 0.0
        self.key = None
        self._switch_pressed = False
        return self._release()

    def rearm(self) -> None:
        """The picture under the gaze has changed: start a fresh dwell, even in the same place."""
        self._dwell = Dwell()
        self.progress = 0.0

    def give_way(self, seconds: float) -> None:
        """A real mouse has moved: leave the pointer to it for a while."""
        self._yield_s = seconds

    def _end_round(self, corners: "list[Fixation]", x: float, y: float) -> "list[Mouse]":
        """Recenters if that is needed, and pauses or resumes. Drift has stopped the clicks already."""
        across, down, clear = slip_px(corners, self.width_px, self.height_px)
        if clear or self.drifted:
            x, y = x + across, y + down
            for corner in corners:
                point = corner.x * self.width_px + across, corner.y * self.height_px + down
                duration_ns = min(corner.end_ns - corner.start_ns, LOOK_NS)
                self.looks.append(point + (corner.end_ns, duration_ns, corner is corners[0]))
        self._dwell.disarm(x, y)
        return [] if self.drifted and not self.paused else self.choose(PAUSE)

    def _release(self) -> "list[Mouse]":
        held, self.dragging, self.scrolling = self.dragging, False, False
        return self._send([Mouse(self._sent.x, self._sent.y)]) if held else []

    def _send(self, states: "list[Mouse]") -> "list[Mouse]":
        self._sent = states[-1]
        return states

    def _watch_switch(self, down: bool, step_s: float) -> None:
        if down and self._switch_up_s >= SWITCH_BOUNCE_S:
            self._switch_pressed = True
        self._switch_up_s = 0.0 if down else self._switch_up_s + step_s

    def _wait_for_gaze(self, shut: bool, step_s: float) -> "list[Mouse]":
        if shut:
            self._shut_s += step_s
        else:
            self._lost_s += step_s
        if self._shut_s > NATURAL_BLINK_S:
            self._switch_pressed = False
        if self._lost_s > LOST_S or self._shut_s > ASLEEP_S:
            return self.interrupt()
        return self._release() if self.paused else []

    def _update_dwell(self, x: float, y: float, step_s: float) -> None:
        dwell, options = self._dwell, self.options
        dwell.add(x, y, step_s, options.dwell_radius * self.width_px, options.dwell_s)
        self.x, self.y = (x, y) if dwell.strayed else (dwell.x, dwell.y)

        # A key is timed as a whole, because gaze is least steady where keys are: at and past the edges.
        key = self._key_at(dwell.x, dwell.y)
        if key is None or self.key is None or key.command != self.key.command:
            self._key_s = 0.0
            self._key_disarmed = False
        elif key.holds(x, y):
            self._key_s += step_s
        self.key = key

        if key is not None:
            needed_s = options.dwell_s * (RESUME_DWELLS if self.paused else 1)
            self.progress = 0.0 if self._key_disarmed else min(1.0, self._key_s / needed_s)
        elif options.dwell_click and not self.scroll_only and dwell.armed and self._can_click():
            self.progress = min(1.0, dwell.held_s / options.dwell_s)
        else:
            self.progress = 0.0

    def _key_at(self, x: float, y: float) -> "Key | None":
        for key in self.keys:
            if key.holds(x, y) and (key.command in (PAUSE, CALL) or not self.paused):
                return key
        return None

    def _near_screen(self) -> bool:
        across, down = self._dwell.x / self.width_px, self._dwell.y / self.height_px
        return -EDGE <= across <= 1 + EDGE and -EDGE <= down <= 1 + EDGE

    def _can_click(self) -> bool:
        stopped = self.paused or self.drifted or (self.scrolling and self._scroll_speed())
        return self._near_screen() and not stopped

    def _select(self) -> "list[Mouse]":
        """Chooses the key or clicks the position, after a dwell, a long blink or the switch."""
        self._switch_pressed = False
        self.progress = 0.0
        self._dwell.disarm(self._dwell.x, self._dwell.y)
        if self.key is not None:
            self._key_disarmed = True
            return self.choose(self.key.command)
        if not self._can_click():
            return []
        if self.scrolling:
            return self._release()
        at = self.aim(self._dwell.x, self._dwell.y) if self.aim else (self._dwell.x, self._dwell.y)
        if at is None:
            return []
        x, y = self._on_screen(*at)
        if self.dragging:
            self.dragging = False
            return self._send([Mouse(x, y, LEFT_BUTTON), Mouse(x, y)])
        click, self.next_click = self.next_click, "left"
        self.dragging = click == "drag"
        self.scrolling = click == "scroll"
        self._notches = 0.0
        return self._send(click_states(click, x, y))

    def choose(self, command: str) -> "list[Mouse]":
        """Does what that key does."""
        self.chosen = command
        busy = self.scrolling or self.dragging
        if command == PAUSE:
            self.paused = not self.paused
            self.next_click = "left"
        elif command in CLICKS:
            # Choosing the same thing again takes it back.
            again = command == self.next_click or (busy and command in ("drag", "scroll"))
            self.next_click = "left" if again else command
        return self._release()

    def _follow(self) -> "list[Mouse]":
        if self.x is None or self.y is None or not (self.options.follow or self.dragging):
            return []
        x, y = self._on_screen(self.x, self.y)
        still_px = STILL_RADII * self.options.dwell_radius * self.width_px
        if abs(x - self._sent.x) <= still_px and abs(y - self._sent.y) <= still_px:
            return []
        return self._send([Mouse(x, y, LEFT_BUTTON if self.dragging else 0)])

    def _scroll_speed(self) -> float:
        """From 1 at the screen's top edge to -1 at its bottom, and 0 in the middle, where one reads."""
        if self.key is not None or not self._near_screen():
            return 0.0
        down = self._dwell.y / self.height_px
        depth = min(1.0, max(0.0, 1 - min(down, 1 - down) / SCROLL_BAND))
        return depth if down < 0.5 else -depth

    def _scroll(self, step_s: float) -> "list[Mouse]":
        self._notches += self._scroll_speed() * self.options.scroll_per_s * step_s
        whole = int(self._notches)
        self._notches -= whole
        if not whole:
            return []
        x, y = (self.width_px // 2, self.height_px // 2) if self.scroll_only else (self._sent.x, self._sent.y)
        return self._send([Mouse(x, y, 0, whole)])

    def _on_screen(self, x: float, y: float) -> "tuple[int, int]":
        return round(min(max(x, 0), self.width_px - 1)), round(min(max(y, 0), self.height_px - 1))
