"""One calibration session: from the first target to the stored profile, with any repeats."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median

from gazelet.analysis.evaluation import Evaluation
from gazelet.calibration.choreography import Choreography, Cue
from gazelet.calibration.display import AGAIN, CalibrationDisplay, CancelledError, Result
from gazelet.calibration.draft import Draft, discard_draft, drafted_count, load_draft, save_draft
from gazelet.calibration.learning import add_session
from gazelet.calibration.plans import Place, Plan, plan_of
from gazelet.calibration.procedure import LEARNING, Outcome, adopt, calibrate
from gazelet.errors import GazeletError
from gazelet.link.transport import DeviceLostError
from gazelet.pointer.usb_backend import area_settings
from gazelet.screen import Screen
from gazelet.storage import profile_store
from gazelet.storage.profile import usable_profile
from gazelet.training.samples import TargetSample, TrainingSample

WEAK = "Redo weak spots"
SAVE_EVERY_S = 60.0
WEAK_TIMES_MEDIAN = 1.8
WEAK_S = 2.0
BRIEF_CHECK_COUNT = 5


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    adopted: bool
    path: Path  # where it was saved

    @property
    def evaluation(self) -> Evaluation:
        return self.outcome.evaluation


@dataclass
class CalibrationSession:
    """The old profile is replaced only by one that has been validated and is no worse, or by `force`.

    A `brief` session has no prompts between its dots, checks on fewer, and shows no result.
    """

    display: CalibrationDisplay
    path: Path
    force: bool = False
    brief: bool = False
    _owns_draft = False

    def attempts(self, draft: Draft, weak: list[Place] | None = None) -> Iterator[Attempt]:
        """Shows what remains of the draft's plan, or else only the `weak` places."""
        self._owns_draft = draft.done_count > 0
        earlier = () if draft.done_count or weak else draft.sample_set.samples
        afresh = replace(draft, sample_set=replace(draft.sample_set, samples=earlier), done_count=0)
        while True:
            try:
                attempt = self._attempt(draft, weak)
            except (CancelledError, DeviceLostError):
                raise
            except GazeletError as error:
                if not self.display.offer_retry(str(error)):
                    raise
                draft, weak = load_draft(self.path) if self._owns_draft else afresh, None
                continue
            yield attempt
            if self.brief:
                return
            choice, learned = self._conclude(attempt), attempt.outcome.learned
            if choice == AGAIN:
                draft, weak = afresh, None
            elif choice == WEAK:
                kept = replace(draft.sample_set, samples=learned.samples, model=learned.profile.model)
                draft = replace(draft, sample_set=kept)
                weak = learned.profile.weak_places
            else:
                return

    def _attempt(self, draft: Draft, weak: list[Place] | None) -> Attempt:
        display, client, start = self.display, self.display.client, draft.sample_set
        plan = draft.remaining
        if weak:
            plan = plan_of(weak, WEAK_S, "weak spots")
            kept = (each for each in start.samples if not _is_at(each, weak, start.screen))
            start = replace(start, samples=tuple(kept))

        def show(shown: Plan, screen: Screen) -> list[TargetSample]:
            return self._collect(draft) if shown is plan and not weak else display.show(shown, screen)

        old = usable_profile(self.path)
        check_count = BRIEF_CHECK_COUNT if self.brief else None
        outcome = calibrate(client, start, plan, show, draft.eyes, old, self._busy, check_count)
        client.stream(calibrating=True)  # the window is still there
        notes = {
            "monitor": draft.monitor,
            "head_movement": draft.head_movement,
            "weak_places": _weak_places(outcome),
            "area": area_settings(client, display.monitor) if display.monitor else {},
        }
        outcome = outcome.with_notes(outcome.learned.profile.notes | notes)
        learned = outcome.learned
        adopted = self.force or not (outcome.worse and (old or client.info.model_id))
        path = self.path if adopted else self.path.with_stem(f"{self.path.stem[:58]}-worse")
        if adopted:
            display.busy("Saving", lambda: adopt(client, path, learned))
        else:
            profile_store.save(path, learned.profile, learned.samples)
        self._discard_draft()
        return Attempt(outcome, adopted, path)

    def _busy(self, caption: str, work: Callable[[], Result]) -> Result:
        try:
            return self.display.busy(caption, work)
        except GazeletError as error:
            if caption == LEARNING and not isinstance(error, DeviceLostError):
                self._discard_draft()  # nothing can be learned from it, so resuming would only fail again
            raise

    def _discard_draft(self) -> None:
        if self._owns_draft:
            self._owns_draft = False
            discard_draft(self.path)

    def _collect(self, draft: Draft) -> list[TargetSample]:
        plan = replace(draft, head_movement=draft.head_movement and not self.brief).remaining
        choreography = Choreography(plan, draft.sample_set.screen)
        # A false start must not replace the draft of a long plan that was nearly done.
        stored_count = 0 if self._owns_draft else drafted_count(self.path)
        saved_s, saved_index = self.display.client.now_s(), 0

        def save() -> None:
            done_count = draft.done_count + choreography.index
            if done_count > stored_count:
                collected = (each for each in choreography.collected if each.showing < choreography.index)
                sample_set = add_session(draft.sample_set, collected)
                save_draft(self.path, replace(draft, sample_set=sample_set, done_count=done_count))
                self._owns_draft = True

        def save_now_and_then(cue: Cue) -> None:
            nonlocal saved_s, saved_index
            between_targets, saved_index = cue.index != saved_index, cue.index
            if between_targets and self.display.client.now_s() - saved_s >= SAVE_EVERY_S:
                save()
                saved_s = self.display.client.now_s()

        try:
            for _ in self.display.run(choreography, save_now_and_then):
                pass
        finally:
            save()
        return choreography.collected

    def _conclude(self, attempt: Attempt) -> str:
        outcome, old = attempt.outcome, attempt.outcome.old_evaluation
        if attempt.adopted:
            name = attempt.path.stem
            note = "It is saved." if name == profile_store.DEFAULT_NAME else f"Saved as {name}."
        else:
            why = "it did better on the same dots" if old else "this one is poor"
            note = f"Your old calibration stays in use, since {why}."
        others = [WEAK] * (attempt.adopted and bool(outcome.learned.profile.weak_places)) + [AGAIN]
        return self.display.conclude(outcome.evaluation, note, others)


def _is_at(sample: TrainingSample, places: list[Place], screen: Screen) -> bool:
    target = sample.target_x, sample.target_y
    return any(math.dist(target, (x * screen.width_px, y * screen.height_px)) < 0.5 for x, y in places)


def _weak_places(outcome: Outcome) -> list[Place]:
    """Trained targets that the others predict badly, and fresh ones that were missed by most."""
    misses = {
        result.target: fmean(math.dist(result.target, gaze) for gaze in result.gazes)
        if result.gazes
        else math.inf
        for result in outcome.evaluation.targets
    }
    limit_px, screen = WEAK_TIMES_MEDIAN * median(misses.values()), outcome.evaluation.screen
    missed = [at for at, miss in misses.items() if miss > limit_px]
    targets = [*outcome.learned.training.weak_targets, *missed]
    return [(x / screen.width_px, y / screen.height_px) for x, y in targets]
