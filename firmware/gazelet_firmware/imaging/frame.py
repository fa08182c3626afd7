"""One picture from a camera, as the tracker reads it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..kernels.viper import ptr8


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
    all_grey = True  # all of `pixels` is valid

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
        self.captured_ns = captured_ns
        self.optics = optics

    def ensure_grey(self, left: int, top: int, right: int, bottom: int) -> None:
        """Make `pixels` valid inside this box. A colour frame converts only what is asked for."""
