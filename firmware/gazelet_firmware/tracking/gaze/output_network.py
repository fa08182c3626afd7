"""The 12-25-2 network (Piratla and Jayasumana 2002): gaze = W2 @ sigmoid(W1 @ x + b1) + b2, in integers."""

from ...formats.model import Model
from ...formats.parameters import INPUT_MEANS, INPUT_SCALES, INPUTS, OFFSET_X, OFFSET_Y
from ...formats.quantized_network import INPUT_BITS, MAX_WIDTH, SIGMOID_TABLE, VALUE_LIMIT, ZERO16
from ...kernels.buffers import ZERO32, halfwords, words
from ...kernels.inference import run_network
from ...kernels.viper import Floats, compiled, ptr16, ptr32


@compiled
def _run(
    inputs: Floats, params: Floats, network: ptr16, values: ptr16, sigmoid: ptr16, sums: ptr32
) -> "tuple[int, int]":
    for i in range(INPUTS):
        value = (inputs[i] - params[INPUT_MEANS + i]) * params[INPUT_SCALES + i] * (1 << INPUT_BITS)
        value = value if abs(value) < VALUE_LIMIT else VALUE_LIMIT if value > 0 else -VALUE_LIMIT
        values[i] = int(value + ZERO16 + 0.5)
    run_network(network, values, sigmoid, sums)
    return sums[0] - ZERO32, sums[1] - ZERO32


class GazeNetwork:
    """Its outputs count from the screen's centre, in halves of the longer side."""

    def __init__(self, model: Model) -> None:
        self._parts = (model.params, model.networks[0], halfwords(MAX_WIDTH), SIGMOID_TABLE, words(MAX_WIDTH))
        self._unit_px = max(model.screen_width_px, model.screen_height_px) / 2 / 65536
        self._centre_x = model.screen_width_px / 2 + model.params[OFFSET_X]
        self._centre_y = model.screen_height_px / 2 + model.params[OFFSET_Y]

    def gaze(self, inputs: Floats) -> "tuple[float, float]":
        x, y = _run(inputs, *self._parts)
        return self._centre_x + x * self._unit_px, self._centre_y + y * self._unit_px
