"""The networks in floating point, and their post-training quantization for kernels/convolution.py."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from gazelet_firmware.formats.eye_networks import OUTPUTS
from gazelet_firmware.kernels.buffers import ZERO32

_INPUT_STEP, _INPUT_ZERO = 1 / 32, 128


class ConvNet(nn.Module):  # type: ignore[misc]  # PyTorch is optional.
    """Each convolution is a size, a stride and units. Two dense layers and the outputs follow."""

    def __init__(
        self, shape: tuple[int, int, int], convolutions: Sequence[tuple[int, int, int]], dense: int
    ) -> None:
        super().__init__()
        self.shape, (channels, rows, columns) = shape, shape
        self.convolutions = nn.Sequential()
        for size, stride, units in convolutions:
            convolution = nn.Conv2d(channels, units, size, stride, bias=False)
            self.convolutions.append(nn.Sequential(convolution, nn.BatchNorm2d(units), nn.ReLU(inplace=True)))
            channels, rows, columns = units, (rows - size) // stride + 1, (columns - size) // stride + 1
        self.dense = nn.Sequential()
        for width, units in ((channels * rows * columns, dense), (dense, 64)):
            linear = nn.Linear(width, units, bias=False)
            self.dense.append(nn.Sequential(linear, nn.BatchNorm1d(units), nn.ReLU(inplace=True)))
        self.outputs = nn.Linear(64, OUTPUTS)
        self.last_inputs = torch.empty(0)

    def forward(self, inputs: Tensor) -> Tensor:
        self.last_inputs = inputs
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            features = self.convolutions(inputs.contiguous(memory_format=torch.channels_last))
        outputs: Tensor = self.outputs(self.dense(features.permute(0, 2, 3, 1).flatten(1).float()))
        return outputs


def quantize(network: ConvNet) -> tuple[bytes, bytes]:
    """The kernel's table and weights. The last batch that the network saw sets each unit's range."""
    values, table, packed = network.last_inputs, [len(network.convolutions) + len(network.dense) + 1], b""
    steps = torch.full(network.shape[:1], _INPUT_STEP)  # of the inputs, by channel
    for index, block in enumerate([*network.convolutions, *network.dense, network.outputs]):
        if block is network.dense[0]:
            steps = steps.repeat(values.shape[2] * values.shape[3])
            values = values.permute(0, 2, 3, 1).flatten(1)
        layer = block[0] if isinstance(block, nn.Sequential) else block
        weights, biases = layer.weight, layer.bias
        weights = weights if weights.ndim == 4 else weights[..., None, None]
        if block is not network.outputs:
            norm = block[1]
            weights, biases = fuse_conv_bn_weights(
                weights, None, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            )
        units, channels, size, _ = weights.shape
        rows, columns = values.shape[2:] or (1, 1)
        table += [columns, rows, channels, size, layer.stride[0] if size > 1 else 1, units]
        weights = (weights * steps[:, None, None]).permute(0, 2, 3, 1).flatten(1)
        per_unit = torch.floor(127 / weights.abs().amax(1).clamp(min=2e-6))  # a sum, for an output of 1
        weights = torch.round(weights * per_unit[:, None])
        biases = torch.round(biases * per_unit) - (0 if index else _INPUT_ZERO * weights.sum(1))
        values = block(values)
        steps = values.transpose(0, 1).flatten(1).amax(1).clamp(min=0.1) / 255
        multipliers = torch.round(2**22 / (per_unit * steps)).long()
        limits = 255 * 2**22 // multipliers
        last = per_unit.long() if block is network.outputs else multipliers
        table += [
            *(biases.long() + ZERO32).tolist(),
            *(limits * (block is not network.outputs)).tolist(),
            *last.tolist(),
        ]
        packed += (weights + 128).byte().view(units // 8, 8, -1, 4).transpose(1, 2).numpy().tobytes()
    return np.array(table, "<u4").tobytes(), packed
