"""Post-training quantization, per unit: weight = round(float weight * 2**bits), for the integer kernel."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from gazelet.training.arrays import Reals
from gazelet_firmware.formats import quantized_network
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
    first_limit = quantized_network.PATCH_LIMIT if patch_inputs else quantized_network.VALUE_LIMIT
    limit, bits = first_limit, quantized_network.PATCH_BITS if patch_inputs else quantized_network.INPUT_BITS
    words = [len(layers)]
    for layer in layers:
        width, units = layer.weights.shape
        words += [width, units, layer.activation]
        for weights, bias in zip(layer.weights.T, layer.biases, strict=True):
            size = np.abs(weights) + 1e-12
            room = min((quantized_network.SUM_LIMIT / limit - width) / size.sum(), (ZERO16 - 1) / size.max())
            shift = min(int(np.floor(np.log2(room))) + bits - quantized_network.OUTPUT_BITS, 30)
            high, low = divmod(round(bias * 2**quantized_network.OUTPUT_BITS), 4096)
            if shift < 0 or abs(high) >= ZERO16:
                raise ValueError(f"a weight of {size.max():.3g} or a bias of {bias:.3g} is too large")
            scaled = np.rint(weights * 2.0 ** (shift + quantized_network.OUTPUT_BITS - bits)).astype(int)
            words += [shift, high + ZERO16, low, *(scaled + ZERO16).tolist()]
        limit = quantized_network.VALUE_LIMIT
        bits = quantized_network.ACTIVATION_BITS.get(layer.activation, 0)
    network = array("H", words)
    quantized_network.check_network(network, len(layers[0].weights), len(layers[-1].biases), first_limit)
    return network
