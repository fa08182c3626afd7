"""How the pixel loops are compiled, and the edge filter that they share."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from gazelet_firmware.kernels.numba_viper import cached_jit

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    return cast(Callable[Arguments, Result], cached_jit(function, fastmath=True, nogil=True))


@compiled
def cover(inside: float) -> float:
    """The share of a pixel whose centre is `inside` pixels within an edge.

    The filter is a tent two pixels wide. Like a box it keeps an edge's place exactly, and it aliases less.
    """
    if inside <= -1.0:
        return 0.0
    if inside >= 1.0:
        return 1.0
    return 0.5 + inside - 0.5 * inside * abs(inside)
