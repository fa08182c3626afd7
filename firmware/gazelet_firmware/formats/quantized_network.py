"""The stored form of a quantized network.

A network is 16-bit words: the number of layers, then for each layer its width, units and activation,
then for each unit a shift, a bias in two words, and one weight an input. A unit's Q16 output is
(sum of weight x input >> shift) + bias. Weights are offset by ZERO16; a bias is (high - ZERO16 << 12) + low.
"""

import math
from array import array

LINEAR, SIGMOID, RECTIFIER = range(3)
LAYER_WORDS = UNIT_WORDS = 3  # before a layer's first unit, and before a unit's first weight
ZERO16 = 0x8000
VALUE_LIMIT = 0x4000  # of every input and activation; a patch's inputs stay within PATCH_LIMIT
PATCH_LIMIT = 0x400
SUM_LIMIT = 0x3FFFFFFF
MAX_WIDTH = 1024
# Fraction bits. A sigmoid's value is stored less one half.
INPUT_BITS, PATCH_BITS, OUTPUT_BITS = 12, 8, 16
ACTIVATION_BITS = {SIGMOID: 15, RECTIFIER: 8}

SIGMOID_TABLE = array("H", [int(65536 / (1 + math.exp(8 - step / 64)) + 0.5) for step in range(1025)])


def check_network(network: "array[int]", inputs: int, outputs: int, input_limit: int) -> None:
    """Prove that running `network` stays inside its buffers, and that no sum can overflow 32 bits.

    A sum is largest when every input is at its limit with its weight's sign.
    """
    if not network or not 1 <= network[0] <= 4:
        raise ValueError("a network must have 1 to 4 layers")
    at, width, limit = 1, inputs, input_limit
    for layer in range(network[0]):
        if at + LAYER_WORDS > len(network):
            raise ValueError("a network is cut short")
        stated_width, units, activation = network[at : at + LAYER_WORDS]
        hidden = (SIGMOID, RECTIFIER) if input_limit == VALUE_LIMIT else (RECTIFIER,)
        allowed = (LINEAR,) if layer == network[0] - 1 else hidden
        if stated_width != width or not 1 <= units <= MAX_WIDTH or activation not in allowed:
            raise ValueError(f"layer {layer + 1} of a network does not fit its {width} inputs")
        at += LAYER_WORDS
        if at + units * (UNIT_WORDS + width) > len(network):
            raise ValueError("a network is cut short")
        for _ in range(units):
            shift, weights = network[at], network[at + UNIT_WORDS : at + UNIT_WORDS + width]
            worst = limit * sum(abs(weight - ZERO16) for weight in weights)
            if shift > 30 or worst > SUM_LIMIT:
                raise ValueError(f"a sum in layer {layer + 1} of a network could overflow")
            at += UNIT_WORDS + width
        width, limit = units, VALUE_LIMIT
    if at != len(network) or width != outputs:
        raise ValueError(f"a network has {width} outputs and needs {outputs}")
