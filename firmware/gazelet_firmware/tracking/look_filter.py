"""Fits miss = offset + gains @ gaze to confirmed looks, of which some are wrong and some follow a jump.

Bayesian online changepoint detection (Adams and MacKay 2007). Each hypothesis is a Kalman filter over the
looks since one possible jump, and skips those that are more likely wrong than right. So one odd look
changes nothing, and two that agree do. Lengths are in screen diagonals, from the screen's centre: on a
24-inch screen at 60 cm, a degree is 0.017.
"""

import math

MAX_OFFSET, MAX_GAIN = 0.3, 0.4
# A jump's kinds: their shares, and the standard deviations of their offset, gains and later looks.
_JUMPS = (
    (0.25, (0.017, 0.035, 0.011)),
    (0.25, (0.04, 0.06, 0.025)),
    (0.25, (0.2, 0.12, 0.015)),
    (0.25, (0.07, 0.1, 0.06)),
)
# A careful look is exact. Wide gains are kept rare, so that it takes several dots to believe in them.
_DELIBERATE_JUMPS = (
    (0.32, (0.02, 0.03, 0.008)),
    (0.32, (0.06, 0.06, 0.012)),
    (0.32, (0.2, 0.12, 0.015)),
    (0.04, (0.08, 0.2, 0.012)),
)
_SOUND = (0.003, 0.008, 0.012)  # a calibration that still fits
_JUMP_CHANCE, _FRESH_JUMP_CHANCE, _WRONG_CHANCE = 0.005, 0.7, 0.15
_WRONG_SPREADS = (0.05, 0.25)  # a neighbouring button, or anywhere
_WANDER = (0.0008, 0.001, 0.001)  # of the offset and the gains between two looks, which is the forgetting
_KEPT = 6  # hypotheses, besides the newest jumps
MAX_HYPOTHESES = _KEPT + len(_JUMPS)

# A hypothesis is a list: its weight, a look's variance, three terms for x and three for y (offset, gain on
# x, gain on y), and the 3 x 3 covariance that both share.
WEIGHT, VARIANCE, TERMS, COVARIANCE, SIZE = 0, 1, 2, 8, 17


def sound_calibration() -> "list[list[float]]":
    return [_hypothesis(1.0, [0.0] * 6, _SOUND)]


def estimate(hypotheses: "list[list[float]]") -> "list[float]":
    """The six terms. Weights are squared, or each wrong look would tug at the pointer a little."""
    total = sum(each[WEIGHT] ** 2 for each in hypotheses)
    terms = [sum(each[WEIGHT] ** 2 * each[TERMS + at] for each in hypotheses) / total for at in range(6)]
    limits = (MAX_OFFSET, MAX_GAIN, MAX_GAIN) * 2
    return [min(max(term, -limit), limit) for term, limit in zip(terms, limits)]


def update(
    hypotheses: "list[list[float]]",
    gaze: "tuple[float, float]",
    miss: "tuple[float, float]",
    fresh: bool,
    deliberate: bool,
    noise: float = 0.0,
) -> "tuple[list[list[float]], bool]":
    """The hypotheses after a look, and whether the best of them believes it. A jump is expected
    if the look is `fresh`, the first of a sitting, or `deliberate`. No look is taken to be more exact
    than `noise`, which matters on a small screen."""
    inputs, terms = (1.0, gaze[0], gaze[1]), estimate(hypotheses)
    error = _squared_error(terms, inputs, miss)
    wrong = _WRONG_CHANCE * sum(_density(error, spread**2) for spread in _WRONG_SPREADS) / len(_WRONG_SPREADS)
    chance = _FRESH_JUMP_CHANCE if fresh or deliberate else _JUMP_CHANCE
    jumps = _DELIBERATE_JUMPS if deliberate else _JUMPS
    # Gains outlast a jump in part: some are the calibration's own, and some were the last sitting's.
    # A deliberate look mends the sitting that is under way, so there they stay.
    start = [term / 2 if at % 3 and not deliberate else term for at, term in enumerate(terms)]
    old = [_observe(each, inputs, miss, noise, wrong, 1 - chance) for each in hypotheses]
    new = [
        _observe(_hypothesis(chance * share, start, jump), inputs, miss, noise, 0, 1) for share, jump in jumps
    ]
    ranked = sorted(sorted(old, reverse=True)[:_KEPT] + new, reverse=True)
    total = sum(each[WEIGHT] for each, _ in ranked)
    for each, _ in ranked:
        each[WEIGHT] /= total
    return [each for each, _ in ranked], ranked[0][1]


def _hypothesis(weight: float, terms: "list[float]", spreads: "tuple[float, float, float]") -> "list[float]":
    offset, gain, noise = spreads
    return [weight, noise**2] + terms + [offset**2, 0, 0, 0, gain**2, 0, 0, 0, gain**2]


def _observe(
    before: "list[float]",
    inputs: "tuple[float, ...]",
    miss: "tuple[float, float]",
    noise: float,
    wrong: float,
    prior: float,
) -> "tuple[list[float], bool]":
    """One Kalman step. `wrong` is the likelihood that the look is a wrong one."""
    after = list(before)
    for row in range(3):
        after[COVARIANCE + 4 * row] += _WANDER[row] ** 2
    spread = [_dot(after, COVARIANCE + 3 * row, inputs) for row in range(3)]
    variance = max(after[VARIANCE], noise**2) + abs(_dot(spread, 0, inputs))
    right = (1 - _WRONG_CHANCE) * _density(_squared_error(after[TERMS:COVARIANCE], inputs, miss), variance)
    after[WEIGHT] *= prior * (right + wrong)
    if right <= wrong:
        return after, False
    errors = [miss[axis] - _dot(after, TERMS + 3 * axis, inputs) for axis in range(2)]
    for row in range(3):
        gain = spread[row] / variance
        for axis in range(2):
            after[TERMS + 3 * axis + row] += gain * errors[axis]
        for column in range(3):
            after[COVARIANCE + 3 * row + column] -= gain * spread[column]
    return after, True


def _dot(numbers: "list[float]", at: int, inputs: "tuple[float, ...]") -> float:
    return numbers[at] * inputs[0] + numbers[at + 1] * inputs[1] + numbers[at + 2] * inputs[2]


def _squared_error(terms: "list[float]", inputs: "tuple[float, ...]", miss: "tuple[float, float]") -> float:
    return (miss[0] - _dot(terms, 0, inputs)) ** 2 + (miss[1] - _dot(terms, 3, inputs)) ** 2


def _density(squared_error: float, variance: float) -> float:
    """Of a round Gaussian in the plane, without its constant factor. Never 0, even in single precision."""
    return math.exp(-min(squared_error / variance / 2, 50)) / variance
