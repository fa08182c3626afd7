"""When each target shows, and which frames belong to it. No I/O or clock: frame timestamps set the pace."""

import math
from dataclasses import dataclass

from gazelet.calibration.plans import Plan, Step
from gazelet.calibration.saccade_check import SaccadeCheck
from gazelet.link.feed import Capture
from gazelet.screen import Screen
from gazelet.training.samples import SETTLE_S, TargetSample

MAX_EXTRA_S = 3.0  # how much longer a target waits for eyes that are hidden or restless
MAX_FRAME_S = 0.25  # a longer gap is missing frames, not looking


@dataclass(frozen=True)
class Cue:
    """What to draw now."""

    x_px: float
    y_px: float
    index: int
    count: int
    progress: float  # through this target, 0 to 1
    prompt: str


class Choreography:
    """Draw `cue(now)`, call `shown(now)` once it is on the screen, and `feed` every capture, until `done`.

    All times are on the samples' clock: `Client.now_s()`.
    A target stays until the eye has rested for its time, less the time allowed for arriving.
    """

    def __init__(self, plan: Plan, screen: Screen) -> None:
        self.plan = plan
        self.screen = screen
        self.index = 0
        self.collected: list[TargetSample] = []
        self.unseen_s = 0.0  # for how long no eye has been seen
        self._shown_s: float | None = None
        self._last_s = self._due_s = -math.inf
        self._seen_s = 0.0  # with eyes in view, and put back by each late jump
        self._saccade_check = SaccadeCheck()
        self._settled_s = -math.inf

    @property
    def done(self) -> bool:
        return self.index >= len(self.plan.steps)

    def cue(self, now_s: float) -> Cue:
        step = self.plan.steps[self.index]
        x_px, y_px = self._target_px(step, 0.0 if self._shown_s is None else now_s - self._shown_s)
        progress = min(self._seen_s / step.duration_s, 1.0)
        return Cue(x_px, y_px, self.index, len(self.plan.steps), progress, step.prompt)

    def shown(self, now_s: float) -> None:
        """Only the first call for each target counts. Earlier frames saw something else, and are ignored."""
        if self._shown_s is None and not self.done:
            self._shown_s = self._last_s = now_s

    def feed(self, capture: Capture) -> TargetSample | None:
        """Returns the sample that it kept of this frame, if any."""
        sample = capture.sample
        if self._shown_s is None or sample.time_s <= self._last_s:
            return None
        step, elapsed_s = self.plan.steps[self.index], sample.time_s - self._shown_s
        interval_s, self._last_s = min(sample.time_s - self._last_s, MAX_FRAME_S), sample.time_s
        unseen = not sample.eyes_seen
        self.unseen_s = self.unseen_s + interval_s if unseen else 0.0
        self._seen_s += 0.0 if unseen else interval_s
        jumped_s = self._saccade_check.jumped_s(sample)
        if jumped_s is not None and not step.end and self._seen_s > SETTLE_S + sample.time_s - jumped_s:
            self._seen_s, self._settled_s = SETTLE_S, jumped_s
        kept = None
        if self._is_due(sample.time_s):
            x_px, y_px = self._target_px(step, elapsed_s)
            kept = TargetSample(self.index, elapsed_s, x_px, y_px, sample, capture.observation)
            self.collected.append(kept)
        waited_out = elapsed_s >= step.duration_s + (0.0 if step.end else MAX_EXTRA_S)
        if self._seen_s >= step.duration_s - 1e-6:
            self._drop_current(before_s=self._settled_s)
            self.advance()
        elif waited_out:
            self.advance()
        return kept

    def advance(self) -> None:
        self.index += 1
        self._shown_s, self._seen_s = None, 0.0

    def pause(self) -> None:
        """Forget the current target's frames. It starts again at the next `shown`."""
        self._drop_current(before_s=math.inf)
        self._shown_s, self._seen_s, self.unseen_s = None, 0.0, 0.0
        self._due_s = self._settled_s = -math.inf

    def _drop_current(self, before_s: float) -> None:
        current = []
        while self.collected and self.collected[-1].showing == self.index:
            current.append(self.collected.pop())
        self.collected += [kept for kept in reversed(current) if kept.sample.time_s >= before_s]

    def _is_due(self, time_s: float) -> bool:
        interval_s = 1 / self.plan.max_rate_hz
        if time_s < self._due_s - interval_s / 2:
            return False
        self._due_s = max(self._due_s, time_s - interval_s / 4) + interval_s
        return True

    def _target_px(self, step: Step, elapsed_s: float) -> tuple[float, float]:
        x, y = step.place_at(elapsed_s)
        return x * self.screen.width_px, y * self.screen.height_px
