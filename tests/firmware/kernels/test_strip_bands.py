from array import array

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelet.records.frames import to_frame
from gazelet_firmware.imaging.frame import Frame
from gazelet_firmware.kernels import strip_bands
from gazelet_firmware.kernels.buffers import halfwords, words
from gazelet_firmware.tracking.strip.search import StripSearch
from support.patches import pictures

SIZE = (200, 130)


def drawn_strip(corners):
    """On grey, with exact coverage of its edges."""
    fine = np.full((SIZE[1] * 8, SIZE[0] * 8), 110, np.uint8)
    top_left, top_right, _, bottom_left = corners
    for band in range(5):
        above, below = (bottom_left - top_left) * band / 5, (bottom_left - top_left) * (band + 1) / 5
        quad = np.array([top_left + above, top_right + above, top_right + below, top_left + below])
        cv2.fillConvexPoly(fine, np.int32(np.round((quad + 0.5) * 8 - 0.5)), 30 if band % 2 else 230)
    return cv2.GaussianBlur(cv2.resize(fine, SIZE, interpolation=cv2.INTER_AREA), (0, 0), 0.6)


@st.composite
def strips_at_edges(draw):
    """Corners, and the strip's least distance from the picture's edges."""
    width, roll = draw(st.floats(100, 170)), np.radians(draw(st.sampled_from([0, 0.5, -2, 8, -20, 20])))
    axes = np.array([(np.cos(roll), np.sin(roll)), (-np.sin(roll), np.cos(roll))])
    corners = np.array([(0, 0), (7, 0), (7, 1), (0, 1)]) * width / 7 @ axes
    gaps = [draw(st.sampled_from([-9, -2, -1, 0, 1, 2, 3, 5, 9, 12])) + draw(st.floats(0, 1)) for _ in SIZE]
    for axis, gap in enumerate(gaps):
        far = draw(st.booleans())
        corners[:, axis] += (
            SIZE[axis] - 1 - gap - corners[:, axis].max() if far else gap - corners[:, axis].min()
        )
    return corners, min(gaps)


@settings(max_examples=120)
@given(strips_at_edges())
def test_a_strip_at_any_edge_is_measured_right_or_not_at_all(placed):
    corners, gap = placed
    frame, search = to_frame(drawn_strip(corners), 0), StripSearch()
    strip = next(search.anywhere(frame), None)
    assert strip or gap < 9
    for found in filter(None, (strip, strip and search.near(frame, strip))):
        assert np.reshape(found.outline(), (4, 2)) == pytest.approx(corners, abs=1 + max(-gap, 0))


@settings(max_examples=60)
@given(strips_at_edges())
def test_the_padding_after_a_row_is_never_read(placed):
    picture, corners = drawn_strip(placed[0]), []
    for filler in (0, 255):
        rows = np.pad(picture, ((0, 0), (0, 8)), constant_values=filler)
        strip = next(StripSearch().anywhere(Frame(rows, *SIZE, SIZE[0] + 8, 0)), None)
        corners.append(strip and strip.corners)
    assert corners[0] == corners[1]


@settings(max_examples=40)
@given(pictures(least=(8, 32), most=(60, 48)))
def test_noise_and_stripes_hold_no_strip(picture):
    assert not list(StripSearch().anywhere(to_frame(picture, 0)))


@settings(max_examples=40)
@given(pictures(least=(2, 2), most=(120, 3)))
def test_a_columns_runs_and_places_fit_their_buffers(picture):
    height, width = picture.shape
    darkest, places = halfwords(height // 2), words(4 * 8)
    runs = strip_bands.dark_runs(picture, width, width - 2, 0, height, darkest)
    assert sorted(set(darkest[:runs])) == list(darkest[:runs])
    count = strip_bands.match_bands(picture, width, width - 2, 0, height, darkest, runs, places)
    assert all(0 < row < 256 * height for row in places[1 : 4 * count : 4])


@pytest.mark.parametrize("band", [3, 7, 16])
@pytest.mark.parametrize(("black", "white"), [(0, 255), (8, 30), (150, 250)])
def test_five_bands_match_at_any_size_and_brightness(band, black, white):
    grey = (black + white) // 2
    column = np.repeat([grey, grey, white, black, white, black, white, grey, grey], band)
    picture = np.uint8(np.column_stack([column, column]))
    darkest, places = halfwords(len(column) // 2), words(4 * 8)
    runs = strip_bands.dark_runs(picture, 2, 0, 0, len(column), darkest)
    assert strip_bands.match_bands(picture, 2, 0, 0, len(column), darkest, runs, places) == 1
    assert (places[1] / 256, places[2] / 256) == pytest.approx((4.5 * band - 0.5, band), abs=0.5)


def test_faint_bands_between_harsh_edges_store_no_negative_height():
    # A negative word loads differently on each CPU. Noise makes such a column now and then.
    column = np.pad(np.repeat([60, 255, 45, 0, 60, 0, 45, 255, 60], 2), 12, mode="edge")
    picture, path = np.uint8(np.tile(column[:, None], 20)), words(4 * 40 + 9)
    seeds = array("I", [10, 20 * 256, 4 * 256, 0])
    count = strip_bands.follow_bands(picture, 20, array("H", [0, 0, 20, len(column)]), seeds, 0, 1, path, 40)
    assert all(band < 8 * 256 for band in path[2 : 4 * count : 4])
