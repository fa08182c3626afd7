import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gazelet.sources.bgr_frame import BgrFrame
from gazelet_firmware.imaging.colour_frame import ColourFrame

EDGES = st.integers(-20, 40)


@given(st.integers(1, 24), st.integers(1, 24), st.tuples(EDGES, EDGES, EDGES, EDGES))
def test_it_develops_all_that_a_colour_frame_does_with_opencvs_greys(width, height, box):
    bgr = np.random.default_rng(0).integers(9, 256, (height, width, 3), np.uint8)
    frame, usual = BgrFrame(bgr, 0), ColourFrame(bgr, 0, None)
    frame.pixels[:] = usual.pixels[:] = 0
    frame.ensure_grey(*box)
    usual.ensure_grey(*box)
    needed = usual.pixels > 0
    assert (frame.pixels[needed] == cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY).ravel()[needed]).all()
    assert frame.all_grey == frame.pixels.all()
