import math

import pytest

from gazelet.analysis.evaluation import evaluate
from gazelet.errors import GazeletError
from gazelet.records.sample import Sample
from gazelet.screen import Screen
from gazelet.training.samples import TargetSample

SCREEN = Screen(1000, 800, 500, 400)


def looks_at_the_middle(*misses_px):
    """Each is how far right the gaze fell, or a state without gaze. They are 0.5 s apart."""
    samples = [
        Sample(0, 0, miss)
        if isinstance(miss, str)
        else Sample(0, 0, "tracking", raw_x_px=500 + miss, raw_y_px=400)
        for miss in misses_px
    ]
    return [TargetSample(0, index / 2, 500, 400, sample) for index, sample in enumerate(samples)]


def test_figures_match_those_worked_by_hand():
    result = evaluate(looks_at_the_middle(999, 999, 30, "blink", 70, "no_head"), SCREEN, 500)
    assert (result.frame_count, result.tracked_share) == (3, 2 / 3)
    assert (result.mean.px, result.mean.mm, result.p95.px) == (50, 25, 70)
    assert result.mean.deg == pytest.approx(math.degrees(math.atan(15 / 500) + math.atan(35 / 500)) / 2)
    assert (result.sample_to_sample.px, result.scatter.px) == (40, 20)
    assert result.window_shares == {80: 1 / 3, 120: 1 / 3, 160: 2 / 3, 200: 2 / 3}
    assert result.verdict == "fair"


def test_what_cannot_be_known_is_left_out():
    result = evaluate(looks_at_the_middle(3), Screen(1000, 800))
    assert (result.mean.px, result.mean.mm, result.mean.deg, result.scatter) == (3, None, None, None)
    assert result.verdict == "good"


@pytest.mark.parametrize(("state", "cause"), [("no_head", "has gaze"), ("other_camera", "another camera")])
def test_no_gaze_at_all_names_its_cause(state, cause):
    with pytest.raises(GazeletError, match=cause):
        evaluate(looks_at_the_middle(state), SCREEN)
