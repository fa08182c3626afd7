from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelet.records.frames import to_frame
from gazelet_firmware.imaging.frame import BGR, RGB
from gazelet_firmware.kernels import filters
from support.patches import pictures
from support.uncompiled import both_ways

SHRINK = filters.shrink  # as compiled
quick = settings(max_examples=40)


@quick
@given(
    pictures(least=(1, 1), most=(12, 40), depth=(3,)),
    st.lists(st.tuples(*[st.integers(-20, 50)] * 4), min_size=1, max_size=3),
    st.sampled_from([RGB, BGR]),
)
def test_luma_converts_all_of_any_box_that_is_in_the_picture(rgb, boxes, order):
    expected = rgb @ [0.299, 0.587, 0.114]
    frame = to_frame(rgb[..., ::-1] if order == BGR else rgb, 0, order=order)
    assert (frame.rgb == rgb).all()
    grey = np.asarray(frame.pixels).reshape(expected.shape)
    grey[:] = (expected + 128).astype(int).astype(np.uint8)
    for box in boxes:
        frame.ensure_grey(*box)
        left, top, right, bottom = (max(side, 0) for side in box)
        assert (np.abs(grey - expected) < 1.2)[top:bottom, left:right].all()


@quick
@given(pictures(least=(6, 6)), st.integers(1, 6))
def test_shrink_averages_four_pixels_of_each_block(picture, step):
    height, width = (side // step for side in picture.shape)
    small = np.zeros((height, width), np.uint8)
    filters.shrink(picture, picture.shape[1], step, small, width, height)
    blocks = picture[: height * step, : width * step].reshape(height, step, width, step)
    taps = [step // 4, step - 1 - step // 4]
    assert np.abs(small - blocks[:, taps][..., taps].mean(axis=(1, 3))).max() <= 0.5


@pytest.mark.parametrize("stride", [5, -4])
def test_the_checks_catch_a_read_past_either_end(stride):
    with pytest.raises(IndexError):
        both_ways(SHRINK, bytearray(16), stride, 2, bytearray(4), 2, 2)


@pytest.mark.parametrize("pixels", [array("H", [0] * 16), np.zeros((4, 8), np.uint8)[:, ::2], None])
def test_a_compiled_kernel_refuses_a_buffer_of_the_wrong_kind(pixels):
    with pytest.raises((TypeError, ValueError)):
        SHRINK(pixels, 4, 2, bytearray(4), 2, 2)
