"""Recentering: dots as confirmed looks, kept only if one more dot bears them out."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from gazelet.analysis.evaluation import Evaluation, evaluate
from gazelet.calibration.plans import FEW_DOTS, ONE_DOT, RECENTER_CHECK, Plan
from gazelet.calibration.procedure import Show
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.link.transport import DeviceLostError
from gazelet.records.looks import LOOK_S
from gazelet.screen import Screen
from gazelet.training.samples import SETTLE_S, TargetSample
from gazelet_firmware.tracking.correction import Correction

CHECK_NOISE = 0.01  # of the screen's diagonal: one target measures an error only this well
FEWEST_TRACKED_SHARE = 1 / 3


class NoGazeError(GazeletError):
    """The eyes are in view, and the calibration cannot read them. Only a new one helps."""


@dataclass(frozen=True)
class Recentering:
    """Both are scored on the same frames of the last dot, which taught neither."""

    plan: Plan
    before: Evaluation
    after: Evaluation

    @property
    def adopted(self) -> bool:
        slack_px = CHECK_NOISE * math.hypot(*self.after.screen.size_px)
        return self.after.mean.px <= self.before.mean.px + slack_px and self.after.verdict != "poor"

    @property
    def in_use(self) -> Evaluation:
        return self.after if self.adopted else self.before


def recenter(client: Client, show: Show, first: Plan = ONE_DOT) -> Recentering:
    """One dot and, unless that leaves the gaze good, a few more. No dot waits for the eyes for long."""
    result = _recenter_from(client, show, first)
    if first is ONE_DOT and not (result.adopted and result.after.verdict == "good"):
        second = _recenter_from(client, show, FEW_DOTS)
        return second if second.adopted or not result.adopted else replace(result, plan=FEW_DOTS)
    return result


def confirm_target(client: Client, frames: list[TargetSample], deliberate: bool = False) -> None:
    """Confirms the look that one target's frames amount to, without the eye's travel to it."""
    last = frames[-1]
    rested_s = min(max(last.elapsed_s - SETTLE_S, LOOK_S), last.sample.time_s - frames[0].sample.time_s, 1.0)
    place = last.target_x_px, last.target_y_px
    client.confirm(*place, last.sample.time_s, duration_s=rested_s, deliberate=deliberate)


def _recenter_from(client: Client, show: Show, plan: Plan) -> Recentering:
    profile, screen = client.known_profile(), client.require_gaze()
    screen, distance_mm = (profile.screen, profile.distance_mm) if profile else (screen, None)
    client.require_learning()
    old, adopted = client.correction, False
    try:
        for index, step in enumerate(plan.steps):
            frames = show(replace(plan, steps=(step,)), screen)
            if index == 0:
                _require_gaze(frames)
            if frames:
                confirm_target(client, frames, deliberate=index == 0)
        check = show(RECENTER_CHECK, screen)
        _require_gaze(check)
        before, after = (
            evaluate(frames, screen, distance_mm, lens_known=client.info.lens_known)
            for frames in (_as_with(old, client.correction, check, screen), check)
        )
        result = Recentering(plan, before, after)
        if adopted := result.adopted:
            confirm_target(client, check)
        return result
    finally:
        if not adopted:
            with suppress(DeviceLostError):
                client.correction = old


def _require_gaze(frames: list[TargetSample]) -> None:
    samples = [each.sample for each in frames if each.elapsed_s >= SETTLE_S]
    needed = FEWEST_TRACKED_SHARE * sum(sample.state != "blink" or sample.eyes_seen for sample in samples)
    if sum(sample.eyes_seen for sample in samples) <= needed:
        raise GazeletError("The eyes were not seen, so nothing was changed. Face the camera, and try again.")
    if sum(sample.valid for sample in samples) <= needed:
        raise NoGazeError(
            "The calibration no longer fits your eyes, and a dot cannot mend it. Calibrate again."
        )


def _as_with(wanted: bytes, used: bytes, frames: list[TargetSample], screen: Screen) -> list[TargetSample]:
    """The frames as another correction would have given them."""
    old, new = (Correction(*screen.size_px) for _ in range(2))
    old.load(wanted)
    new.load(used)

    def redo(each: TargetSample) -> TargetSample:
        x, y = old.corrected(*new.uncorrected(each.sample.raw_x_px, each.sample.raw_y_px))
        return replace(each, sample=replace(each.sample, raw_x_px=x, raw_y_px=y))

    return list(map(redo, frames))
