"""A whole calibration: show targets, train, validate on fresh ones, and only then replace anything."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gazelet import shelf
from gazelet.calibration.choreography import Look
from gazelet.calibration.learning import Learned, add_sitting, learn, recentered, replayed
from gazelet.calibration.plans import RECENTER, Place, Plan, validation_plan
from gazelet.client import Client
from gazelet.errors import GazeletError
from gazelet.evaluation import Evaluation, evaluate
from gazelet.profile import Profile, load_profile, load_samples, require_same_screen
from gazelet.screen import Screen
from gazelet.training.samples import SampleSet
from gazelet_firmware.messages import model_id

# Shows a plan and returns its looks: usually `presenting.perform` with a way to draw.
Show = Callable[[Plan, Screen], list[Look]]

COMPARABLE_TRACKED_SHARE = 0.9


@dataclass(frozen=True)
class Outcome:
    learned: Learned
    looks: list[Look]  # at the fresh targets
    evaluation: Evaluation
    old_evaluation: Evaluation | None  # of the old profile, on the same frames

    @property
    def worse(self) -> bool:
        """Than the old profile or, where that cannot be scored, than is of any use."""
        old, new = self.old_evaluation, self.evaluation
        if old and old.tracked_share >= COMPARABLE_TRACKED_SHARE * new.tracked_share:
            return (
                old.mean.px < new.mean.px or new.tracked_share < COMPARABLE_TRACKED_SHARE * old.tracked_share
            )
        return new.verdict == "poor"


def calibrate(
    client: Client, start: SampleSet, plan: Plan, show: Show, eyes: str = "auto", old: Profile | None = None
) -> Outcome:
    """`start` is empty, or holds samples to add to. Nothing stored changes: `adopt` does that."""
    screen = start.screen
    with _restoring(client):
        client.try_method(start.method, eyes)
        learned = learn(add_sitting(start, show(plan, screen)), eyes)
        client.try_profile(learned.profile)
        looks = show(validation_plan(trained_places(learned)), screen)
    evaluation = evaluate(looks, screen, start.distance_mm)
    profile = replace(learned.profile, notes={"validation": evaluation.summary()})
    return Outcome(replace(learned, profile=profile), looks, evaluation, _rescore(old, start, looks))


def trained_places(learned: Learned) -> set[Place]:
    screen = learned.profile.screen
    return {(each.target_x / screen.width_px, each.target_y / screen.height_px) for each in learned.samples}


def adopt(client: Client, path: Path, learned: Learned) -> None:
    """Saved first: if the upload fails, the calibration is not lost, and the device keeps its old model."""
    shelf.keep(path, learned.profile, learned.samples, current=not client.info.simulated_screen)
    client.install(learned.profile)


def recenter(client: Client, path: Path, show: Show) -> tuple[Evaluation, Evaluation]:
    """Corrects the profile at `path` and the device's copy. Returns the target's error before and after."""
    profile, samples = load_profile(path), load_samples(path)
    if not client.local and client.info.model_id not in ("", model_id(profile.model)):
        raise GazeletError(
            f"The device holds another calibration than {path}. Name the one that it holds with --profile, "
            "or calibrate again."
        )
    with _restoring(client):
        client.try_profile(profile)
        looks = show(RECENTER, profile.screen)
    before = evaluate(looks, profile.screen, profile.distance_mm)
    corrected = recentered(profile, looks)
    after = evaluate(replayed(corrected, looks), profile.screen, profile.distance_mm)
    # Uploaded first: a failure then leaves both copies as they were.
    client.install(corrected)
    shelf.keep(path, corrected, samples)
    return before, after


@contextmanager
def _restoring(client: Client) -> Iterator[None]:
    before = client.profile
    try:
        yield
    finally:
        with suppress(GazeletError):  # a lost device restores itself
            if before:
                client.try_profile(before)
            else:
                client.end_trial()
            client.stream()


def _rescore(old: Profile | None, start: SampleSet, looks: list[Look]) -> Evaluation | None:
    if not old or old.method != start.method:
        return None
    try:
        require_same_screen(old.screen, start.screen, "This calibration")
        return evaluate(replayed(old, looks), start.screen, start.distance_mm)
    except (GazeletError, ValueError):  # it is damaged, or for another screen or camera
        return None
