"""A person who has only their eyes, at `gazelet mouse` without its windows.

They act on what the screen shows: the notice, the tab, the ring, the lens and the dots.
"""

import math
import random
from contextlib import nullcontext

from gazelet.calibration.display import CalibrationDisplay
from gazelet.calibration.learner import Learner
from gazelet.calibration.notices import notice
from gazelet.calibration.plans import HEAD_PROMPTS
from gazelet.calibration.procedure import LEARNING
from gazelet.calibration.recovery import Recovery
from gazelet.pointer.layout import MENU, tab_key
from gazelet.pointer.palette_controller import PaletteController
from gazelet_firmware.pointer.keys import PAUSE
from gazelet_firmware.pointer.options import PointerOptions

BUTTON_PX = 48
RING_TOO_FAR_PX = 80  # from the button, at which they would rather recenter than click
READING_S, TRAINING_S = 1.0, 8.0
INFORM_S, PROMPT_S = 2.0, 2.5  # as the window has them


class TimedDisplay(CalibrationDisplay):
    """Lets as much time pass as the window's messages and a training would take."""

    def __init__(self, client, screen):
        super().__init__(client, screen, self._prompt)
        self._prompted = HEAD_PROMPTS[0]

    def wait(self, seconds):
        end_s = self.client.now_s() + seconds
        while self.client.now_s() < end_s:
            self.client.read()

    def inform(self, title, detail):
        self.wait(INFORM_S)

    def busy(self, caption, work):
        self.wait(TRAINING_S * (caption == LEARNING))
        return work()

    def run(self, choreography, on_cue):
        self._choreography = choreography
        return super().run(choreography, on_cue)

    def _prompt(self, cue):
        if cue.prompt and cue.prompt != self._prompted:
            self._prompted = cue.prompt
            self._choreography.pause()
            self.wait(PROMPT_S)


class EyeUser:
    """`body` has `shut_eyes(seconds)`. `clicks` holds whether each zoomed click hit its button."""

    def __init__(self, client, body, path, seed=0, paused=False):
        self.client, self.body, self.screen = client, body, client.require_gaze()
        self.controller = PaletteController(self.screen, PointerOptions(), zoom=True)
        self.controller.pointer.paused = paused
        self.clicks, self.endings = [], []
        self._chance, self._learner = random.Random(seed), Learner(client, None)
        self._recovery = Recovery(path, lambda guided: nullcontext(TimedDisplay(client, self.screen)))
        self._pressed_at = None

    def look(self, place, seconds, until=lambda: False):
        client, controller = self.client, self.controller
        if place:
            client.show_target(place[0] / self.screen.width_px, place[1] / self.screen.height_px)
        end_s = client.now_s() + seconds
        while client.now_s() < end_s:
            for state in controller.update(client.read().sample):
                self._pressed_at = (state.x, state.y) if state.buttons else self._pressed_at
            self._learner.confirm(controller.looks)
            if action := controller.pending_action:
                controller.pending_action = ""
                controller.interrupt()
                ending = self._recovery.run(action)
                controller.end_recovery(ending.helped, ending.next_step)
                self.endings.append(ending.message)
                client.stream()
                return False
            if until():
                return True
        return False

    def hit_a_button(self, patience_s=300):
        """Returns how long it took."""
        start_s, chance = self.client.now_s(), self._chance
        while self.client.now_s() - start_s < patience_s:
            button = (
                chance.uniform(0.05, 0.88) * self.screen.width_px,
                chance.uniform(0.05, 0.95) * self.screen.height_px,
            )
            if not (self._resumed() and self._clicked(button)):
                self.look(None, READING_S)
                self.body.shut_eyes(3)
                self.look(None, 4)
            elif self.clicks[-1]:
                break
        return self.client.now_s() - start_s

    def pause(self):
        controller = self.controller
        if self.look(self._tab(), 3, lambda: controller.palette):
            key = next(key for key in controller.palette if key.command == PAUSE)
            middle = (key.left + key.right) / 2, (key.top + key.bottom) / 2
            self.look(
                tuple(self._chance.gauss(part, 25) for part in middle), 3, lambda: not controller.palette
            )

    def _tab(self):
        tab = tab_key(MENU, self.screen, self.controller.tab_on_right, as_drawn=True)
        return (tab.left + self.screen.width_px) / 2, self.screen.height_px / 2

    def _resumed(self):
        pointer = self.controller.pointer
        if pointer.paused:
            self.look((self.screen.width_px / 2, self.screen.height_px / 2), 0.5)
            self.look(self._tab(), 4, lambda: not pointer.paused or self._told_to_shut_eyes())
        return not pointer.paused

    def _told_to_shut_eyes(self):
        return "shut your eyes" in notice(self.controller, self.client.method, "")

    def _clicked(self, button):
        controller, self._pressed_at = self.controller, None
        self.look(button, 5, lambda: controller.lens or self._told_to_shut_eyes())
        lens = controller.lens
        if not lens or math.dist(button, (lens.x_px, lens.y_px)) > RING_TOO_FAR_PX:
            if lens:  # they go back by looking beside it
                self.look((0.04 * self.screen.width_px, 0.2 * self.screen.height_px), 0.2)
            return False
        aim = tuple(self._chance.gauss(part, 10) for part in lens.magnified(*button))
        self.look(aim, 5, lambda: not controller.lens)
        if not self._pressed_at:
            return False
        self.clicks.append(
            max(abs(a - b) for a, b in zip(self._pressed_at, button, strict=True)) <= BUTTON_PX / 2
        )
        return True
