"""Region proposals for the eye detector: peaks of a dark-disc filter, with non-maximum suppression."""

from ...imaging.frame import Frame
from ...imaging.patch import LOG_LUT, Patch
from ...kernels.blobs import iris_scores, take_peak
from ...kernels.buffers import halfwords
from ...kernels.filters import binomial_3x1

_BORDER = 8


class Proposals:
    """The likeliest irises in a window of the given size in millimetres, best first."""

    def __init__(self, width_mm: int, height_mm: int) -> None:
        self._patch = patch = Patch(width_mm + 2 * _BORDER, height_mm + 2 * _BORDER, LOG_LUT)
        self._soft = bytearray(len(patch.pixels))
        self._scores = halfwords(len(patch.pixels))

    def survey(self, frame: Frame, x: float, y: float, step_x: float, step_y: float) -> None:
        patch = self._patch
        patch.cut(frame, x, y, step_x, step_y)
        binomial_3x1(patch.pixels, patch.columns, patch.rows, self._soft)
        iris_scores(self._soft, patch.columns, patch.rows, self._scores)

    def take(self) -> "tuple[float, float] | None":
        patch = self._patch
        columns = patch.columns
        peak = take_peak(self._scores, columns, _BORDER, _BORDER, columns - _BORDER, patch.rows - _BORDER)
        return None if peak < 0 else patch.in_frame(peak % columns, peak // columns)
