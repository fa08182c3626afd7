"""A whole calibration: show targets, train, validate on fresh ones, and only then replace anything."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gazelet.analysis.evaluation import Evaluation, evaluate
from gazelet.calibration.learning import Learned, add_session, learn, replayed
from gazelet.calibration.plans import Place, Plan, validation_plan
from gazelet.client.client import Client
from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile, load_profile, load_samples, require_same_screen
from gazelet.training.samples import SampleSet, TargetSample, TrainingSample
from gazelet_firmware.protocol.messages import model_id

# Shows a plan and returns its samples: usually `presenting.perform` with a way to draw.
Show = Callable[[Plan, Screen], list[TargetSample]]
# Does slow work under a caption, and returns its result.
Busy = Callable[[str, Callable[[], Any]], Any]

LEARNING = "Learning your eyes. A check follows"
COMPARABLE_TRACKED_SHARE = 0.9


@dataclass(frozen=True)
class Outcome:
    learned: Learned
    collected: list[TargetSample]  # at the fresh targets
    evaluation: Evaluation
    old_evaluation: Evaluation | None  # of the old profile, on the same frames

    @property
    def worse(self) -> bool:
        """Whether it is worse than the old profile or, if that cannot be scored, is poor."""
        old, new = self.old_evaluation, self.evaluation
        if old and old.tracked_share >= COMPARABLE_TRACKED_SHARE * new.tracked_share:
            tracks_less = new.tracked_share < COMPARABLE_TRACKED_SHARE * old.tracked_share
            return old.mean.px < new.mean.px or tracks_less
        return new.verdict == "poor"

    def with_notes(self, notes: dict[str, Any]) -> "Outcome":
        learned = self.learned
        return replace(self, learned=replace(learned, profile=replace(learned.profile, notes=notes)))


def directly(_caption: str, work: Callable[[], Any]) -> Any:
    return work()


def calibrate(
    client: Client,
    start: SampleSet,
    plan: Plan,
    show: Show,
    eyes: str = "auto",
    old: Profile | None = None,
    busy: Busy = directly,
    check_count: int | None = None,
) -> Outcome:
    """`start` is empty, or holds samples to add to. Nothing stored changes: `adopt` does that."""
    screen = start.screen
    with _restoring(client):
        busy("Getting ready", lambda: client.try_method(start.method, eyes))
        sample_set = add_session(start, show(plan, screen))
        learned: Learned = busy(LEARNING, lambda: learn(sample_set, eyes))
        busy("A check follows", lambda: client.try_profile(learned.profile))
        check = validation_plan(trained_places(learned))
        collected = show(replace(check, steps=check.steps[:check_count]), screen)
        evaluation = evaluate(collected, screen, start.distance_mm, lens_known=client.info.lens_known)
        old_evaluation = _rescore(client, old, start, collected)
    outcome = Outcome(learned, collected, evaluation, old_evaluation)
    return outcome.with_notes({"validation": evaluation.summary()})


def validate(client: Client, path: Path | None, shown_on: Screen, show: Show) -> Evaluation:
    """Evaluates the model in use. `path` is its profile, which tells what it was trained on."""
    if path:
        profile = load_profile(path)
        screen, distance_mm, samples = profile.screen, profile.distance_mm, load_samples(path)
    else:
        screen, distance_mm, samples = client.screen or shown_on, None, ()
    if not screen.width_mm:
        screen = replace(screen, width_mm=shown_on.width_mm, height_mm=shown_on.height_mm)
    collected = show(validation_plan(_places(samples, screen)), screen)
    return evaluate(collected, screen, distance_mm, lens_known=client.info.lens_known)


def trained_places(learned: Learned) -> set[Place]:
    return _places(learned.samples, learned.profile.screen)


def _places(samples: Iterable[TrainingSample], screen: Screen) -> set[Place]:
    return {(each.target_x / screen.width_px, each.target_y / screen.height_px) for each in samples}


def path_in_use(client: Client, profile: str | None = None) -> Path | None:
    """The named profile, or else the one whose model the source tracks with, if this computer has it."""
    usual = client.profile_path(profile)
    if profile or client.local or not client.info.model_id:
        return usual if profile or usual.exists() else None
    return client.stored_path()


def require_held(client: Client, path: Path, profile: Profile) -> None:
    if not client.local and client.info.model_id not in ("", model_id(profile.model)):
        raise GazeletError(
            f"The device holds another calibration than {path}. Store this one on it with "
            "`gazelet profiles use`, or calibrate again."
        )


def adopt(client: Client, path: Path, learned: Learned) -> None:
    """Saved first: if the upload fails, the calibration is not lost, and the device keeps its old model."""
    profile_store.save(path, learned.profile, learned.samples, current=not client.info.simulated_screen)
    client.install(learned.profile, **learned.profile.area)


@contextmanager
def _restoring(client: Client) -> Iterator[None]:
    before = client.profile
    try:
        yield
    finally:
        with suppress(GazeletError):  # a lost device restores itself
            # A device's pointer is off during any trial, even of its own model.
            if before and model_id(before.model) != client.info.model_id:
                client.try_profile(before)
            else:
                client.end_trial()
            client.stream()


def _rescore(
    client: Client, old: Profile | None, start: SampleSet, collected: list[TargetSample]
) -> Evaluation | None:
    if not old or old.method != start.method:
        return None
    try:
        require_same_screen(old.screen, start.screen, "This calibration")
        rescored = replayed(old, collected)
        return evaluate(rescored, start.screen, start.distance_mm, lens_known=client.info.lens_known)
    except (GazeletError, ValueError):  # it is damaged, or for another screen or camera
        return None
