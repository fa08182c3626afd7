"""Whether an eye is still on its own side of the picture. No face is symmetric, so a mirror shows.

preference = correlation with its own template - correlation with the other eye's, of the skin's fine detail:
a Laplacian, clipped so that rims and shadows count no more than creases and freckles.
"""

import math

from ...formats.eye_networks import TEMPLATE_COLUMNS, TEMPLATE_ROWS
from ...kernels.viper import compiled, ptr8

_CLIP = 24
_ALONG, _DOWN = 4, 4 * TEMPLATE_COLUMNS  # two pixels, in two channels
_OPENING_COLUMNS, _OPENING_ROWS = 12, 7  # The eye itself, which moves, lies further in than these.


@compiled
def _detail(inputs: ptr8, at: int) -> int:
    around = inputs[at - _ALONG] + inputs[at + _ALONG] + inputs[at - _DOWN] + inputs[at + _DOWN]
    return int(min(max(4 * inputs[at] - around, -_CLIP), _CLIP))


@compiled
def side_preference(inputs: ptr8, other_inputs: ptr8) -> float:
    """Both are the anchor network's inputs: a window and a template, pixel by pixel."""
    product = squares = template_squares = 0
    for row in range(2, TEMPLATE_ROWS - 2):
        beside_opening = _OPENING_ROWS <= row < TEMPLATE_ROWS - _OPENING_ROWS
        for column in range(2, TEMPLATE_COLUMNS - 2):
            if beside_opening and _OPENING_COLUMNS <= column < TEMPLATE_COLUMNS - _OPENING_COLUMNS:
                continue
            at = 2 * (row * TEMPLATE_COLUMNS + column)
            seen, own, other = _detail(inputs, at), _detail(inputs, at + 1), _detail(other_inputs, at + 1)
            product += seen * (own - other)
            squares += seen * seen
            template_squares += own * own + other * other
    return product / math.sqrt(float(squares) * template_squares / 2 + 1)
