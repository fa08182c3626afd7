import pytest

from gazelet.keyboard.call_gesture import SlowBlinks
from gazelet.records.sample import Sample


def calls(spells):
    """Each spell is a state, whether a pupil is seen, and seconds."""
    gesture, frames = SlowBlinks(), [spell for spell in spells for _ in range(round(30 * spell[2]))]
    samples = [Sample(number / 30, number, state) for number, (state, _, _) in enumerate(frames)]
    for sample, (_, seen, _) in zip(samples, frames, strict=True):
        if seen:
            sample.left_x_px = sample.left_y_px = 100.0
    return sum(map(gesture.completed, samples))


SHUT, OPEN = ("blink", False, 1), ("tracking", True, 0.6)


@pytest.mark.parametrize(
    "spells",
    [
        [SHUT, OPEN] * 4,
        [SHUT, OPEN] * 9,
        [SHUT, ("eyes_lost", True, 0.6)] * 4,
        [SHUT, ("blink", True, 0.6)] * 4,
        [("blink", False, 0.4), ("tracking", True, 0.03), ("eyes_lost", False, 0.6), OPEN] * 4,
    ],
    ids=["four", "going on does not stop it again", "no gaze", "tired lids", "misread frames"],
)
def test_four_slow_blinks_call_once(spells):
    assert calls(spells) == 1


@pytest.mark.parametrize(
    "spells",
    [
        [SHUT, OPEN] * 3,
        [("blink", False, 0.3), OPEN] * 20,
        [SHUT, ("tracking", True, 2)] * 20,
        [("blink", False, 3), OPEN] * 20,
        [("eyes_lost", False, 1), OPEN] * 20,
        [SHUT, ("no_head", False, 0.6)] * 20,
    ],
    ids=["three", "natural", "far apart", "dozing", "lost eyes", "lost head"],
)
def test_other_blinking_does_not(spells):
    assert calls(spells) == 0
