"""From float layers to a program for the firmware's integer kernel."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from gazelet.training.arrays import Reals
from gazelet_firmware.formats import quantized_network as network
from gazelet_firmware.formats.quantized_network import LINEAR, RECTIFIER, SIGMOID, ZERO16


@dataclass(frozen=True)
class Layer:
    weights: Reals  # inputs by units
    biases: Reals
    activation: int = LINEAR


def run_floats(layers: Sequence[Layer], values: Reals) -> Reals:
    """The float network, of which the integer one is a copy."""
    for layer in layers:
        values = values @ layer.weights + layer.biases
        if layer.activation == SIGMOID:
            values = expit(values) - 0.5
        elif layer.activation == RECTIFIER:
            values = np.maximum(values, 0)
    return values


def quantize(layers: Sequence[Layer], *, patch_inputs: bool) -> "array[int]":
    """Give each unit as many fraction bits as its worst-case sum allows, then prove that it fits."""
    first_limit = network.PATCH_LIMIT if patch_inputs else network.VALUE_LIMIT
    limit, bits = first_limit, network.PATCH_BITS if patch_inputs else network.INPUT_BITS
    words = [len(layers)]
    for layer in layers:
        width, units = layer.weights.shape
        words += [width, units, layer.activation]
        for weights, bias in zip(layer.weights.T, layer.biases, strict=True):
            size = np.abs(weights) + 1e-12
            room = min((network.SUM_LIMIT / limit - width) / size.sum(), (ZERO16 - 1) / size.max())
            shift = min(int(np.floor(np.log2(room))) + bits - network.OUTPUT_BITS, 30)
            high, low = divmod(round(bias * 2**network.OUTPUT_BITS), 4096)
            if shift < 0 or abs(high) >= ZERO16:
                raise ValueError(f"a weight of {size.max():.3g} or a bias of {bias:.3g} is too large")
            scaled = np.rint(weights * 2.0 ** (shift + network.OUTPUT_BITS - bits)).astype(int)
            words += [shift, high + ZERO16, low, *(scaled + ZERO16).tolist()]
        limit, bits = network.VALUE_LIMIT, network.ACTIVATION_BITS.get(layer.activation, 0)
    program = array("H", words)
    network.check_program(program, len(layers[0].weights), len(layers[-1].biases), first_limit)
    return program
