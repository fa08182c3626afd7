"""Targets, and the prompts and rests between them."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF

from gazelet.calibration.choreography import Choreography, Cue
from gazelet.calibration.plans import HEAD_PROMPTS
from gazelet.ui.canvas import ACCENT, CARD, FAINT, INK, MIDDLE, MUTED, Canvas, around
from gazelet.ui.guide import HELD, RESTING, guide
from gazelet.ui.window import NEXT, PAUSE, Window

BULLSEYE = "#e5261f"
REST_AFTER_S = 2.5  # sooner than a target gives up on hidden eyes
PROMPT_S = 2.5
HELPER_TIMEOUT_S = 30.0


class Targets:
    """`draw` is for `presenting.perform`. Whenever it has shown something else, the target starts again."""

    def __init__(
        self, window: Window, choreography: Choreography, paced: bool, on_cue: Callable[[Cue], None]
    ) -> None:
        self._window = window
        self._choreography = choreography
        self._paced = paced
        self._on_cue = on_cue
        self._prompt = HEAD_PROMPTS[0]  # the guide has said that
        self._released = -1  # the last target that the helper has let start

    def draw(self, cue: Cue) -> None:
        self._on_cue(cue)
        window, choreography = self._window, self._choreography
        held = PAUSE in window.take_pressed()
        resting = held or (choreography.plan.waits and choreography.unseen_s >= REST_AFTER_S)
        prompting = cue.prompt != self._prompt
        waiting = self._paced and cue.index > self._released
        if resting or prompting or waiting:
            choreography.pause()
            cue = choreography.cue(0.0)
            if resting:
                guide(window, HELD if held else RESTING)
            if prompting:
                self._announce(cue)
            if waiting:
                self._await_helper(cue)
            window.client.stream(observations=True, calibrating=True)
        self._present(cue, "")

    def _announce(self, cue: Cue) -> None:
        self._prompt = cue.prompt
        for tick in self._window.ticks() if cue.prompt else ():
            self._window.present(cue.prompt, partial(_paint_prompt, cue, tick.elapsed_s))
            pressed = self._window.take_pressed()
            if PAUSE in pressed:
                guide(self._window, HELD)
            if pressed or tick.elapsed_s >= PROMPT_S:
                return

    def _await_helper(self, cue: Cue) -> None:
        self._released = cue.index
        for tick in self._window.ticks():
            self._present(cue, f"{cue.index + 1} of {cue.count}: Enter when looking")
            pressed = self._window.take_pressed()
            if PAUSE in pressed:
                guide(self._window, HELD)
            elif NEXT in pressed or tick.elapsed_s >= HELPER_TIMEOUT_S:
                return

    def _present(self, cue: Cue, note: str) -> None:
        page = self._window.page
        centre = page.at(cue.x_px, cue.y_px, self._choreography.screen)
        label = around(centre + QPointF(0, 70 if centre.y() < MIDDLE.y() else -70), 420, 36)
        label.moveLeft(min(max(label.x(), page.whole.left()), page.whole.right() - label.width()))
        moving = self._choreography.plan.steps[cue.index].end is not None

        def paint(canvas: Canvas) -> None:
            # It closes in on its middle, and takes the gaze with it.
            radius = 13 if moving else 13 + 23 * (1 - cue.progress) ** 2
            canvas.circle(centre, radius, CARD, INK, 3.5)
            canvas.circle(centre, 5, BULLSEYE)
            canvas.text(label, note, 22, MUTED)

        name = "Waiting for the helper" if note else f"Targets ({self._choreography.plan.name})"
        self._window.present(name, paint, around(centre, 84, 84) | label)


def _paint_prompt(cue: Cue, elapsed_s: float, canvas: Canvas) -> None:
    _paint_head(canvas, cue.prompt, math.sin(elapsed_s * math.tau / PROMPT_S))
    canvas.text(QRectF(100, 560, 1400, 90), cue.prompt, 56, bold=True)
    canvas.text(QRectF(100, 650, 1400, 50), "and keep your eyes on the dot", 32, MUTED)
    canvas.bar(QRectF(600, 790, 400, 10), cue.index / cue.count)
    canvas.text(QRectF(600, 810, 400, 36), f"{cue.index} of {cue.count} dots done", 22, MUTED)


def _paint_head(canvas: Canvas, prompt: str, swing: float) -> None:
    """A head that does what the prompt says, as in a mirror."""
    words = set(prompt.replace(",", "").split())
    held = "Hold" in words
    shift = QPointF(
        70 * (swing * ("sway" in words) + held * (("right" in words) - ("left" in words))),
        50 * (("lower" in words) - ("higher" in words)),
    )
    turn = QPointF(34 * swing * ("turn" in words), 30 * swing * ("nod" in words))
    size = 1 + 0.2 * swing * ("lean" in words)
    home = QPointF(MIDDLE.x(), 340)
    canvas.box(around(home, 176, 220), edge=FAINT, width=3, radius=88)
    centre = home + shift
    canvas.box(around(centre, 176 * size, 220 * size), CARD, INK, 5, 88 * size)

    def on_face(x: float, y: float) -> QPointF:
        return centre + (turn + QPointF(x, y)) * size

    for side in (-1, 1):
        canvas.circle(on_face(32 * side, -16), 10 * size, ACCENT)
    canvas.line((on_face(x, 52 - x * x / 70) for x in range(-26, 27, 4)), INK, 5)
