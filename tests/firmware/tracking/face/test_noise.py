import numpy as np
import pytest

from gazelet_firmware.formats.observation import FACE_COLUMNS, FACE_ROWS
from gazelet_firmware.tracking.face.noise import face_noise
from support.uncompiled import both_ways


@pytest.mark.parametrize("level", [0, 2, 7, 20])
def test_noise_is_measured_through_shading_and_edges(level):
    rows, columns = np.mgrid[:FACE_ROWS, :FACE_COLUMNS]
    crop = (
        70
        + rows / 2
        + 60 * (abs(columns - 40) < 9)
        + np.random.default_rng(level).normal(0, level, rows.shape)
    )
    assert both_ways(face_noise, bytearray(np.uint8(crop.clip(0, 255)))) == pytest.approx(
        level, rel=0.05, abs=0.1
    )
