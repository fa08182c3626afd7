"""Runs the calibration that a client asks for, with the same logic as `gazelet calibrate`.

The result lasts for this run and is saved under a name of its own, so a participant never
replaces the profile of whoever else uses the device.
"""

import importlib
import math
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from statistics import median

from gazelet.analysis.evaluation import Extent, TargetResult
from gazelet.calibration.choreography import Choreography, Cue
from gazelet.calibration.display import CalibrationDisplay, CancelledError, OnCue
from gazelet.calibration.learning import replayed
from gazelet.calibration.plans import PLAN_NAMES, TARGET_S, Plan, calibration_plan, plan_of
from gazelet.calibration.presenting import perform
from gazelet.calibration.procedure import Busy, Outcome, Show, calibrate, directly
from gazelet.client.client import Client
from gazelet.outputs.opengaze.session import USUAL_POINTS, Request
from gazelet.outputs.opengaze.wire import Fields
from gazelet.screen import Screen
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile, require_same_screen
from gazelet.training.samples import SampleSet, TargetSample

PROFILE_NAME = "opengaze"
# PsychoPy waits 30 s for targets, training and validation together. Fitting that in costs accuracy.
BRIEF = "brief"
BRIEF_COUNT, BRIEF_LOOK_S = 12, 1.0
# Unless a plan is named, validation is this short.
CHECK_COUNT = 5


@dataclass(frozen=True)
class Calibrator:
    client: Client
    screen: Screen
    method: str
    open_display: Callable[[], AbstractContextManager[CalibrationDisplay]]
    plan_name: str | None = None  # in gazelet's own window. None: quick, with a short validation
    head_movement: bool = True

    def prepare(self) -> None:
        """Loads training and its compiler now, and not while a client counts the seconds."""
        for name in ("train", "replay"):
            importlib.import_module(f"gazelet.training.{name}")

    def run(self, request: Request) -> str:
        """Returns a sentence on the result. The client gets its answer whatever is raised."""
        targets = _unseen(request, self.screen)
        try:
            self.client.mark("calibration")
            targets, error_px, verdict = self._calibrate(request)
            request.summary = {
                "AVE_ERROR": error_px,
                "VALID_POINTS": sum(bool(each.gazes) for each in targets),
            }
            self.client.mark(f"calibrated {error_px:.1f} px")
            return verdict
        finally:
            request.over = True
            if not request.cancelled:
                request.tell(_result(targets, self.screen))

    def _calibrate(self, request: Request) -> tuple[tuple[TargetResult, ...], float, str]:
        old = self.client.known_profile()
        outcome = self._in_window(request, old) if request.shown else self._drawn_by_client(request, old)
        _raise_if_cancelled(request)
        learned, before = outcome.learned, outcome.old_evaluation
        error_px = outcome.evaluation.mean.px
        if before and outcome.worse:
            verdict = (
                f"The old calibration stays: it misses by {before.mean.px:.1f} px, the new by {error_px:.1f}."
            )
            return before.targets, before.mean.px, verdict
        profile_store.save(profile_store.path_of(PROFILE_NAME), learned.profile, learned.samples)
        self.client.try_profile(learned.profile)
        verdict = (
            f"Calibrated to {error_px:.1f} px. To use this in a later run, give --profile {PROFILE_NAME}."
        )
        return outcome.evaluation.targets, error_px, verdict

    def _in_window(self, request: Request, old: Profile | None) -> Outcome:
        if request.points is not None:
            chosen = plan_of(request.points, request.delay_s + request.duration_s)
        elif self.plan_name == BRIEF:
            quick = calibration_plan("quick", head_movement=self.head_movement)
            chosen = _shortened(quick, BRIEF_COUNT, BRIEF_LOOK_S)
        else:
            chosen = calibration_plan(self.plan_name or "quick", head_movement=self.head_movement)
        with self.open_display() as display:
            require_same_screen(self.screen, display.screen, "The calibration window")

            def show(plan: Plan, screen: Screen) -> list[TargetSample]:
                training = plan is chosen
                if not training and self.plan_name not in PLAN_NAMES:
                    plan = _shortened(plan, CHECK_COUNT, BRIEF_LOOK_S if self.plan_name else TARGET_S)
                return display.show(plan, screen, _announcer(request, screen, training))

            outcome = self._learn(display.screen, chosen, show, old, display.busy)
            monitor = display.monitor.name if display.monitor else ""
        return outcome.with_notes(outcome.learned.profile.notes | {"monitor": monitor})

    def _drawn_by_client(self, request: Request, old: Profile | None) -> Outcome:
        """The client draws, on a timetable, and shows no fresh targets. The error is the held-out one."""
        period_s = request.delay_s + request.duration_s
        points = USUAL_POINTS if request.points is None else request.points
        chosen = plan_of(points, math.inf)  # until `advance`
        start_s = request.made_s if self.client.info.live else self.client.now_s()
        collected: list[TargetSample] = []

        def show(plan: Plan, screen: Screen) -> list[TargetSample]:
            if plan is not chosen and self.client.profile:
                return replayed(self.client.profile, collected)
            choreography = Choreography(plan, screen)
            for each in perform(self.client, choreography, _announcer(request, screen, True)):
                elapsed_s = each.sample.time_s - start_s - each.showing * period_s - request.delay_s
                if elapsed_s >= request.duration_s:
                    choreography.advance()
                elif elapsed_s >= 0:
                    collected.append(replace(each, elapsed_s=elapsed_s))
            return collected

        outcome = self._learn(self.screen, chosen, show, old, directly)
        mean = Extent(outcome.learned.training.held_out_px, None, None)
        return replace(outcome, evaluation=replace(outcome.evaluation, mean=mean)).with_notes({})

    def _learn(self, screen: Screen, plan: Plan, show: Show, old: Profile | None, busy: Busy) -> Outcome:
        start = SampleSet(self.method, screen if screen.width_mm else self.screen, ())
        return calibrate(self.client, start, plan, show, old.eyes if old else "auto", old, busy)


def _result(targets: Iterable[TargetResult], screen: Screen) -> Fields:
    fields: dict[str, str | float] = {"ID": "CALIB_RESULT"}
    for number, result in enumerate(targets, 1):
        gaze = [median(axis) for axis in zip(*result.gazes, strict=True)] or (0.0, 0.0)
        for name, (x, y) in (("CAL", result.target), ("L", gaze), ("R", gaze)):
            fields |= {f"{name}X{number}": x / screen.width_px, f"{name}Y{number}": y / screen.height_px}
            if name != "CAL":
                fields[f"{name}V{number}"] = bool(result.gazes)
    return fields


def decline(request: Request, screen: Screen) -> None:
    """Answers as after a failure, so that the client goes on."""
    request.over = True
    request.tell(_result(_unseen(request, screen), screen))


def _unseen(request: Request, screen: Screen) -> tuple[TargetResult, ...]:
    points = request.points or USUAL_POINTS
    return tuple(TargetResult((x * screen.width_px, y * screen.height_px), ()) for x, y in points)


def _shortened(plan: Plan, count: int, look_s: float) -> Plan:
    """Taken from all through the plan, so that each prompt to move keeps its turn."""
    steps = (plan.steps[index * len(plan.steps) // count] for index in range(count))
    return replace(plan, steps=tuple(replace(step, duration_s=look_s) for step in steps))


def _announcer(request: Request, screen: Screen, wanted: bool) -> OnCue:
    """Tells the client of each target, if `wanted`, and stops when it cancels."""
    told: set[int] = set()

    def announce(cue: Cue) -> None:
        _raise_if_cancelled(request)
        if wanted and cue.index not in told:
            told.add(cue.index)
            x, y = cue.x_px / screen.width_px, cue.y_px / screen.height_px
            request.tell({"ID": "CALIB_START_PT", "PT": cue.index + 1, "CALX": x, "CALY": y})

    return announce


def _raise_if_cancelled(request: Request) -> None:
    if request.cancelled:
        raise CancelledError(f"The client cancelled it. If that was PsychoPy after 30 s, use --plan {BRIEF}.")
