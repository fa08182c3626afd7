"""One person's seekers, which find their iris and their socket in an eye's picture."""

from ..buffers import halfwords
from ..kernels.spots import blur
from ..model import COARSE_PATCH, IRIS_PATCH, LIKENESS, LOOKS, SOCKET_PATCH
from ..observation import PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_SIZE
from ..patch import PictureSeeker
from .geometry import IRIS, SHIFT, SOCKET

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_SETTLED = 4500  # a fifteenth of a sample, Q16
_NEAR_MM = 0.8  # Within this, the fine seeker needs no help from the coarse one.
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
        self._coarse = PictureSeeker(*COARSE_PATCH, coarse)
        self._socket = PictureSeeker(*SOCKET_PATCH, socket)
        self._iris = PictureSeeker(*IRIS_PATCH, iris)
        self._softener = Softener()
        self.socket_patch = self._socket.patch  # the one that the looks come from

    def measure(self, picture: bytearray, eyes: "array[float]", at: int) -> "tuple[float, float]":
        """From an eye record's SOCKET, set its IRIS and SHIFT. Returns the likeness of iris and socket."""
        eyes[at + IRIS], eyes[at + IRIS + 1] = self._iris.seek(picture, 0.0, 0.0, 4, _SETTLED)
        soft, start_x, start_y = self._softener.soften(picture), eyes[at + SOCKET], eyes[at + SOCKET + 1]
        x, y = self._socket.seek(soft, start_x, start_y, 3, _SETTLED)
        if abs(x - start_x) + abs(y - start_y) > _NEAR_MM:
            x, y = self._coarse.seek(soft, start_x, start_y, 3, 5 * _SETTLED)
            x, y = self._socket.seek(soft, x, y, 3, _SETTLED)
        eyes[at + SHIFT], eyes[at + SHIFT + 1] = x - start_x, y - start_y
        return self._iris.output(LIKENESS), self._socket.output(LIKENESS)

    def look(self, index: int) -> float:
        """In screen pixels."""
        return self._socket.output(LOOKS + index) * LOOK_UNIT_PX
