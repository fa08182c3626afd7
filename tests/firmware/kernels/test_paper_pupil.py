import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import median_filter

from gazelet_firmware.kernels import paper_pupil
from gazelet_firmware.kernels.buffers import halfwords
from support.patches import pictures

quick = settings(max_examples=40)


@st.composite
def squares(draw):
    """A picture, and a square's centre and reach inside it."""
    picture = draw(pictures(least=(3, 3)))
    reach = draw(st.integers(0, (min(picture.shape) - 1) // 2))
    y, x = (draw(st.integers(reach, side - 1 - reach)) for side in picture.shape)
    return picture, x, y, reach


@quick
@given(pictures())
def test_the_darkest_row_has_the_least_sum(picture):
    height, width = picture.shape
    assert paper_pupil.darkest_row(picture, width, height) == picture.sum(axis=1).argmin()


@quick
@given(pictures())
def test_the_centre_of_mass_weighs_darkness_below_the_mean(picture):
    height, width = picture.shape
    row = picture[-1].astype(int)
    mass = np.maximum(row.sum() // width - row, 0) ** 2 // 4
    expected = (mass @ np.arange(width) + width // 2) / (mass.sum() + 1)
    assert abs(paper_pupil.centre_of_mass(picture, width, height - 1) - expected) <= 0.5


@quick
@given(squares())
def test_a_squares_darkest_column_and_median(square):
    picture, x, y, reach = square
    inside, width = picture[y - reach : y + reach + 1, x - reach : x + reach + 1], picture.shape[1]
    assert paper_pupil.darkest_column(picture, width, x, y, reach) == x - reach + inside.sum(axis=0).argmin()
    assert paper_pupil.ranked_grey(
        picture, width, x, y, reach, inside.size // 2, halfwords(256)
    ) == np.median(inside)


@quick
@given(squares(), st.sampled_from([-1, 1]), st.integers(0, 256))
def test_a_lid_is_the_last_dark_row_short_of_the_border(square, step, skin):
    picture, x, y, _ = square
    height, width = picture.shape
    ahead = picture[y + 1 : -1, x] if step > 0 else picture[1:y, x][::-1]
    dark_count = np.append(ahead.astype(int) < skin, False).argmin()
    assert paper_pupil.lid_row(picture, width, height, x, y, step, skin) == y + step * dark_count


@quick
@given(pictures(least=(3, 3)))
def test_the_median_filter_matches_scipy(picture):
    clean = np.zeros_like(picture)
    paper_pupil.median3(picture, clean, *picture.shape[::-1])
    assert (clean == median_filter(picture, 3))[1:-1, 1:-1].all()
