"""One calibration, and then what an ordinary day does to the picture."""

import pytest

from support.calibrated import FRESH, calibrated, error_deg, tracked_share, watch


@pytest.mark.parametrize("slip_mm", [3, -2])
def test_a_slip_is_followed_with_no_recentering(slip_mm):
    calibration = calibrated()
    camera = calibration.camera()
    camera.slip(slip_mm)
    moments = watch(camera, calibration.tracker(), FRESH)
    assert tracked_share(moments) > 0.95
    assert error_deg(moments) < 1.5
    assert not any(moment.reading.drifted for moment in moments)
