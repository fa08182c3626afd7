"""Frames in which the eye was off the target, by the median absolute deviation (sigma = 1.48 * MAD)."""

import numpy as np

from gazelet.screen import Screen
from gazelet.training.arrays import Flags, Reals
from gazelet.training.dataset import Dataset


def _shows_arrivals(dataset: Dataset, strays_px: Reals) -> bool:
    """Whether a target's first frame has the eye still on the last one. A trimmed recording's has not."""
    back = dataset.targets[:-1] - dataset.targets[1:]
    first = (dataset.jump_px[1:] > 0) & (np.diff(dataset.groups) != 0)
    shares = np.sum(strays_px[1:] * back, axis=1)[first] / (np.sum(back**2, axis=1)[first] + 1e-9)
    return len(shares) < 3 or bool(np.median(shares) > 0.15)


def drop_off_target(dataset: Dataset, gaze: Reals, screen: Screen) -> tuple[Flags, dict[str, int]]:
    """The rows to keep, and the others' counts by reason. `gaze` is a rough fit, made to resist them."""
    misses = gaze - dataset.targets
    usual = dataset.group_medians(misses)
    least_px = 0.004 * screen.width_px
    early = (dataset.jump_px > 0) & _shows_arrivals(dataset, misses - usual)
    jitter_px = np.maximum(1.48 * np.median(np.abs(misses - usual)[dataset.settled], axis=0), least_px)
    # A moving head shifts the error within a target, and such frames are the ones most worth keeping.
    error_px = float(np.median(np.hypot(*misses[dataset.settled].T)))
    jitter_px = np.maximum(jitter_px, 0.6 * error_px)
    strays = np.hypot(*((misses - usual) / jitter_px).T)

    lids_mm = np.where(dataset.usable, dataset.lids_mm, -np.inf).max(axis=1)
    blink = lids_mm < np.minimum(dataset.group_medians(lids_mm) - 1.0, 1.5)
    # After a short jump, the old place cannot be told from the new one.
    late = early & ~blink & ((strays > 3) | (dataset.jump_px < 5 * jitter_px.max()))
    bias_px = np.hypot(*usual.T)
    elsewhere = bias_px > max(5 * float(np.median(bias_px)), 0.1 * screen.width_px)
    reasons = {
        "blink": blink,
        "before the eye arrived": late,
        "glance away": ~blink & ~late & ((strays > 5) | elsewhere),
    }
    return ~np.any(list(reasons.values()), axis=0), {why: int(rows.sum()) for why, rows in reasons.items()}
