"""One person's seekers, which find their iris and their socket in an eye's picture."""

from ..buffers import ZERO32, halfwords
from ..kernels.network import home_in
from ..kernels.spots import blur
from ..kernels.viper import Floats, compiled, ptr16, ptr32
from ..model import COARSE_PATCH, IRIS_PATCH, LIDS_PATCH, LIKENESS, LOOKS, SOCKET_PATCH
from ..observation import PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_SIZE, PICTURE_STEP_MM
from ..patch import Seeker, lay_grid
from . import geometry
from .geometry import IRIS, LIKENESSES, SHIFT, SOCKET

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

_STEPS_A_MM = 16384 / PICTURE_STEP_MM
_FARTHEST_MM = 20.0
_SETTLED = 4500  # a fifteenth of a sample, Q16
_NEAR_MM = 0.8  # Within this, the fine seeker needs no help from the coarse one.
LOOK_UNIT_PX = 64.0


class Softener:
    """The socket's patches are coarser than the picture, and would catch its noise and lashes unblurred."""

    def __init__(self) -> None:
        self.pixels = bytearray(PICTURE_SIZE)
        self._across = halfwords(2 * PICTURE_SIZE + 4 * PICTURE_COLUMNS)

    def soften(self, picture: bytearray) -> bytearray:
        blur(picture, PICTURE_COLUMNS, PICTURE_ROWS, self._across, self.pixels)
        return self.pixels


def _make_seeker(patch: "tuple[int, int, float]", program: "array[int]") -> Seeker:
    columns, rows, step = patch
    seeker = Seeker(columns, rows, program)
    seeker.shape[0], seeker.shape[1], seeker.shape[2] = PICTURE_COLUMNS, PICTURE_ROWS, PICTURE_COLUMNS
    lay_grid(seeker.grid, 0.0, 0.0, step, 0.0, 1.0, columns, rows)
    return seeker


@compiled
def _start(shape: ptr16, grid: ptr32, x_mm: float, y_mm: float) -> None:
    """Centre a patch on a place in the picture."""
    for axis in range(2):
        mm = min(max(y_mm if axis else x_mm, -_FARTHEST_MM), _FARTHEST_MM)
        edge = (shape[axis] - 1) * 8192 - (shape[3 + axis] - 1) * (grid[2] - ZERO32) // 2
        grid[axis] = ZERO32 + 32 + edge + (int(mm * _STEPS_A_MM) if mm == mm else 0)


@compiled
def _place(shape: ptr16, grid: ptr32, axis: int) -> float:
    edge = (shape[axis] - 1) * 8192 - (shape[3 + axis] - 1) * (grid[2] - ZERO32) // 2
    return float(grid[axis] - ZERO32 - 32 - edge) / _STEPS_A_MM


@compiled
def _note_iris(shape: ptr16, grid: ptr32, sums: ptr32, eyes: Floats, at: int) -> None:
    eyes[at + IRIS], eyes[at + IRIS + 1] = _place(shape, grid, 0), _place(shape, grid, 1)
    eyes[at + LIKENESSES] = (sums[LIKENESS] - ZERO32) / 65536


@compiled
def _note_looks(iris_sums: ptr32, lids_sums: ptr32, eyes: Floats, at: int) -> None:
    for i in range(4):
        total = iris_sums[LOOKS + i] - ZERO32 + lids_sums[LOOKS + i] - ZERO32
        eyes[at + geometry.LOOKS + i] = total / 65536 * LOOK_UNIT_PX


@compiled
def _start_between(shape: ptr16, grid: ptr32, eyes: Floats, at: int) -> None:
    """Between the socket, its place by the pose and the iris, whose errors then average out."""
    x = 0.65 * (eyes[at + SOCKET] + eyes[at + SHIFT] / 2) + 0.35 * eyes[at + IRIS]
    y = 0.65 * (eyes[at + SOCKET + 1] + eyes[at + SHIFT + 1] / 2) + 0.35 * eyes[at + IRIS + 1]
    _start(shape, grid, x, y)


@compiled
def _note_socket(shape: ptr16, grid: ptr32, sums: ptr32, eyes: Floats, at: int) -> float:
    """Returns the size of its shift."""
    for axis in range(2):
        eyes[at + SHIFT + axis] = _place(shape, grid, axis) - eyes[at + SOCKET + axis]
    eyes[at + LIKENESSES + 1] = (sums[LIKENESS] - ZERO32) / 65536
    return abs(eyes[at + SHIFT]) + abs(eyes[at + SHIFT + 1])


class EyeSeekers:
    def __init__(self, programs: "list[array[int]]") -> None:
        self._coarse = _make_seeker(COARSE_PATCH, programs[0])
        self._socket = _make_seeker(SOCKET_PATCH, programs[1])
        self._iris = _make_seeker(IRIS_PATCH, programs[2])
        self._lids = _make_seeker(LIDS_PATCH, programs[3])
        self._softener = Softener()
        self.look_patches = (self._iris.patch, self._lids.patch)

    def measure(self, picture: bytearray, eyes: "array[float]", at: int) -> None:
        """From an eye record's SOCKET, set its IRIS, SHIFT, LIKENESSES and LOOKS."""
        iris, coarse, lids = self._iris, self._coarse, self._lids
        _start(iris.shape, iris.grid, 0.0, 0.0)
        home_in(picture, *iris.parts, 4, _SETTLED)
        _note_iris(iris.shape, iris.grid, iris.sums, eyes, at)
        soft, x, y = self._softener.soften(picture), eyes[at + SOCKET], eyes[at + SOCKET + 1]
        if self._seek_socket(soft, x, y, eyes, at) > _NEAR_MM:
            _start(coarse.shape, coarse.grid, x, y)
            home_in(soft, *coarse.parts, 4, 5 * _SETTLED)
            self._seek_socket(
                soft, _place(coarse.shape, coarse.grid, 0), _place(coarse.shape, coarse.grid, 1), eyes, at
            )
        _start_between(lids.shape, lids.grid, eyes, at)
        home_in(soft, *lids.parts, 1, 0)
        _note_looks(iris.sums, lids.sums, eyes, at)

    def _seek_socket(self, soft: bytearray, x: float, y: float, eyes: "array[float]", at: int) -> float:
        socket = self._socket
        _start(socket.shape, socket.grid, x, y)
        home_in(soft, *socket.parts, 3, _SETTLED)
        return _note_socket(socket.shape, socket.grid, socket.sums, eyes, at)
