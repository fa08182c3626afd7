"""From looks to a profile."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gazelet.storage.profile import Profile
from gazelet.training.samples import SampleSet, TargetSample, Training, TrainingSample

# Training is imported where it is used: it loads scipy and numba, and a cancelled run needs neither.


@dataclass(frozen=True)
class Learned:
    profile: Profile
    samples: tuple[TrainingSample, ...]
    training: Training


def add_session(sample_set: SampleSet, looks: Iterable[TargetSample]) -> SampleSet:
    sitting = max((sample.sitting for sample in sample_set.samples), default=-1) + 1
    return replace(sample_set, samples=sample_set.samples + _training_samples(looks, sitting))


def learn(sample_set: SampleSet, eyes: str = "auto") -> Learned:
    from gazelet.training.train import train

    training = train(sample_set, eyes)
    profile = Profile(sample_set.method, sample_set.screen, training.model, eyes, sample_set.distance_mm)
    return Learned(profile, training.samples or sample_set.samples, training)


def recentered(profile: Profile, looks: Iterable[TargetSample]) -> Profile:
    from gazelet.training.recenter import recenter

    return replace(profile, model=recenter(profile.model, _training_samples(looks, 0)))


def replayed(profile: Profile, looks: Sequence[TargetSample]) -> list[TargetSample]:
    """The same looks with the gaze that this profile would have given, unsteadied."""
    from gazelet.training.replay import gaze_of

    def redo(look: TargetSample, gaze: tuple[float, float] | None) -> TargetSample:
        if look.sample.state == "blink":
            return look
        x, y = gaze or (float("nan"), float("nan"))
        state = "tracking" if gaze else "eyes_lost"
        return replace(look, sample=replace(look.sample, state=state, x_px=x, y_px=y, raw_x_px=x, raw_y_px=y))

    return list(map(redo, looks, gaze_of(profile.model, [look.observation for look in looks])))


def _training_samples(looks: Iterable[TargetSample], sitting: int) -> tuple[TrainingSample, ...]:
    return tuple(
        TrainingSample(look.sample.time_s, look.target_x_px, look.target_y_px, look.observation, sitting)
        for look in looks
    )
