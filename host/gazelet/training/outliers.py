"""Finding the frames in which the eye was not on the target."""

import numpy as np

from gazelet.screen import Screen
from gazelet.training.arrays import Flags, Reals
from gazelet.training.dataset import Lessons


def _shows_arrivals(lessons: Lessons, strays_px: Reals) -> bool:
    """Whether a target's first frame has the eye still on the last one. A trimmed recording's has not."""
    back = lessons.targets[:-1] - lessons.targets[1:]
    first = (lessons.jump_px[1:] > 0) & (np.diff(lessons.groups) != 0)
    shares = np.sum(strays_px[1:] * back, axis=1)[first] / (np.sum(back**2, axis=1)[first] + 1e-9)
    return len(shares) < 3 or bool(np.median(shares) > 0.15)


def drop_off_target(lessons: Lessons, gaze: Reals, screen: Screen) -> tuple[Flags, dict[str, int]]:
    """The rows to keep, and the others' counts by reason. `gaze` is a rough fit, made to resist them."""
    misses = gaze - lessons.targets
    usual = lessons.group_medians(misses)
    least_px = 0.004 * screen.width_px
    early = (lessons.jump_px > 0) & _shows_arrivals(lessons, misses - usual)
    jitter_px = np.maximum(1.48 * np.median(np.abs(misses - usual)[lessons.settled], axis=0), least_px)
    # A moving head shifts the error within a target, and such frames are the ones most worth keeping.
    error_px = float(np.median(np.hypot(*misses[lessons.settled].T)))
    jitter_px = np.maximum(jitter_px, 0.6 * error_px)
    strays = np.hypot(*((misses - usual) / jitter_px).T)

    lids_mm = np.where(lessons.usable, lessons.lids_mm, -np.inf).max(axis=1)
    blink = lids_mm < np.minimum(lessons.group_medians(lids_mm) - 1.0, 1.5)
    # After a short jump, the old place cannot be told from the new one.
    late = early & ~blink & ((strays > 3) | (lessons.jump_px < 5 * jitter_px.max()))
    bias_px = np.hypot(*usual.T)
    elsewhere = bias_px > max(5 * float(np.median(bias_px)), 0.1 * screen.width_px)
    reasons = {
        "blink": blink,
        "before the eye arrived": late,
        "glance away": ~blink & ~late & ((strays > 5) | elsewhere),
    }
    return ~np.any(list(reasons.values()), axis=0), {why: int(rows.sum()) for why, rows in reasons.items()}
