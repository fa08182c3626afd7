"""Section 2.2: raising a threshold until two dark regions lie as a pair of pupils, or nostrils, would."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from .view import Grey

_MOST_REGIONS = 150  # More are a texture, and pairing them would take long.


class Limits(NamedTuple):
    """On a pair of regions. Sizes are shares of the distance between the two."""

    nearest: float  # samples
    farthest: float
    slope: float
    widest: float
    tallest: float


def dark_pairs(tones: Grey, thresholds: range, limits: Limits) -> Iterator[tuple[complex, complex]]:
    """The left and right centre of each pair within the limits, at the first threshold that shows it."""
    seen: set[tuple[int, ...]] = set()
    height, width = tones.shape
    for threshold in thresholds:
        _, _, regions, centres = cv2.connectedComponentsWithStats((tones <= threshold).view(np.uint8))
        left, top, wide, tall, _ = regions[1:].T
        whole = (left > 0) & (top > 0) & (left + wide < width) & (top + tall < height)
        kept = whole & (wide <= limits.widest * limits.farthest) & (tall <= limits.tallest * limits.farthest)
        if not 2 <= np.count_nonzero(kept) <= _MOST_REGIONS:
            continue
        positions = centres[1:][kept] @ np.array([1, 1j])
        needed = np.maximum(np.maximum(wide / limits.widest, tall / limits.tallest)[kept], limits.nearest)
        spans = positions - positions[:, None]
        lengths = np.abs(spans)
        fits = (np.abs(spans.imag) < limits.slope * spans.real) & (lengths <= limits.farthest)
        fits &= (lengths >= needed) & (lengths >= needed[:, None])
        for first, second in positions[np.argwhere(fits)].tolist():
            key = (int(first.real) >> 1, int(first.imag) >> 1, int(second.real) >> 1, int(second.imag) >> 1)
            if key not in seen:
                seen.add(key)
                yield first, second
