"""numpy pictures as frames for the tracker."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from gazelet.errors import GazeletError
from gazelet_firmware.imaging.frame import RGB, Frame, Optics

Image = NDArray[np.uint8]
MAX_SIDE_PX = 8192


class GreyFirstFrame(Frame):
    """A grey frame whose colours cost nothing until a method asks for them."""

    def __init__(self, grey: Frame, get_rgb: Callable[[], object]) -> None:
        super().__init__(grey.pixels, grey.width, grey.height, grey.stride, grey.captured_ns, grey.optics)
        self._get_rgb = get_rgb

    @cached_property
    def rgb(self) -> object:
        return self._get_rgb()


@cache
def _colour_frame() -> "Callable[[Image, int, int, Optics | None], Frame]":
    # Imported late: it loads numba, which reading and writing pictures does not need.
    from gazelet_firmware.imaging.colour_frame import ColourFrame

    return ColourFrame


def require_size(width: int, height: int) -> None:
    if width > MAX_SIDE_PX or height > MAX_SIDE_PX:
        raise GazeletError(f"The picture is {width} x {height} px. Scale it to at most {MAX_SIDE_PX} a side.")


def to_frame(image: Image, captured_ns: int, focal_px: float | None = None, order: int = RGB) -> Frame:
    """Wrap a uint8 grey (H, W) or colour (H, W, 3) picture."""
    image = np.asarray(image)
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise GazeletError(
            f"The picture is {image.dtype} with shape {image.shape}. "
            "Pass a uint8 array, grey (H, W) or RGB (H, W, 3)."
        )
    height, width = image.shape[:2]
    require_size(width, height)
    optics = Optics(focal_px, (width - 1) / 2, (height - 1) / 2) if focal_px else None
    if image.ndim == 3:
        return _colour_frame()(np.ascontiguousarray(image), order, captured_ns, optics)
    return Frame(np.ascontiguousarray(image).reshape(-1), width, height, width, captured_ns, optics)
