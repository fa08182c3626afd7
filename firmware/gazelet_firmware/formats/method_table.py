"""The tracking methods, one row each. Other code asks a row what it needs, and never tests a name."""

from .parameters import INPUTS
from .quantized_network import PATCH_LIMIT, VALUE_LIMIT

STRIP_PX = (100, 500)  # the strip's narrowest and widest in a frame
BRIGHTNESS = (40, 215)  # the least and most grey level around the eyes

# An eye's patches: columns, rows, and the step in crop pixels. The first three feed landmark regressors.
COARSE_PATCH, ANCHOR_PATCH, IRIS_PATCH, LIDS_PATCH = (16, 9, 3.0), (24, 14, 2.0), (20, 12, 1.0), (28, 12, 2.0)
# Their networks' outputs. Iris and lids add the appearance residual: x, y with both eyes, then x, y alone.
MOVE_X, MOVE_Y, CORRELATION, RESIDUAL = range(4)
# The face paper has a template for each eye instead, as one linear unit's weights: columns and rows.
EYE_TEMPLATE = (44, 22)

# A network's shape: inputs, outputs, and the limit of an input.
_GAZE = [(INPUTS, 2, VALUE_LIMIT)]
_EYE = [
    (columns * rows, RESIDUAL + extra, PATCH_LIMIT)
    for (columns, rows, _), extra in ((COARSE_PATCH, 0), (ANCHOR_PATCH, 0), (IRIS_PATCH, 4), (LIDS_PATCH, 4))
]
_FACE_PAPER = [(400, 100, VALUE_LIMIT)] + 2 * [(EYE_TEMPLATE[0] * EYE_TEMPLATE[1], 1, PATCH_LIMIT)]


class Method:
    def __init__(
        self,
        name: str,
        crop_counts: "tuple[int, ...]",
        network_shapes: "list[tuple[int, int, int]]",
        wears_strip: bool = False,
        baseline: bool = False,
        needs_colour: bool = False,
        head_plan: str = "",
        demo_plan: str = "standard",
    ) -> None:
        self.name = name
        self.crop_counts = crop_counts  # that an observation may have
        self.network_shapes = network_shapes  # of a model
        self.wears_strip = wears_strip
        self.baseline = baseline  # a paper's method as published
        self.needs_colour = needs_colour
        self.head_plan = head_plan  # the one calibration plan after which a baseline allows head movement
        self.demo_plan = demo_plan
        self.has_surface = not (wears_strip or baseline)  # Its model holds the face's surface.


# A stored model holds its row's index, so add new rows at the end.
_ROWS = (
    Method("strip", (2,), _GAZE + 2 * _EYE, wears_strip=True),
    Method("strip-classic", (0,), _GAZE, wears_strip=True, baseline=True, head_plan="grid"),
    Method("face", (2, 3), _GAZE + 2 * _EYE),
    Method("face-classic", (2,), _FACE_PAPER, baseline=True, needs_colour=True, demo_plan="pursuit"),
)
METHODS = tuple(row.name for row in _ROWS)
METHOD_TABLE = {row.name: row for row in _ROWS}


def wears_strip(method: str) -> bool:
    """The name may come from a device with later firmware, and so have no row."""
    return method in METHOD_TABLE and METHOD_TABLE[method].wears_strip


def follows_head(method: str, plan_name: "str | None" = None) -> bool:
    """Whether the head may move after a calibration by this plan."""
    row = METHOD_TABLE.get(method)
    return row is None or not row.baseline or plan_name == row.head_plan
