"""Confirmed looks from later days, kept beside the profile, and a better model from them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from statistics import fmean, median

from gazelet.calibration.learning import learn
from gazelet.errors import GazeletError
from gazelet.storage import profile_store
from gazelet.storage.profile import Profile, load_profile, load_samples, save_profile
from gazelet.training.samples import SampleSet, TrainingSample
from gazelet_firmware.formats.method_table import METHOD_TABLE

LOOKS_A_DAY, DAYS_KEPT = 24, 8
FEWEST_LOOKS = 12  # for a day to serve as a validation set
CLEARLY_BETTER = 0.9  # of the old error
TRACKED_SLACK = 0.02

# A look's samples, whose `sitting` is the day's ordinal. The first has no observation: it tells training
# that the target had been there for a while.
StoredLook = tuple[TrainingSample, ...]


def load_looks(path: Path, profile: Profile) -> list[StoredLook]:
    """None of an earlier calibration, whose camera may have stood elsewhere."""
    file = profile_store.sidecar(path, profile_store.LOOKS)
    with suppress(GazeletError):  # they are only an aid, and new ones will come
        if load_profile(file).created == profile.created:
            grouped = groupby(load_samples(file), lambda each: (each.sitting, each.target_x, each.target_y))
            return [tuple(samples) for _, samples in grouped]
    return []


def add_looks(path: Path, profile: Profile, looks: Sequence[StoredLook]) -> None:
    """Keeps the newest looks of each of the newest days."""
    if METHOD_TABLE[profile.method].has_surface:
        from gazelet.training.dataset import read_model
        from gazelet.training.face_fit import without_faces

        model = read_model(profile.model)
        looks = [without_faces(look, model) for look in looks]
    days = _by_day([*load_looks(path, profile), *looks])[-DAYS_KEPT:]
    samples = [sample for day in days for look in day[-LOOKS_A_DAY:] for sample in look]
    save_profile(profile_store.sidecar(path, profile_store.LOOKS), profile, samples)


def can_validate(path: Path, profile: Profile) -> bool:
    days = _by_day(load_looks(path, profile))
    return len(days) > 1 and len(days[-1]) >= FEWEST_LOOKS


def improved(path: Path, profile: Profile) -> Profile | None:
    """Trained on the calibration and all days but the newest, if it is clearly better on that one."""
    days, calibration = _by_day(load_looks(path, profile)), load_samples(path)
    if not (calibration and can_validate(path, profile)):
        return None
    first = max(sample.sitting for sample in calibration) + 1
    later = tuple(
        replace(sample, sitting=sitting)
        for sitting, day in enumerate(days[:-1], first)
        for look in day
        for sample in look
    )
    sample_set = SampleSet(
        profile.method, profile.screen, calibration + later, profile.distance_mm, profile.model
    )
    model = learn(sample_set, profile.eyes).profile.model
    (old_px, old_share), (new_px, new_share) = (score(each, days[-1]) for each in (profile.model, model))
    if not (new_px < CLEARLY_BETTER * old_px and new_share >= old_share - TRACKED_SLACK):
        return None
    notes = {name: note for name, note in profile.notes.items() if name not in ("validation", "trained_from")}
    return replace(profile, model=model, notes=notes)


def score(model: bytes, looks: Sequence[StoredLook]) -> tuple[float, float]:
    """The error in pixels and the share of frames with gaze.

    Left out are the day's offset, which the correction removes, and the worst fifth, as maybe wrong looks.
    """
    from gazelet.training.replay import gaze_of

    samples = [sample for look in looks for sample in look if sample.observation]
    observations, times_s = [each.observation for each in samples], [each.time_s for each in samples]
    gazes = zip(samples, gaze_of(model, observations, times_s), strict=True)
    misses = [(sample.target_x - gaze[0], sample.target_y - gaze[1]) for sample, gaze in gazes if gaze]
    if not misses:
        return math.inf, 0.0
    offset = median(x for x, _ in misses), median(y for _, y in misses)
    errors = sorted(math.dist(miss, offset) for miss in misses)
    return fmean(errors[: math.ceil(0.8 * len(errors))]), len(misses) / len(samples)


def _by_day(looks: Sequence[StoredLook]) -> list[list[StoredLook]]:
    ordered = sorted(looks, key=lambda look: look[0].sitting)
    return [list(day) for _, day in groupby(ordered, lambda look: look[0].sitting)]
