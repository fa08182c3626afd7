"""Backpropagation for the markerless paper's 400-48-100 network."""

import numpy as np

from gazelet.training.quantize import Layer, Reals
from gazelet_firmware.face.classic.gaussian_code import encode
from gazelet_firmware.network import SIGMOID

HIDDEN = 48
_STEPS, _BATCH = 3000, 64
_RATE, _DECAY = 0.01, 0.3


def backpropagate(inputs: Reals, shares: Reals) -> list[Layer]:
    """Teach the Gaussian code of places on the screen, by Adam's steps down the cross-entropy."""
    random = np.random.default_rng(0)
    means = inputs.mean(axis=0)
    rows, codes = (inputs - means).astype(np.float32), encode(shares).astype(np.float32)
    shapes = ((rows.shape[1], HIDDEN), (HIDDEN,), (HIDDEN, codes.shape[1]), (codes.shape[1],))
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    weights, slopes, momentum, power = np.zeros((4, ends[-1]), np.float32)
    (first, first_biases, second, second_biases), by_part = (
        [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
        for flat in (weights, slopes)
    )
    first[:], second[:] = random.normal(0, 0.02, first.shape), random.normal(0, 0.2, second.shape)
    for step in range(1, _STEPS + 1):
        batch = random.integers(len(rows), size=_BATCH)
        seen = rows[batch]
        hidden = np.tanh((seen @ first + first_biases) / 2) / 2  # the sigmoid, less a half
        misses = np.tanh((hidden @ second + second_biases) / 2) / 2 + 0.5 - codes[batch]
        back = misses @ second.T * (0.25 - hidden * hidden)
        by_part[0][:], by_part[1][:] = seen.T @ back, back.sum(axis=0)
        by_part[2][:], by_part[3][:] = hidden.T @ misses, misses.sum(axis=0)
        momentum += 0.1 * (slopes - momentum)
        power += max(0.01, 1 / step) * (slopes * slopes - power)
        rate = _RATE * (1 - step / _STEPS)
        weights -= rate * momentum / (np.sqrt(power) + 1e-6)
        first *= 1 - rate * _DECAY
    return [
        Layer(first.astype(float), first_biases - means @ first, SIGMOID),
        Layer(second.astype(float), second_biases.astype(float)),
    ]
