import numpy as np
import pytest

from gazelet_firmware.tracking.gaze.fixation_filter import FixationFilter

NOISE_PX = 4.0


def steadied(points, rate_hz=30):
    steadier = FixationFilter(NOISE_PX)
    return np.array(
        [steadier.update(x, y, int(1e9 * index / rate_hz)) for index, (x, y) in enumerate(points)]
    )


def jitter(count, scale=1.0):
    """The noise is the typical distance from the fixation's centre."""
    return np.random.default_rng(0).normal(0, scale * NOISE_PX / 1.2, (count, 2))


@pytest.mark.parametrize("scale", [1, 3], ids=["as calibrated", "in dimmer light"])
@pytest.mark.parametrize("rate_hz", [30, 120])
def test_a_fixation_is_steadied(rate_hz, scale):
    raw = 100 + jitter(600, scale)
    assert steadied(raw, rate_hz)[300:].std() < 0.45 * raw.std()


@pytest.mark.parametrize("rate_hz", [5, 15, 30, 120])
@pytest.mark.parametrize("path", [[], [150.0], [60.0, 200.0, 280.0]], ids=len)
def test_a_saccade_is_followed_at_most_one_frame_late(path, rate_hz):
    true = np.array([(x, 0) for x in [0.0] * 20 + path + [300.0] * 20])
    smooth = steadied(true + jitter(len(true)), rate_hz)
    on_time, late = (np.hypot(*(smooth[1:] - each).T) for each in (true[1:], true[:-1]))
    assert np.minimum(on_time, late).max() < 3 * NOISE_PX


def test_one_wild_sample_is_ignored():
    assert not steadied([(0, 0)] * 10 + [(200, 0)] + [(0, 0)] * 5).any()


def test_a_slow_pursuit_is_not_left_behind():
    true = np.column_stack([np.arange(100) * 3.0, np.zeros(100)])
    assert np.abs(steadied(true) - true).max() < 5 * NOISE_PX


@pytest.mark.parametrize("time_s", [5.0, -1.0], ids=["a gap", "a clock set back"])
def test_it_starts_afresh_after(time_s):
    steadier = FixationFilter(NOISE_PX)
    for index in range(10):
        steadier.update(0, 0, index * 10**9 // 30)
    assert steadier.update(8, 300, int(1e9 * time_s)) == (8, 300)
