from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelet.records.frames import to_frame
from gazelet_firmware.formats.quantized_network import ZERO16
from gazelet_firmware.kernels import paper_darkness
from gazelet_firmware.kernels.buffers import ZERO32, halfwords, words
from gazelet_firmware.tracking.baselines.strip_paper_window import EyeWindow
from support.patches import pictures

quick = settings(max_examples=30)


@quick
@given(pictures(least=(3, 3)), st.integers(0, 255), st.integers(0, 255))
def test_darkness_is_the_best_shapes_clipped_contrast(picture, limit, ceiling):
    height, width = picture.shape
    lattice = array("H", [width + 1, 1, width, width - 2, height - 2])
    stencil = array("H", [2, 1, ZERO16 - 1, ZERO16, 3, ZERO16 + width, ZERO16, 5])
    scores = words((width - 2) * (height - 2))
    for kept in (0, 1):
        paper_darkness.add_darkness(picture, lattice, stencil, limit, ceiling, kept, scores)
    grey = np.minimum(picture, ceiling).astype(int)
    left, below = (
        np.clip(outer - grey[1:-1, 1:-1], -limit, limit) for outer in (grey[1:-1, :-2], grey[2:, 1:-1])
    )
    assert list(scores) == (2 * np.maximum(3 * left, 5 * below) + ZERO32).ravel().tolist()
    assert paper_darkness.darkest_point(scores, len(scores)) == np.argmax(scores)


@quick
@given(pictures(), st.integers(0, 255))
def test_the_centre_of_mass_weighs_what_is_above_the_least(picture, least):
    height, width = picture.shape
    scores, mass = picture.astype(np.uint32) + ZERO32, np.maximum(picture.astype(int) - least, 0)
    for period, stride, sums in ((width, 1, mass.sum(axis=0)), (height, width, mass.sum(axis=1))):
        expected = 256 * (sums @ np.arange(period) + period // 2) // (mass.sum() + 1)
        assert paper_darkness.mass_centre(scores, picture.size, period, stride, least) == expected


@quick
@given(pictures(least=(5, 5)), st.integers(0, 255))
def test_rows_are_summed_either_side_of_a_column(picture, floor):
    height, width = picture.shape
    sums = halfwords(height)
    paper_darkness.row_sums(picture, width, height, 2, 1, 2, floor, sums)
    assert list(sums) == np.maximum(picture[:, [0, 1, 3, 4]], floor).sum(axis=1).tolist()


@pytest.mark.parametrize("place", [(36, 16), (124, 16), (36, 92), (124, 92)])
def test_an_iris_beyond_the_windows_corner_is_read_inside_the_buffers(place):
    rows, columns = np.mgrid[:160, :160]
    picture = np.where(np.hypot(columns - place[0], rows - place[1]) < 12, 30, 200).astype(np.uint8)
    assert np.isfinite(EyeWindow().measure(to_frame(picture, 0, 900), 80.0, 4.0, 2.0, 0.0)).all()
