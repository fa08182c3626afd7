"""Checking a fit by its held-out errors, and summarising it."""

import numpy as np

from gazelet.errors import GazeletError
from gazelet.training import coverage
from gazelet.training.arrays import Reals
from gazelet.training.dataset import Dataset
from gazelet.training.samples import SampleSet, Training
from gazelet_firmware.formats.model import Model
from gazelet_firmware.formats.parameters import NOISE_PX


def require_following(dataset: Dataset, misses: Reals, next_step: str) -> None:
    held_out_px = np.hypot(*misses.T).mean()
    guessing_px = np.hypot(*(dataset.targets - dataset.targets.mean(axis=0)).T).mean()
    if not held_out_px < 0.9 * guessing_px:
        raise GazeletError(
            f"The eyes did not follow the targets: the fit misses by {held_out_px:.0f} px, and a guess by "
            f"{guessing_px:.0f}. {next_step}"
        )


def conclude(
    model: Model,
    sample_set: SampleSet,
    dataset: Dataset,
    heads: Reals,
    misses: Reals,
    quantization_gaps: Reals,
    dropped: dict[str, int],
) -> Training:
    """Also gives the model its jitter, for the filter."""
    jitter_px = np.median(np.hypot(*np.diff(misses, axis=0).T)) / np.sqrt(2)
    model.params[NOISE_PX] = max(jitter_px, 0.001 * sample_set.screen.width_px)
    dropped = dropped | {"eye not in use": len(sample_set.samples) - len(dataset) - sum(dropped.values())}
    return Training(
        model=model.to_bytes(),
        used_count=len(dataset),
        dropped_counts={why: count for why, count in dropped.items() if count},
        target_count=dataset.target_count,
        held_out_px=float(np.hypot(*misses.T).mean()),
        quantization_px=float(np.hypot(*quantization_gaps.T).max()),
        weak_targets=coverage.weak_targets(dataset, misses),
        advice=coverage.advice(dataset, heads, sample_set.screen, model.eyes),
    )
