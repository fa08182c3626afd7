"""Ridge regression whose strength is chosen on held-out targets."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from gazelet.training.lessons import Indices
from gazelet.training.quantize import Layer, Reals

_CLEARLY = 0.95


class Ridge:
    """Keeps each fold's sums, so that leaving a fold out costs no second pass over the rows."""

    def __init__(self, inputs: Reals, outputs: Reals, folds: Indices) -> None:
        self._inputs, self._outputs, self._folds = inputs, outputs, folds
        self._centre = inputs.mean(axis=0)
        rows = np.column_stack([inputs - self._centre, np.ones(len(inputs)), outputs])
        self._sums = {int(fold): (part := rows[folds == fold]).T @ part for fold in np.unique(folds)}
        self._total: Reals = np.sum(list(self._sums.values()), axis=0)

    def solve(self, strength: float, without_fold: int | None = None) -> Layer:
        held_out = without_fold in self._sums and len(self._sums) > 1
        sums = self._total - self._sums[without_fold or 0] if held_out else self._total
        width = len(self._centre)
        gram = sums[: width + 1, : width + 1].copy()
        gram[np.diag_indices(width)] += strength * sums[width, width]
        factor = cho_factor(gram, overwrite_a=True, check_finite=False)
        solution = cho_solve(factor, sums[: width + 1, width + 1 :], check_finite=False)
        return Layer(solution[:-1], solution[-1] - self._centre @ solution[:-1])

    def held_out(self, strength: float) -> Reals:
        """Each row's outputs, from the fit that never saw its fold."""
        predicted = np.empty_like(self._outputs)
        for fold in self._sums:
            layer, rows = self.solve(strength, fold), self._folds == fold
            predicted[rows] = self._inputs[rows] @ layer.weights + layer.biases
        return predicted

    def choose(self, strengths: Sequence[float]) -> tuple[Layer, Reals]:
        """For each output, the best fit on held-out rows, and its held-out predictions.

        `strengths` rise. The last is the fallback, which a weaker one must clearly beat.
        """
        trials = np.array([self.held_out(strength) for strength in strengths])
        misses = np.abs(trials - self._outputs).mean(axis=1)
        misses[-1] *= _CLEARLY
        best = misses.argmin(axis=0)
        fits = [self.solve(strengths[choice]) for choice in best]
        weights = np.column_stack([fit.weights[:, output] for output, fit in enumerate(fits)])
        biases = np.array([fit.biases[output] for output, fit in enumerate(fits)])
        return Layer(weights, biases), trials[best, :, np.arange(len(best))].T
