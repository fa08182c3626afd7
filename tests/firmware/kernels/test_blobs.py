import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import convolve1d

from gazelet_firmware.kernels import blobs, filters
from gazelet_firmware.kernels.buffers import halfwords
from support.patches import pictures

quick = settings(max_examples=25)


def disc(x, y, radius):
    rows, columns = np.indices((30, 36))
    return np.where(np.hypot(columns - x, rows - y) <= radius, 60, 200).astype(np.uint8)


@quick
@given(pictures())
def test_soften_is_a_binomial_filter_down_the_columns(picture):
    soft = np.zeros_like(picture)
    filters.binomial_3x1(picture, *picture.shape[::-1], soft)
    assert (soft == (convolve1d(picture.astype(int), [1, 2, 1], axis=0) + 2) // 4)[1:-1].all()


@quick
@given(pictures(least=(9, 9)), st.integers(0, 3))
def test_smooth_is_a_binomial_filter_with_gaps_on_a_box(picture, gap):
    width, box = picture.shape[1], picture[gap : len(picture) - gap, 1:]
    soft, expected, taps = np.zeros_like(box), picture.astype(float), np.zeros(2 * gap + 1)
    filters.binomial_3x3(
        picture, width, gap * width + 1, *box.shape[::-1], gap, bytearray(box.size + 2 * gap), soft
    )
    np.add.at(taps, [0, gap, 2 * gap], [0.25, 0.5, 0.25])
    for axis in (0, 1):
        expected = convolve1d(expected, taps, axis=axis)
    misses = soft - expected[gap : len(picture) - gap, 1:]
    assert np.abs(misses[:, gap : width - 1 - gap]).max() <= 1


@quick
@given(pictures(least=(5, 5)))
def test_blur_is_a_binomial_filter_both_ways(picture):
    height, width = picture.shape
    soft, expected = np.zeros_like(picture), picture.astype(int)
    filters.binomial_5x5(picture, width, height, halfwords((2 * height + 4) * width), soft)
    for axis in (0, 1):
        expected = convolve1d(expected, [1, 4, 6, 4, 1], axis=axis, mode="nearest")
    # The sides wrap, and set the contrast too, so the rest is compared up to a gain and an offset.
    got, expected = soft[:, 2:-2].ravel().astype(float), expected[:, 2:-2].ravel() / 256
    terms = np.column_stack([expected, np.ones_like(expected)])
    gain, offset = np.linalg.lstsq(terms, got)[0]
    assert np.abs(gain * expected + offset - got).max() < 1
    assert soft.min() == 0
    assert np.ptp(expected) < 20 or gain > 0.9


@quick
@given(pictures(least=(17, 17), most=(22, 22)))
def test_peaks_come_best_first_until_none_is_left(picture):
    height, width = picture.shape
    scores = np.zeros(picture.shape, np.uint16)
    blobs.iris_scores(picture, width, height, scores)
    blobs.mark_scores(picture, width, height, 0, scores)
    box = scores[4:-4, 4:-4]
    while box.any():
        row, column = np.unravel_index(box.argmax(), box.shape)
        assert blobs.take_peak(scores, width, 4, 4, width - 4, height - 4) == (row + 4) * width + column + 4
        assert not box[row, column]
    assert blobs.take_peak(scores, width, 4, 4, width - 4, height - 4) == -1


@pytest.mark.parametrize(("x", "y"), [(9, 9), (26, 20), (15, 12)])
def test_an_iris_and_a_mark_score_best_at_their_centres(x, y):
    irises, marks = np.zeros((2, 30, 36), np.uint16)
    blobs.iris_scores(disc(x, y, 5.8), 36, 30, irises)
    blobs.mark_scores(disc(x, y, 2.9), 36, 30, 20, marks)
    for scores in (irises, marks):
        assert scores[y, x] == scores.max() > 0
        assert np.argwhere(scores == scores.max()).mean(axis=0) == pytest.approx((y, x), abs=1)


def test_structure_counts_shapes_and_not_noise():
    shape, noise = disc(18, 15, 6), np.random.default_rng(0).integers(108, 149, (30, 36), np.uint8)
    shares = [
        blobs.structure(each, each.size, int(each.mean())) / each.size / each.var() for each in (shape, noise)
    ]
    assert shares[0] > 0.7
    assert shares[1] < 0.1
