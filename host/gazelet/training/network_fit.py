"""Fitting the 12-25-2 network of Piratla and Jayasumana (2002).

Four hidden units carry a ridge regression. The rest fit its residual, by L-BFGS (Byrd, Lu and Nocedal 1995).
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import minimize

from gazelet.training.arrays import Indices, Reals
from gazelet.training.dataset import Dataset
from gazelet.training.quantize import Layer, run_floats
from gazelet.training.ridge import Ridge
from gazelet_firmware.formats.quantized_network import SIGMOID

HIDDEN = 25
# These two sigmoids sum to a line: their cubic terms cancel.
_CARRIER_SLOPES, _CARRIER_GAINS = np.array([0.25, 0.5]), np.array([64 / 3, -8 / 3])
_FREE = HIDDEN - 2 * len(_CARRIER_SLOPES)
_DECAYS = (3e-4, 3e-5, 3e-6)
_MOST_ROWS, _ITERATIONS, _SPLITS = 900, 70, 3
_WORTHWHILE = 0.97


@dataclass(frozen=True)
class Inputs:
    dataset: Dataset  # those that were kept
    dropped_counts: dict[str, int]
    values: Reals  # rows of twelve, as the firmware would give them for targets that it was not trained on
    means: Reals
    scales: Reals
    expected: Reals  # the linear weights to fall back on, for scaled inputs
    alphas: Sequence[float]  # ridge penalties to try
    params: Reals
    heads: Reals
    eyes: str = "auto"
    networks: "list[array[int]]" = field(default_factory=list)
    surface: "array[float] | None" = None
    templates: bytes = b""
    drifts: Reals | None = None  # how far each input may move on another day with no change of gaze
    personal: Reals | None = None  # held-out gaze, with the personal path's share


@dataclass(frozen=True)
class FittedNetwork:
    layers: list[Layer]
    held_out: Reals


def _backpropagate(inputs: Reals, outputs: Reals, decay: float) -> list[Layer]:
    rows = np.column_stack([inputs, np.ones(len(inputs))])
    split = rows.shape[1] * _FREE

    def loss(flat: Reals) -> tuple[float, Reals]:
        first, second = flat[:split].reshape(-1, _FREE), flat[split:].reshape(_FREE, -1)
        hidden = np.tanh((rows @ first / 2).astype(np.float32)).astype(float) / 2  # the sigmoid, less a half
        misses = hidden @ second - outputs
        back = misses @ second.T * (0.25 - hidden * hidden)
        gradients = np.concatenate([(rows.T @ back).ravel(), (hidden.T @ misses).ravel()]) / len(rows)
        # Scaled up, or the optimiser's tolerances would stop it at once.
        return 500 * (np.sum(misses**2) / len(rows) + decay * flat @ flat), 1000 * (gradients + decay * flat)

    start = np.concatenate(
        [np.random.default_rng(0).normal(0, 0.5, split), np.zeros(_FREE * outputs.shape[1])]
    )
    flat = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
    first, second = flat[:split].reshape(-1, _FREE), flat[split:].reshape(_FREE, -1)
    return [Layer(first[:-1], first[-1], SIGMOID), Layer(second, np.zeros(second.shape[1]))]


def _fit_rest(inputs: Reals, rest: Reals, dataset: Dataset) -> tuple[list[Layer], Reals]:
    """Ease the weight decay for as long as held-out targets gain by it."""
    splits, some = dataset.folds % _SPLITS, dataset.spread(_MOST_ROWS)
    best, best_decay = np.zeros_like(rest), None
    for decay in _DECAYS:
        held_out = np.empty_like(rest)
        for split in range(_SPLITS):
            training_rows: Indices = some[splits[some] != split]
            layers = _backpropagate(inputs[training_rows], rest[training_rows], decay)
            held_out[splits == split] = run_floats(layers, inputs[splits == split])
        gain = np.hypot(*(rest - held_out).T).mean() / np.hypot(*(rest - best).T).mean()
        if gain < _WORTHWHILE:
            best, best_decay = held_out, decay
        elif gain > 1 / _WORTHWHILE:
            break
    if best_decay:
        return _backpropagate(inputs[some], rest[some], best_decay), best
    first = Layer(np.zeros((inputs.shape[1], _FREE)), np.zeros(_FREE))
    return [first, Layer(np.zeros((_FREE, 2)), np.zeros(2))], best


def fit_network(
    inputs: Reals, outputs: Reals, dataset: Dataset, expected: Reals, alphas: Sequence[float]
) -> FittedNetwork:
    """The linear fit is drawn toward the weights in `expected`, with `alphas`."""
    line, held_out = Ridge(inputs, outputs - inputs @ expected, dataset.folds).blend(alphas)
    held_out += inputs @ expected
    (first, second), rest = _fit_rest(inputs, outputs - held_out, dataset)
    hidden = Layer(
        np.column_stack([np.kron(line.weights + expected, _CARRIER_SLOPES), first.weights]),
        np.concatenate([np.kron(line.biases, _CARRIER_SLOPES), first.biases]),
        SIGMOID,
    )
    gains = np.vstack([np.kron(np.eye(2), _CARRIER_GAINS).T, second.weights])
    return FittedNetwork([hidden, Layer(gains, second.biases)], held_out + rest)
