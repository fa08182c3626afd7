"""From target samples to a profile."""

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


def add_session(sample_set: SampleSet, collected: Iterable[TargetSample]) -> SampleSet:
    session = max((sample.sitting for sample in sample_set.samples), default=-1) + 1
    return replace(sample_set, samples=sample_set.samples + _training_samples(collected, session))


def learn(sample_set: SampleSet, eyes: str = "auto") -> Learned:
    from gazelet.training.train import train

    training = train(sample_set, eyes)
    profile = Profile(sample_set.method, sample_set.screen, training.model, eyes, sample_set.distance_mm)
    return Learned(profile, training.samples or sample_set.samples, training)


def replayed(profile: Profile, collected: Sequence[TargetSample]) -> list[TargetSample]:
    """The same samples, with the raw gaze that this profile would have given."""
    from gazelet.training.replay import gaze_of

    def redo(each: TargetSample, gaze: tuple[float, float] | None) -> TargetSample:
        if each.sample.state == "blink":
            return each
        x, y = gaze or (float("nan"), float("nan"))
        state = "tracking" if gaze else "eyes_lost"
        return replace(each, sample=replace(each.sample, state=state, x_px=x, y_px=y, raw_x_px=x, raw_y_px=y))

    observations = [each.observation for each in collected]
    times_s = [each.sample.time_s for each in collected]
    return list(map(redo, collected, gaze_of(profile.model, observations, times_s)))


def _training_samples(collected: Iterable[TargetSample], session: int) -> tuple[TrainingSample, ...]:
    return tuple(
        TrainingSample(each.sample.time_s, each.target_x_px, each.target_y_px, each.observation, session)
        for each in collected
    )
