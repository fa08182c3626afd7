import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from gazelet.records.frames import to_frame
from gazelet.training.quantize import Layer, quantize, run_floats
from gazelet_firmware.formats import quantized_network
from gazelet_firmware.formats.quantized_network import RECTIFIER, SIGMOID, ZERO16
from gazelet_firmware.imaging.frame import Frame
from gazelet_firmware.imaging.patch import LandmarkRegressor, Patch
from gazelet_firmware.kernels import inference as kernels
from gazelet_firmware.kernels.buffers import ZERO32, halfwords, words
from support.patches import pictures, seeds

quick = settings(max_examples=50)
places = st.floats(-30, 50)
steps = st.floats(-4, 4)


def run_integers(program, inputs, units):
    values, sums = halfwords(quantized_network.MAX_WIDTH), words(quantized_network.MAX_WIDTH)
    for index, value in enumerate(inputs):
        values[index] = int(value) + ZERO16
    kernels.run_network(program, values, quantized_network.SIGMOID_TABLE, sums)
    return (np.array(sums[:units], np.int64) - ZERO32) / 2**quantized_network.OUTPUT_BITS


def random_layers(random, widths, activation, scale):
    inputs, hidden, outputs = widths
    return [
        Layer(random.normal(0, scale, (inputs, hidden)), random.normal(0, 1, hidden), activation),
        Layer(random.normal(0, 0.5, (hidden, outputs)), random.normal(0, 1, outputs)),
    ]


@quick
@given(pictures(), places, places, steps, steps, st.integers(0, 5))
def test_a_patch_is_bilinear_anywhere_and_repeats_the_border(picture, x, y, step_x, step_y, padding):
    height, width = picture.shape
    padded = np.pad(picture, ((0, 0), (0, padding)), constant_values=99).ravel()
    patch = Patch(7, 5)
    patch.cut(Frame(padded[: padded.size - padding], width, height, width + padding, 0), x, y, step_x, step_y)
    down, along = np.mgrid[-2:3, -3:4]
    at = [y + along * step_y + down * step_x, x + along * step_x - down * step_y]
    expected = map_coordinates(picture.astype(float), at, order=1, mode="nearest")
    assert np.abs(np.reshape(patch.pixels, (5, 7)) - expected).max() < 2.6  # places are rounded to 1/256
    assert patch.in_frame(3, 2) == pytest.approx((x, y), abs=1e-3)


@quick
@given(pictures(depth=(3,)), places, places, steps, steps)
def test_a_colour_frame_develops_all_that_a_patch_reads(rgb, x, y, step_x, step_y):
    lazy, whole = to_frame(rgb, 0), to_frame(rgb, 0)
    whole.ensure_grey(0, 0, whole.width, whole.height)
    np.frombuffer(lazy.pixels, np.uint8)[:] = 255 - np.frombuffer(whole.pixels, np.uint8)
    patches = Patch(7, 5), Patch(7, 5)
    for patch, frame in zip(patches, (lazy, whole), strict=True):
        patch.cut(frame, x, y, step_x, step_y)
    assert patches[0].pixels == patches[1].pixels


@quick
@given(pictures(most=(32, 32)))
def test_normalising_gives_zero_mean_and_unit_variance_above_a_floor(picture):
    values = np.zeros(picture.size, np.uint16)
    assert kernels.normalise(picture, picture.size, values) == int(picture.mean())
    expected = np.clip((picture.ravel() - picture.mean()) / np.sqrt(picture.var() + 12), -4, 4)
    assert (values.astype(int) - ZERO16) / 256 == pytest.approx(expected, abs=0.02, rel=0.02)


@quick
@given(seeds, st.sampled_from([0.01, 0.3, 1.0]))  # Training starts from a spread of 0.5.
def test_the_integer_network_is_within_half_a_pixel_of_the_float_one(seed, scale):
    random = np.random.default_rng(seed)
    layers = random_layers(random, (12, 25, 2), SIGMOID, scale)
    inputs = random.integers(-quantized_network.VALUE_LIMIT, quantized_network.VALUE_LIMIT, 12, endpoint=True)
    gaps = run_integers(quantize(layers, patch_inputs=False), inputs, 2) - run_floats(layers, inputs / 4096)
    assert np.hypot(*gaps) * 640 / 2 < 0.5


@quick
@given(seeds)
def test_a_rectifier_network_follows_the_float_one(seed):
    random = np.random.default_rng(seed)
    layers = random_layers(random, (60, 8, 3), RECTIFIER, 0.2)
    inputs = random.integers(-quantized_network.PATCH_LIMIT, quantized_network.PATCH_LIMIT, 60, endpoint=True)
    outputs = run_integers(quantize(layers, patch_inputs=True), inputs, 3)
    assert outputs == pytest.approx(run_floats(layers, inputs / 256), abs=0.03)


@quick
@given(seeds, st.sampled_from([1e-4, 1.0, 30.0]), st.sampled_from([-1, 1]), st.integers(1, 400))
def test_the_worst_inputs_overflow_no_sum(seed, scale, sign, width):
    weights = np.random.default_rng(seed).uniform(-scale, scale, (width, 1)) / width
    layers = [Layer(weights, np.zeros(1))]
    program = quantize(layers, patch_inputs=False)
    worst = sign * np.sign(weights[:, 0]).astype(int) * quantized_network.VALUE_LIMIT
    assert abs((np.array(program[7:], np.int64) - ZERO16) @ worst) < 2**30
    assert run_integers(program, worst, 1) == pytest.approx(run_floats(layers, worst / 4096), 0.01, 1e-4)


@quick
@given(pictures(), places, places, steps, steps, seeds)
def test_a_wild_regressor_moves_at_most_four_samples_each_way(picture, x, y, step_x, step_y, seed):
    layers = [Layer(np.random.default_rng(seed).normal(0, 3, (35, 2)), np.zeros(2))]
    regressor = LandmarkRegressor(7, 5, quantize(layers, patch_inputs=True))
    moved = np.subtract(regressor.step(to_frame(picture, 0), x, y, step_x, step_y), (x, y))
    assert np.hypot(*moved) <= 4 * np.sqrt(2) * np.hypot(step_x, step_y) + 0.01
