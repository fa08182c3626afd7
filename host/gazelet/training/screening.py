"""Finding the frames in which the eye was not on the target."""

import numpy as np

from gazelet.screen import Screen
from gazelet.training.lessons import Flags, Lessons
from gazelet.training.quantize import Reals


def drop_off_target(lessons: Lessons, gaze: Reals, screen: Screen) -> tuple[Flags, dict[str, int]]:
    """The rows to keep, and the others' counts by reason, judged by a rough `gaze` that was fitted to resist them."""
    misses = gaze - lessons.targets
    usual = lessons.group_medians(misses)
    least_px = 0.004 * screen.width_px
    early = lessons.jump_px > 0
    jitter_px = np.maximum(1.48 * np.median(np.abs(misses - usual)[lessons.settled], axis=0), least_px)
    strays = np.hypot(*((misses - usual) / jitter_px).T)

    lids_mm = np.where(lessons.usable, lessons.lids_mm, -np.inf).max(axis=1)
    blink = lids_mm < np.minimum(lessons.group_medians(lids_mm) - 1.0, 1.5)
    # After a short jump, the old place cannot be told from the new one.
    late = early & ~blink & ((strays > 2.5) | (lessons.jump_px < 5 * jitter_px.max()))
    bias_px = np.hypot(*usual.T)
    elsewhere = bias_px > max(5 * float(np.median(bias_px)), 0.1 * screen.width_px)
    reasons = {
        "blink": blink,
        "before the eye arrived": late,
        "glance away": ~blink & ~late & ((strays > 5) | elsewhere),
    }
    return ~np.any(list(reasons.values()), axis=0), {why: int(rows.sum()) for why, rows in reasons.items()}
