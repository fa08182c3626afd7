"""One person's seekers, which find their iris and their socket in an eye's picture."""

from ..buffers import halfwords
from ..kernels.spots import blur
from ..model import COARSE_PATCH, IRIS_PATCH, LIKENESS, LOOKS, SOCKET_PATCH
from ..observation import PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_SIZE, PICTURE_STEP_MM
from ..patch import Seeker
from .geometry import IRIS, SHIFT, SOCKET

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

CENTRE_X, CENTRE_Y = (PICTURE_COLUMNS - 1) / 2, (PICTURE_ROWS - 1) / 2
LOOK_UNIT_PX = 64.0


class Softener:
    """The socket's patches are coarser than the picture, and would catch its noise and lashes unblurred."""

    def __init__(self) -> None:
        self.pixels = bytearray(PICTURE_SIZE)
        self._across = halfwords(PICTURE_SIZE + 4 * PICTURE_COLUMNS)

    def soften(self, picture: bytearray) -> bytearray:
        blur(picture, PICTURE_COLUMNS, PICTURE_ROWS, self._across, self.pixels)
        return self.pixels


class EyeSeekers:
    def __init__(self, coarse: "array[int]", socket: "array[int]", iris: "array[int]") -> None:
        self._coarse = Seeker(COARSE_PATCH[0], COARSE_PATCH[1], coarse)
        self._socket = Seeker(SOCKET_PATCH[0], SOCKET_PATCH[1], socket)
        self._iris = Seeker(IRIS_PATCH[0], IRIS_PATCH[1], iris)
        self.socket_patch = self._socket.patch  # the one that the looks come from
        self._softener = Softener()
        for seeker in (self._coarse, self._socket):
            seeker.aim(self._softener.pixels, PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_COLUMNS)

    def measure(self, picture: bytearray, eyes: "array[float]", at: int) -> "tuple[float, float]":
        """From an eye record's SOCKET, set its IRIS and SHIFT. Returns the likeness of iris and socket."""
        self._softener.soften(picture)
        self._iris.aim(picture, PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_COLUMNS)
        x, y = self._iris.seek(CENTRE_X, CENTRE_Y, IRIS_PATCH[2], 0.0, 4, 0.08)
        eyes[at + IRIS], eyes[at + IRIS + 1] = (
            (x - CENTRE_X) * PICTURE_STEP_MM,
            (y - CENTRE_Y) * PICTURE_STEP_MM,
        )
        start_x = CENTRE_X + eyes[at + SOCKET] / PICTURE_STEP_MM
        start_y = CENTRE_Y + eyes[at + SOCKET + 1] / PICTURE_STEP_MM
        x, y = self._coarse.seek(start_x, start_y, COARSE_PATCH[2], 0.0, 3, 0.3)
        x, y = self._socket.seek(x, y, SOCKET_PATCH[2], 0.0, 3, 0.06)
        eyes[at + SHIFT], eyes[at + SHIFT + 1] = (
            (x - start_x) * PICTURE_STEP_MM,
            (y - start_y) * PICTURE_STEP_MM,
        )
        return self._iris.output(LIKENESS), self._socket.output(LIKENESS)

    def look(self, index: int) -> float:
        """In screen pixels."""
        return self._socket.output(LOOKS + index) * LOOK_UNIT_PX
