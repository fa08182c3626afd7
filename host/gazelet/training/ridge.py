"""Cross-validated ridge regression (Hoerl and Kennard 1970): W = inv(X'X + alpha * n * I) @ X'Y."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from gazelet.training.arrays import Indices, Reals
from gazelet.training.quantize import Layer

_BLEND_POWER = 8  # A fit that misses by 9% more than the best has half its share.


class Ridge:
    """Keeps each fold's sums, so that leaving a fold out costs no second pass over the rows."""

    def __init__(self, inputs: Reals, outputs: Reals, folds: Indices) -> None:
        self._inputs, self._outputs, self._folds = inputs, outputs, folds
        self._centre = inputs.mean(axis=0)
        rows = np.column_stack([inputs - self._centre, np.ones(len(inputs)), outputs])
        self._sums = {int(fold): (part := rows[folds == fold]).T @ part for fold in np.unique(folds)}
        self._total: Reals = np.sum(list(self._sums.values()), axis=0)

    def solve(self, alpha: float, without_fold: int | None = None) -> Layer:
        held_out = without_fold in self._sums and len(self._sums) > 1
        sums = self._total - self._sums[without_fold or 0] if held_out else self._total
        width = len(self._centre)
        gram = sums[: width + 1, : width + 1].copy()
        gram[np.diag_indices(width)] += alpha * sums[width, width]
        factor = cho_factor(gram, overwrite_a=True, check_finite=False)
        solution = cho_solve(factor, sums[: width + 1, width + 1 :], check_finite=False)
        return Layer(solution[:-1], solution[-1] - self._centre @ solution[:-1])

    def held_out(self, alpha: float) -> Reals:
        """Each row's outputs, from the fit that never saw its fold."""
        predicted = np.empty_like(self._outputs)
        for fold in self._sums:
            layer, rows = self.solve(alpha, fold), self._folds == fold
            predicted[rows] = self._inputs[rows] @ layer.weights + layer.biases
        return predicted

    def blend(self, alphas: Sequence[float]) -> tuple[Layer, Reals]:
        """For each output, a mean of the fits that favours the best on held-out rows; its predictions there.

        With a few dozen targets, which alpha is the very best is mostly chance.
        """
        trials = np.array([self.held_out(alpha) for alpha in alphas])
        misses = np.abs(trials - self._outputs).mean(axis=1) + 1e-12
        shares = (misses.min(axis=0) / misses) ** _BLEND_POWER
        shares /= shares.sum(axis=0)
        fits = [self.solve(alpha) for alpha in alphas]
        weights = np.einsum("sik,sk->ik", [fit.weights for fit in fits], shares)
        biases = np.einsum("sk,sk->k", [fit.biases for fit in fits], shares)
        return Layer(weights, biases), np.einsum("snk,sk->nk", trials, shares)
