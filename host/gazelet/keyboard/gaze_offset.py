"""The tracker's error over the keyboard, by Gaussian process regression on the letters of typed words.

See Rasmussen and Williams (2006), chapters 2 and 5. Points are complex numbers, in key widths.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

# The prior's variances on each axis: an error everywhere, one that varies with place, and a passing one.
OVERALL, LOCAL, PASSING = 0.3**2, 0.25**2, 0.08**2
LOCAL_LENGTH = 4.0
PASSING_LOOKS, LASTING_LOOKS = 10, 300  # how soon each is forgotten
KEPT = 60
SCATTER, SCATTER_LOOKS = 0.18**2, 10  # of a fixation about its key, and how many looks that guess is worth


@dataclass(frozen=True)
class Miss:
    gaze: complex
    key: complex
    start_s: float
    end_s: float


class GazeOffset:
    """Never changes, so going back to an earlier one undoes what a wrong word taught."""

    def __init__(self, misses: Sequence[Miss] = ()) -> None:
        self.misses = tuple(misses[-KEPT:])
        count = len(self.misses)
        self._points = np.array([miss.gaze for miss in self.misses], complex)
        self._ages = np.arange(count, 0, -1)
        covariance = _covariance(self._points[:, None] - self._points, self._ages[:, None] - self._ages)
        self._precision = np.linalg.inv(covariance + SCATTER * np.eye(count))
        self._weights = self._precision @ np.array([miss.gaze - miss.key for miss in self.misses], complex)
        # Leave-one-out residuals, each as a share of the variance that was expected of it.
        surprise = np.sum(np.abs(self._weights) ** 2 / np.diag(self._precision)) / 2
        self.scatter = SCATTER * float(SCATTER_LOOKS + surprise) / (SCATTER_LOOKS + count)

    def after(self, misses: Sequence[Miss]) -> "GazeOffset":
        return GazeOffset((*self.misses, *misses))

    def moved(self, moved: Callable[[complex], complex]) -> "GazeOffset":
        return GazeOffset([replace(miss, gaze=moved(miss.gaze)) for miss in self.misses])

    def correct(self, gaze: complex) -> tuple[complex, float]:
        """Where the person is probably looking, and the variance of that on each axis."""
        shared = _covariance(self._points - gaze, self._ages)
        variance = OVERALL + LOCAL + PASSING - shared @ self._precision @ shared
        return gaze - complex(shared @ self._weights), float(variance)


def _covariance(apart: NDArray[np.complex128], looks_apart: NDArray[np.int_]) -> NDArray[np.float64]:
    age = np.abs(looks_apart)
    lasting = OVERALL + LOCAL * np.exp(-((np.abs(apart) / LOCAL_LENGTH) ** 2) / 2)
    return np.asarray(lasting * np.exp(-age / LASTING_LOOKS) + PASSING * np.exp(-age / PASSING_LOOKS))
