"""Section 3: each screen coordinate as a Gaussian bump on 50 output units."""

import numpy as np
from numpy.typing import NDArray

UNITS = 50
_CENTRES = np.linspace(-0.15, 1.15, UNITS)  # as shares of the screen
_WIDTH = 0.2  # Narrower bumps could not bridge the gaps between a short calibration's targets.
_TRIALS = np.linspace(-0.15, 1.15, 131)

Reals = NDArray[np.float64]


def encode(shares: Reals) -> Reals:
    """The last axis, of coordinates, becomes 50 times as long."""
    bumps = np.exp(-0.5 * ((shares[..., None] - _CENTRES) / _WIDTH) ** 2)
    return np.reshape(bumps, (*shares.shape[:-1], -1))


_BUMPS = encode(_TRIALS[:, None])
_BUMPS /= np.linalg.norm(_BUMPS, axis=1, keepdims=True)


def decode(sums: Reals) -> Reals:
    """The centres of the bumps, of any height, that best fit the output units' sigmoids."""
    fits = (0.5 + 0.5 * np.tanh(np.reshape(sums, (-1, UNITS)) / 2)) @ _BUMPS.T
    rows, best = np.arange(len(fits)), fits[:, 1:-1].argmax(axis=1) + 1
    before, at, after = fits[rows, best - 1], fits[rows, best], fits[rows, best + 1]
    between = (after - before) / np.maximum(2 * (2 * at - before - after), np.abs(after - before) + 1e-12)
    return np.reshape(_TRIALS[best] + between * (_TRIALS[1] - _TRIALS[0]), (*sums.shape[:-1], -1))
