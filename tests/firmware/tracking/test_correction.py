"""The person is an error model: an offset, gains, a ripple of 0.3 degrees, and an aim that is 0.4 out."""

import contextlib
import math
import random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelet_firmware.tracking.correction import DOUBTED, NO_GAZE, RESTLESS, TOO_FAR, USED, Correction

DEGREE_PX = 38
FRAME_NS = 33_333_333
SEEDS = range(12)


class Sitting:
    def __init__(self, seed, offset_deg=0.0, gain=0.0):
        self.chance, self.correction, self.now_ns = random.Random(seed), Correction(1920, 1080), 0
        self.gains = [self.chance.gauss(0, gain) for _ in range(2)]
        self.phases = [self.chance.uniform(0, math.tau) for _ in range(4)]
        self.shift(offset_deg)

    def shift(self, degrees):
        self.offset = self.step(degrees)

    def step(self, degrees):
        angle = self.chance.uniform(0, math.tau)
        return degrees * DEGREE_PX * math.cos(angle), degrees * DEGREE_PX * math.sin(angle)

    def gaze(self, x, y):
        ripple = [
            16 * math.sin(x / 200 + self.phases[at]) * math.sin(y / 170 + self.phases[at + 1])
            for at in (0, 2)
        ]
        return (
            x + self.offset[0] + self.gains[0] * (x - 960) + ripple[0],
            y + self.offset[1] + self.gains[1] * (y - 540) + ripple[1],
        )

    def rest(self, x, y, frame_count=12):
        for _ in range(frame_count):
            self.now_ns += FRAME_NS
            self.correction.apply(
                *(self.chance.gauss(part, 10) for part in self.gaze(x, y)), self.now_ns, 0.0
            )

    def look(self, wrong_by_deg=0.0, deliberate=False):
        x, y = self.chance.uniform(0, 1920), self.chance.uniform(0, 1080)
        self.rest(*(self.chance.gauss(part, 0.4 * DEGREE_PX) for part in (x, y)))
        across, down = self.step(wrong_by_deg)
        return self.correction.confirm(x + across, y + down, self.now_ns, deliberate=deliberate)

    def error_deg(self):
        places = [(x, y) for x in range(120, 1920, 340) for y in range(90, 1080, 300)]
        return fmean(math.dist(at, self.correction.corrected(*self.gaze(*at))) for at in places) / DEGREE_PX

    def errors_deg(self, count, wrong_deg=(0, 0)):
        """After each look, of which one in five is wrong by so much."""
        errors = []
        for _ in range(count):
            wrong = self.chance.random() < 0.2
            self.look(wrong * self.chance.uniform(*wrong_deg))
            errors.append(self.error_deg())
        return errors


def test_three_looks_give_most_of_what_thirty_do():
    sittings = [Sitting(seed, 2, 0.03) for seed in range(40)]
    before = fmean(each.error_deg() for each in sittings)
    errors = [each.errors_deg(30) for each in sittings]
    three, thirty = (fmean(each[count - 1] for each in errors) for count in (3, 30))
    print(f"{before:.2f} deg, {three:.2f} after three looks, {thirty:.2f} after thirty")
    assert before - three > 0.75 * (before - thirty)
    assert thirty < 0.5


@pytest.mark.parametrize("wrong_deg", [(1, 3), (2, 6), (5, 25)])
def test_one_wrong_look_in_five_costs_under_a_fifth_of_a_degree(wrong_deg):
    right, wrong = (
        fmean(fmean(Sitting(seed, 1.5, 0.03).errors_deg(60, each)[2:]) for seed in SEEDS)
        for each in ((0, 0), wrong_deg)
    )
    print(f"{right:.2f} deg with none wrong, and {wrong:.2f}")
    assert wrong < right + 0.2


def test_an_hour_of_learning_costs_a_sound_calibration_under_a_tenth_of_a_degree():
    costs = []
    for seed in SEEDS:
        sitting = Sitting(seed)
        costs.append(-sitting.error_deg() + fmean(sitting.errors_deg(360)))  # a click every ten seconds
    print(f"it cost {fmean(costs):.3f} deg, and at most {max(costs):.3f}")
    assert max(costs) < 0.1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_jump_is_believed_from_two_looks_or_one_deliberate_one(seed):
    sitting = Sitting(seed, 1)
    sitting.errors_deg(20)
    sitting.shift(8)
    assert (sitting.look(), sitting.error_deg() > 6) == (DOUBTED, True)
    assert (sitting.look(), sitting.error_deg() < 4) == (USED, True)
    assert sitting.errors_deg(3)[-1] < 1
    sitting.offset = 0, 0
    assert (sitting.look(deliberate=True), sitting.error_deg() < 2) == (USED, True)


def test_a_look_needs_steady_gaze_at_its_time_and_within_reach():
    sitting = Sitting(0)
    confirm = sitting.correction.confirm
    assert confirm(500, 500, 0) == NO_GAZE
    sitting.rest(500, 500)
    looked_ns = sitting.now_ns
    assert [confirm(x, 500, looked_ns) for x in (1900, math.nan, math.inf)] == [TOO_FAR] * 3
    for step in range(330):
        sitting.rest(100 + 400 * (step % 5), 500, 1)
    assert (confirm(500, 500, sitting.now_ns), sitting.correction.to_bytes()) == (RESTLESS, b"")
    assert confirm(600, 500, looked_ns) == USED
    sitting.rest(900, 900, 100)
    assert confirm(600, 500, looked_ns) == NO_GAZE


@given(st.lists(st.tuples(*[st.floats(-2000, 4000)] * 4, st.booleans()), max_size=30))
def test_no_looks_move_the_gaze_without_bound_and_the_bytes_restore_it(looks):
    correction, restored = Correction(1920, 1080), Correction(1920, 1080)
    for second, (x, y, across, down, deliberate) in enumerate(looks):
        correction.apply(x, y, second * 10**9, 0.0)
        correction.confirm(x + across / 4, y + down / 4, second * 10**9, deliberate=deliberate)
    assert math.dist(correction.corrected(960, 540), (960, 540)) < 940
    assert all(abs(term) <= 0.4 for at, term in enumerate(correction.terms) if at % 3)
    restored.load(correction.to_bytes())
    assert restored.terms == pytest.approx(correction.terms, abs=0.01)


@given(st.integers(0, 200), st.binary(max_size=8), st.booleans())
def test_damaged_bytes_are_refused_or_harmless(at, damage, cut):
    sitting = Sitting(0, 2)
    sitting.look()
    packed = sitting.correction.to_bytes()
    with contextlib.suppress(ValueError):
        sitting.correction.load(packed[:at] + damage + (b"" if cut else packed[at + len(damage) :]))
    sitting.look()
    assert sitting.error_deg() < 40
