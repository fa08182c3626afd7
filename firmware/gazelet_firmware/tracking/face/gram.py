"""The normal equations' sums: normal = rows @ rows.T, in blocks of four by four that stay in registers.

BLAS would wake its threads for this, and on a busy computer wait milliseconds for them.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from ...kernels.numba_viper import KernelCache, cached_jit

Matrix = NDArray[np.float32]


def _in_any_order(function: Callable[[Matrix, Matrix], None]) -> Any:
    """Compiled now, and free to reorder its sums, which lets them be vectorised."""
    dispatcher = cached_jit(function, KernelCache, fastmath={"reassoc", "contract"})
    return dispatcher.compile((numba.float32[:, ::1],) * 2)


@_in_any_order
def sum_products(rows: Matrix, normal: Matrix) -> None:
    """Sets the upper triangle, and a little more."""
    last = len(rows) - 1
    for top in range(0, last + 1, 4):
        a, b, c, d = top, min(top + 1, last), min(top + 2, last), min(top + 3, last)
        for left in range(top, last + 1, 4):
            w, x, y, z = left, min(left + 1, last), min(left + 2, last), min(left + 3, last)
            aw = ax = ay = az = bw = bx = by = bz = cw = cx = cy = cz = dw = dx = dy = dz = np.float32(0)
            for i in range(rows.shape[1]):
                p, q, r, s = rows[w, i], rows[x, i], rows[y, i], rows[z, i]
                value = rows[a, i]
                aw, ax, ay, az = aw + value * p, ax + value * q, ay + value * r, az + value * s
                value = rows[b, i]
                bw, bx, by, bz = bw + value * p, bx + value * q, by + value * r, bz + value * s
                value = rows[c, i]
                cw, cx, cy, cz = cw + value * p, cx + value * q, cy + value * r, cz + value * s
                value = rows[d, i]
                dw, dx, dy, dz = dw + value * p, dx + value * q, dy + value * r, dz + value * s
            normal[a, w], normal[a, x], normal[a, y], normal[a, z] = aw, ax, ay, az
            normal[b, w], normal[b, x], normal[b, y], normal[b, z] = bw, bx, by, bz
            normal[c, w], normal[c, x], normal[c, y], normal[c, z] = cw, cx, cy, cz
            normal[d, w], normal[d, x], normal[d, y], normal[d, z] = dw, dx, dy, dz


@_in_any_order
def sum_last_products(rows: Matrix, normal: Matrix) -> None:
    """Sets only the last column."""
    last = len(rows) - 1
    for row in range(last + 1):
        total = np.float32(0)
        for i in range(rows.shape[1]):
            total += rows[row, i] * rows[last, i]
        normal[row, last] = total
