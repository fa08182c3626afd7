"""Which parts of the screen and which head poses a calibration has not seen."""

import numpy as np

from gazelet.screen import Screen
from gazelet.training.arrays import Reals
from gazelet.training.dataset import Dataset
from gazelet_firmware.formats import head_pose

_AREAS = (
    ("top left", "top", "top right"),
    ("left", "middle", "right"),
    ("bottom left", "bottom", "bottom right"),
)
_MOVES = (
    (head_pose.YAW, np.radians(8), "turning left and right"),
    (head_pose.PITCH, np.radians(6), "nodding up and down"),
    (head_pose.ORIGIN_Z, 50.0, "leaning closer and back"),
)


def advice(dataset: Dataset, heads: Reals, screen: Screen, eyes: str) -> tuple[str, ...]:
    cells = np.clip(dataset.targets * 3 // screen.size_px, 0, 2).astype(int)
    visited = {_AREAS[row][column] for column, row in cells}
    areas = [area for row in _AREAS for area in row if area not in visited]
    moves = [name for field, least, name in _MOVES if np.ptp(np.percentile(heads[:, field], [5, 95])) < least]
    sentences = []
    if areas:
        sentences.append(f"No samples in these parts of the screen: {', '.join(areas)}. Add some there.")
    if moves:
        sentences.append(f"No samples of the head {' or '.join(moves)}. If it will move in use, add some.")
    if eyes != "auto":
        sentences.append(f"Only the eye on the picture's {eyes} is used.")
    return tuple(sentences)


def weak_targets(dataset: Dataset, misses: Reals) -> tuple[tuple[float, float], ...]:
    """Those that the others predict worst."""
    errors = np.hypot(*dataset.group_medians(misses).T)
    rows = np.unique(dataset.groups, return_index=True)[1]
    rows = rows[errors[rows] > 2.5 * np.median(errors[rows])]
    return tuple((x, y) for x, y in dataset.targets[rows].tolist())
