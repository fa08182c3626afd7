"""Small pictures for property tests."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)


@st.composite
def pictures(draw, least=(2, 2), most=(24, 24), depth=()):
    """Noise, black and white specks, one grey, or noisy stripes; sizes are (height, width)."""
    shape = (*(draw(st.integers(low, high)) for low, high in zip(least, most, strict=True)), *depth)
    random = np.random.default_rng(draw(seeds))
    kind = draw(st.sampled_from(["noise", "specks", "plain", "stripes"]))
    if kind == "noise":
        return random.integers(0, 256, shape, np.uint8)
    if kind == "specks":
        return 255 * random.integers(0, 2, shape, np.uint8)
    if kind == "plain":
        return np.full(shape, draw(st.sampled_from([0, 1, 128, 255])), np.uint8)
    rows = np.indices(shape)[0] // draw(st.integers(1, 5)) % 2
    return (230 * rows + random.integers(0, 26, shape)).astype(np.uint8)
