from array import array
from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from gazelet_firmware.formats import eye_networks
from gazelet_firmware.kernels import convolution
from gazelet_firmware.kernels.buffers import ZERO32, halfwords, words
from gazelet_firmware.tracking.eyes import anchor_weights, general_networks, iris_weights
from support.patches import pictures, seeds

quick = settings(max_examples=25)


def layers_of(table, weights):
    """Each layer's input shape, stride, weights, biases, limits and multipliers."""
    table, weights, at = np.array(table, np.int64), np.frombuffer(weights, np.uint8).astype(int) - 128, 1
    for _ in range(table[0]):
        columns, rows, channels, size, stride, units = table[at : at + 6]
        biases, limits, multipliers = table[at + 6 : at + 6 + 3 * units].reshape(3, -1)
        kernel, weights = np.split(weights, [units * size * size * channels])
        yield (
            (rows, columns, channels),
            stride,
            kernel.reshape(units // 8, -1, 8, 4).swapaxes(1, 2).reshape(units, size, size, -1),
            biases,
            limits,
            multipliers,
        )
        at += 6 + 3 * units
    assert (at, len(weights)) == (len(table), 0)


@quick
@given(seeds, st.sampled_from([4, 8]), st.integers(1, 3), st.integers(1, 2), st.integers(0, 3))
def test_a_network_is_its_integer_formula(seed, channels, size, stride, spare):
    random = np.random.default_rng(seed)
    values = inputs = random.integers(0, 256, (size + spare, size + 2, channels))
    places = (spare // stride + 1) * (2 // stride + 1)
    table, weights = [2], b""
    for header in ((size + 2, size + spare, channels, size, stride, 16), (1, 1, 16 * places, 1, 1, 8)):
        multipliers = random.integers(2000, 60000, header[-1])
        biases = random.integers(-9000, 9000, header[-1]) + ZERO32
        table += [*header, *biases, *(255 * 2**22 // multipliers), *multipliers]
        weights += random.bytes(header[-1] * header[2] * header[3] ** 2)
    for shape, step, kernel, biases, limits, multipliers in layers_of(table, weights):
        windows = sliding_window_view(values.reshape(shape), kernel.shape[1:3], (0, 1))[::step, ::step]
        wanted = np.einsum("yxcij,uijc->yxu", windows, kernel) + biases
        values = (np.clip(wanted - ZERO32, 0, limits) * multipliers + 2**21) >> 22
    sums, scratch = words(64), (halfwords(convolution.ODD_LAYERS + 200), halfwords(4), halfwords(50))
    arguments = bytes(inputs.astype(np.uint8)), array("I", table), weights
    divisors = convolution.run_convnet(*arguments, *scratch, sums)
    assert (list(sums[:8]), divisors) == (wanted.ravel().tolist(), len(table) - 8)


@quick
@given(pictures(), st.integers(-9, 30), st.integers(-9, 30), st.sampled_from([1, -1]))
def test_a_window_repeats_the_border_and_can_be_mirrored(picture, left, top, step):
    (height, width), out = picture.shape, bytearray(35)
    convolution.cut_window(picture.tobytes(), width, height, left, top, step, 7, 5, out)
    rows, columns = (
        np.clip(top + np.arange(5), 0, height - 1),
        np.clip(left + step * np.arange(7), 0, width - 1),
    )
    assert bytes(out) == picture[rows][:, columns].tobytes()


@quick
@given(seeds, st.integers(1, 2048), st.floats(0, 400))
def test_standardised_pixels_have_the_mean_and_spread_that_training_gave_them(seed, count, spread):
    pixels = np.clip(np.random.default_rng(seed).normal(120, spread, count), 0, 255).astype(np.uint8)
    out = bytearray(2 * count)
    convolution.standardise(pixels.tobytes(), count, out, 1, 2)
    wanted = np.clip(128 + 32 * (pixels - pixels.mean()) / np.sqrt(pixels.var() + 4), 0, 255)
    assert np.abs(np.array(out[1::2]) - wanted).max() < 1.6
    assert not any(out[::2])


@pytest.mark.parametrize(
    ("network", "inputs"),
    [
        (iris_weights, eye_networks.IRIS_COLUMNS * eye_networks.IRIS_ROWS),
        (anchor_weights, 2 * eye_networks.TEMPLATE_SIZE),
    ],
)
def test_the_shipped_networks_fit_their_buffers_and_cannot_overflow(network, inputs):
    rooms = cycle([convolution.ODD_LAYERS, general_networks.MOST_VALUES - convolution.ODD_LAYERS])
    for shape, stride, kernel, biases, limits, multipliers in layers_of(
        array("I", network.TABLE), network.WEIGHTS
    ):
        units, size = kernel.shape[:2]
        places = ((shape[0] - size) // stride + 1) * ((shape[1] - size) // stride + 1)
        assert np.prod(shape) == inputs <= next(rooms)
        inputs = places * units
        assert kernel[0, 0].size % 4 == 0
        assert kernel[0].size <= 4 * general_networks.MOST_QUADS
        assert units in range(8, general_networks.MOST_UNITS + 1, 8)
        assert np.all(np.abs(biases - ZERO32) + 255 * np.abs(kernel).sum(axis=(1, 2, 3)) < ZERO32)
        assert np.all(limits * multipliers <= 255 * 2**22)
    assert inputs == eye_networks.OUTPUTS
    assert multipliers.min() > 0
