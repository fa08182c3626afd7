"""The firmware's pointer with a palette, a zoom step and ways to recalibrate. Free of I/O.

Invariants:
- While the palette, the lens or the keyboard is open, the system's pointer stays where it is.
- The first two also close by waiting, and when the gaze is lost or a real mouse moves. What a
  helper opened by hand closes only by waiting or by a key.
- While reading, no dwell clicks, except one after each choice of a kind of click.
- Shutting the eyes for 3 seconds asks for the way back, in every state.
"""

import math
from typing import Any

from gazelet.pointer import layout
from gazelet.pointer.gestures import ShutEyes
from gazelet.pointer.layout import (
    CALIBRATE,
    FASTER,
    KEYBOARD,
    LATER,
    LEAVE,
    MENU,
    MOVE,
    QUICK_CALIBRATION,
    QUIT,
    READ,
    RECENTER,
    SET_UP,
    SETTINGS,
    SLOWER,
    SOONER,
    SOUNDS,
    START,
    ZOOM,
    Lens,
)
from gazelet.records.looks import Look
from gazelet.records.sample import DISCONNECTED, Sample, reading_of
from gazelet.screen import Screen
from gazelet_firmware.pointer.controller import Pointer
from gazelet_firmware.pointer.keys import CALL, PAUSE, Key
from gazelet_firmware.pointer.mouse import CLICKS, Mouse
from gazelet_firmware.pointer.options import PointerOptions

OPEN_DWELLS = 10  # how long the palette or the lens waits
LOST_S = 1.0
GIVE_WAY_S = 3.0
BY_HAND_S = 15.0
UNREADABLE_S = 2.0
RECOVERY_S = 20.0  # asking again within this time gets the next step
PAGES = {MENU: layout.PALETTE, LEAVE: layout.LEAVING, CALIBRATE: layout.STARTING, SETTINGS: layout.ADJUSTING}
DWELLS_S = (0.5, 0.6, 0.8, 1.0, 1.2, 1.5, 2.0, 2.5, 3.0)  # any shorter, and the eyes could not change it back
SCROLLS_PER_S = (2.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0)
STEPS = {
    SOONER: ("dwell_s", DWELLS_S, -1),
    LATER: ("dwell_s", DWELLS_S, 1),
    SLOWER: ("scroll_per_s", SCROLLS_PER_S, -1),
    FASTER: ("scroll_per_s", SCROLLS_PER_S, 1),
}
AWAY_S = 10.0  # by now, shut eyes are no gesture
PAUSED_INTERVAL_S, AWAY_INTERVAL_S = 1 / 10, 1 / 6
TOGGLES = {ZOOM: "zoom", SOUNDS: "sounds", MOVE: "tab_on_right"}


class PaletteController:
    """After `update`, `pending_action` may ask the caller for QUIT, SET_UP or a step of the way back.

    `looks` are those that choices have confirmed, and `for_keyboard` the choices of KEYBOARD and CALL, for
    the caller to take, as are the `changes` of preferences. It sets `typing` and `calling`.
    """

    def __init__(self, screen: Screen, options: PointerOptions, zoom: bool) -> None:
        self.zoom = zoom
        self.tab_on_right = True
        self.sounds = self.reading = self.click_asked = False
        self.changes: dict[str, Any] = {}
        self.palette: list[Key] = []
        self.lens: Lens | None = None
        self.pending_action = ""
        self.looks: list[Look] = []
        self.for_keyboard: list[str] = []
        self.typing = self.calling = False
        self.offers_set_up = False
        self.sample = Sample(0.0, 0, DISCONNECTED)  # the last one
        self.unseen_s = 0.0  # for how long no pupil has been seen
        self.drifted = False
        self.elapsed_s = self.lost_s = 0.0  # on the samples' clock, without its gaps
        self._shut_eyes = ShutEyes()
        self._last_s = math.inf
        self._opened_s = self._gaze_s = self._aimed_s = self._unreadable_s = 0.0
        self._by_hand = self._failed = False
        self._next_recovery = RECENTER
        self._recovery_s = self._real_mouse_s = -math.inf
        self._rearm_s = math.inf
        self._buttons = 0
        self._tab_blocked = False
        self.screen = screen
        self.pointer = Pointer(screen.width_px, screen.height_px, options)
        self.pointer.aim = self._aim

    def fit(self, screen: Screen) -> None:
        self.screen = screen
        self.pointer.width_px, self.pointer.height_px = screen.width_px, screen.height_px

    def adopt(self, preferences: dict[str, Any]) -> None:
        for name, value in preferences.items():
            setattr(self if name in TOGGLES.values() else self.pointer.options, name, value)

    @property
    def unreadable(self) -> bool:
        """Whether the eyes have been in view for a while, and given no gaze."""
        return self._unreadable_s > UNREADABLE_S

    @property
    def recovery(self) -> str:
        """The step that shutting the eyes asks for now."""
        if self.unreadable:
            return QUICK_CALIBRATION  # without gaze, dots teach nothing
        return self._next_recovery if self.elapsed_s - self._recovery_s < RECOVERY_S else RECENTER

    @property
    def recovery_offered(self) -> bool:
        """Whether the last step has just failed, so that the next one should be told of."""
        return self._failed and self.elapsed_s - self._recovery_s < RECOVERY_S

    @property
    def giving_way(self) -> bool:
        return self.elapsed_s - self._real_mouse_s < GIVE_WAY_S

    @property
    def interval_s(self) -> float:
        """How far apart samples may be for now, to spare the processor."""
        if self.palette:
            return 0.0
        return AWAY_INTERVAL_S if self.unseen_s > AWAY_S else PAUSED_INTERVAL_S * self.pointer.paused

    @property
    def offers_call(self) -> bool:
        """Whether a second tab is there, to sound the alarm or to stop it."""
        return self.pointer.paused or self.calling

    def update(self, sample: Sample, switch_down: bool = False) -> list[Mouse]:
        pointer = self.pointer
        step_s, self._last_s = min(max(sample.time_s - self._last_s, 0.0), LOST_S), sample.time_s
        self.elapsed_s += step_s
        self.drifted = sample.drifted
        self.lost_s = 0.0 if sample.valid else self.lost_s + step_s
        self.sample, self.unseen_s = sample, 0.0 if sample.eyes_seen else self.unseen_s + step_s
        self._unreadable_s = 0.0 if sample.valid else self._unreadable_s + step_s * sample.eyes_seen
        open_s = self.elapsed_s - self._opened_s
        timed_out = open_s > (BY_HAND_S if self._by_hand else OPEN_DWELLS * pointer.options.dwell_s)
        if timed_out or (self.lost_s > 2 * LOST_S and not self._by_hand) or (self.lens and sample.drifted):
            self._close()
        tab, call_tab = (
            layout.tab_key(command, self.screen, self.tab_on_right, as_drawn=self.typing)
            for command in (PAUSE if pointer.paused else MENU, CALL)
        )
        tabs = [tab, call_tab] if self.offers_call else [tab]
        if sample.valid and not any(each.holds(sample.x_px, sample.y_px) for each in tabs):
            self._tab_blocked = False
        pointer.keys = self.palette + ([] if self._tab_blocked else tabs)
        if self.elapsed_s >= self._rearm_s:
            self._rearm_s = math.inf
            if not (pointer.progress or self.lens or self.palette):
                pointer.rearm()

        busy = self.palette or self.lens or self.typing or pointer.dragging or pointer.scrolling
        pointer.scroll_only = self.reading and not (self.click_asked or busy)
        states = pointer.update(reading_of(sample), switch_down)
        if pointer.scrolling or any(state.buttons for state in states):
            self.click_asked = False
        for x_px, y_px, time_ns, duration_ns, deliberate in pointer.looks:
            self.looks.append(Look(x_px, y_px, time_ns / 1e9, duration_ns / 1e9, deliberate))
        if pointer.chosen:
            if (key := pointer.key) and key in self.palette and key.command == pointer.chosen:
                self.looks.append(Look((key.left + key.right) / 2, (key.top + key.bottom) / 2, self._gaze_s))
            self._run_command(pointer.chosen)
        # A click by blinking comes after the look that it chose, so the time is noted last.
        self._gaze_s = sample.time_s if sample.valid else self._gaze_s
        if self._shut_eyes.completed(sample):
            self.pending_action = self.recovery
        if self.lens or self.palette or self.typing:
            states = [state for state in states if state.buttons != self._buttons]
        return self._pass_on(states)

    def press(self, command: str) -> list[Mouse]:
        """A helper has clicked the tab or a key with a real mouse. That needs no camera."""
        states = self._pass_on(self.pointer.choose(command))
        self._run_command(command)
        self._by_hand = bool(self.palette)
        return states

    def interrupt(self) -> list[Mouse]:
        if not self._by_hand:
            self._close()
        return self._pass_on(self.pointer.interrupt())

    def give_way(self) -> list[Mouse]:
        self._real_mouse_s = self.elapsed_s
        self.pointer.give_way(GIVE_WAY_S)
        return self.interrupt()

    def end_recovery(self, helped: bool, next_step: str) -> None:
        self._failed, self._next_recovery, self._recovery_s = not helped, next_step, self.elapsed_s
        self.lost_s = self.unseen_s = self._unreadable_s = 0.0

    def _pass_on(self, states: list[Mouse]) -> list[Mouse]:
        self._buttons = states[-1].buttons if states else self._buttons
        return states

    def _aim(self, x_px: float, y_px: float) -> tuple[float, float] | None:
        lens, palette = self.lens, self.palette
        self._close()
        if lens:
            return self._aim_through(lens, x_px, y_px)
        if palette or self.typing:
            return None
        if not self.zoom or self.pointer.next_click == "scroll":
            return x_px, y_px
        screen = self.screen
        self.lens = Lens(min(max(x_px, 0), screen.width_px), min(max(y_px, 0), screen.height_px), screen)
        self._opened_s, self._aimed_s = self.elapsed_s, self._gaze_s
        self.pointer.rearm()
        return None

    def _aim_through(self, lens: Lens, x_px: float, y_px: float) -> tuple[float, float] | None:
        if not lens.glass.holds(x_px, y_px):
            return None
        options = self.pointer.options
        # Eyes that followed the lens now rest on something else, so rearm. An unmoved gaze stays disarmed.
        if math.dist((x_px, y_px), (lens.x_px, lens.y_px)) > options.dwell_radius * self.screen.width_px:
            self._rearm_s = self.elapsed_s + options.dwell_s
            # They have also shown, four times as exactly, where the first dwell was meant to be.
            self.looks.append(Look(*lens.unmagnified(x_px, y_px), self._aimed_s))
            self._recovery_s = -math.inf  # pointing works, so any later trouble is new
        return lens.unmagnified(x_px, y_px)

    def _run_command(self, command: str) -> None:
        was_open, self._rearm_s = bool(self.palette), math.inf
        self._close()
        if command in PAGES and not (command == MENU and was_open):
            self._open(command)
        elif command in CLICKS:
            self.click_asked = self.reading
        elif command == READ:
            self.reading, self.click_asked, self.pointer.next_click = not self.reading, False, "left"
        elif command == PAUSE:
            self.click_asked = False
            self._tab_blocked = True  # its meaning has just changed, perhaps under the gaze
        elif command in (KEYBOARD, CALL):
            self.for_keyboard.append(command)
            self._tab_blocked = command == CALL  # or staring on after a blink would stop the alarm
        elif command in TOGGLES or command in STEPS:
            self._adjust(command)
            if command not in (ZOOM, MOVE):
                self._open(SETTINGS)  # to show the new value
        elif command in (RECENTER, START, QUIT, SET_UP):
            self.pending_action = CALIBRATE if command == START else command

    def _adjust(self, command: str) -> None:
        if command in TOGGLES:
            change: dict[str, Any] = {TOGGLES[command]: not getattr(self, TOGGLES[command])}
        else:
            name, steps, direction = STEPS[command]
            now = getattr(self.pointer.options, name)
            change = {name: next((step for step in steps[::direction] if (step - now) * direction > 0), now)}
        self.adopt(change)
        self.changes |= change

    def _open(self, page: str) -> None:
        keys, self._opened_s = layout.grid_keys(PAGES[page], self.screen), self.elapsed_s
        self.palette = [key for key in keys if key.command != SET_UP or self.offers_set_up]

    def _close(self) -> None:
        self._by_hand = False
        if self.palette or self.lens:
            self.palette, self.lens = [], None
            self.pointer.keys = []
