"""One picture from a camera, as the tracker reads it."""

from array import array
from struct import pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..kernels.viper import ptr8

# A frame's `layout`, for kernels: its size, the order of its colours, and the last box that was made grey.
WIDTH, HEIGHT, STRIDE, ORDER, LEFT, TOP, RIGHT, BOTTOM = range(8)
GREY, RGB, BGR = range(3)


class Optics:
    """A pinhole camera in a frame's own pixels. A sensor crop changes these and no calibration."""

    def __init__(self, focal_px: float, centre_x: float, centre_y: float) -> None:
        self.focal_px = focal_px
        self.centre_x = centre_x
        self.centre_y = centre_y


class Frame:
    """Grey pixels in one flat, contiguous buffer, with rows `stride` bytes apart.

    `optics` is None where the focal length is unknown; training then fits it.
    """

    rgb: "Any" = None  # the (H, W, 3) picture, where there is colour
    colours: "ptr8" = bytearray(0)  # the same, as kernels read it

    def __init__(
        self,
        pixels: "ptr8",
        width: int,
        height: int,
        stride: int,
        captured_ns: int,
        optics: "Optics | None" = None,
    ) -> None:
        self.pixels = pixels
        self.width = width
        self.height = height
        self.stride = stride
        self.layout = array("I", pack("8I", width, height, stride, GREY, 0, 0, 0, 0))  # the quickest way
        self.captured_ns = captured_ns
        self.optics = optics

    def ensure_grey(self, left: int, top: int, right: int, bottom: int) -> None:
        """Make `pixels` valid inside this box. A colour frame converts only what is asked for."""
