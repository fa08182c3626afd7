"""The stored form of a quantized network.

A network is 16-bit words: the number of layers, then for each layer its width, units and activation,
then for each unit a shift, a bias in two words, and one weight an input. A unit's Q16 output is
(sum of weight x input >> shift) + bias. Weights are offset by ZERO16; a bias is (high - ZERO16 << 12) + low.
"""

import math
from array import array

LINEAR, SIGMOID, RECTIFIER = range(3)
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
        if at + 3 > len(network):
            raise ValueError("a network is cut short")
        units, activation = network[at + 1], network[at + 2]
        hidden = (SIGMOID, RECTIFIER) if input_limit == VALUE_LIMIT else (RECTIFIER,)
        allowed = (LINEAR,) if layer == network[0] - 1 else hidden
        if network[at] != width or not 1 <= units <= MAX_WIDTH or activation not in allowed:
            raise ValueError(f"layer {layer + 1} of a network does not fit its {width} inputs")
        at += 3
        if at + units * (3 + width) > len(network):
            raise ValueError("a network is cut short")
        for _ in range(units):
            worst = limit * sum(abs(weight - ZERO16) for weight in network[at + 3 : at + 3 + width])
            if network[at] > 30 or worst > SUM_LIMIT:
                raise ValueError(f"a sum in layer {layer + 1} of a network could overflow")
            at += 3 + width
        width, limit = units, VALUE_LIMIT
    if at != len(network) or width != outputs:
        raise ValueError(f"a network has {width} outputs and needs {outputs}")
