"""`multiply_tile` in LLVM's portable vectors, which become pmaddwd on x86-64 and smlal on ARM.

numba vectorises only a loop's own index, so it would end each short sum with a slow sum across lanes.
"""

# mypy: disable-error-code="misc, untyped-decorator"

import platform
from pathlib import Path
from typing import Any
from zlib import crc32

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from . import tiles
from .buffers import ZERO32
from .numba_viper import Pointer

multiply_tile = vars(tiles.multiply_tile)["py_func"]
multiply_tile.stamp = crc32(Path(__file__).read_bytes())

_BYTE, _HALF, _WORD, _INDEX = map(ir.IntType, (8, 16, 32, 64))
_ARGUMENTS = [
    Pointer if hint is not int else types.Integer for hint in multiply_tile.__annotations__.values()
]


def _vector(item: Any, values: list[int]) -> Any:
    return ir.Constant(ir.VectorType(item, len(values)), values)


def _lanes(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, _vector(_WORD, list(lanes)))


def _add_pairs(builder: Any, vector: Any) -> Any:
    even, odd = (_lanes(builder, vector, range(lane, vector.type.count, 2)) for lane in (0, 1))
    return builder.add(even, odd)


def _address(builder: Any, pointer: Any, index: Any, count: int) -> Any:
    return builder.bitcast(
        builder.gep(pointer, [index]), ir.VectorType(pointer.type.pointee, count).as_pointer()
    )


def _in_pairs(builder: Any, quad: Any, weights: Any) -> Any:
    """Two partial sums for each unit: x86-64 multiplies and adds neighbours in one instruction."""
    wide = ir.VectorType(_WORD, 32)
    repeated = _lanes(builder, builder.bitcast(quad, ir.VectorType(_INDEX, 1)), [0] * 8)
    repeated = builder.sext(builder.bitcast(repeated, ir.VectorType(_HALF, 32)), wide)
    return [_add_pairs(builder, builder.mul(repeated, builder.sext(weights, wide)))]


def _by_lane(builder: Any, quad: Any, weights: Any) -> Any:
    """Four products for each unit: ARM multiplies a vector by one lane and adds it in one instruction."""
    wide = ir.VectorType(_WORD, 8)
    return [
        builder.mul(
            builder.sext(_lanes(builder, weights, range(lane, 32, 4)), wide),
            builder.sext(_lanes(builder, quad, [lane] * 8), wide),
        )
        for lane in range(4)
    ]


_multiply, _PARTS = (_in_pairs, 2) if platform.machine().lower() in ("x86_64", "amd64") else (_by_lane, 1)


def _emit_tile(builder: Any, arguments: Any, places: int) -> None:
    values, starts, _, offsets, quads, weights, first, sums, unit, units = arguments

    def index(pointer: Any, at: Any) -> Any:
        return builder.zext(builder.load(builder.gep(pointer, [at])), _INDEX)

    windows = [builder.gep(values, [index(starts, _INDEX(place))]) for place in range(places)]
    zero = _vector(_WORD, [ZERO32 // _PARTS] * 8 * _PARTS)
    totals = [cgutils.alloca_once_value(builder, zero) for _ in windows]
    with cgutils.for_range(builder, quads) as loop:
        at = builder.add(first, builder.mul(loop.index, _INDEX(32)))
        stored = builder.load(_address(builder, weights, at, 32), align=1)
        signed, offset = builder.xor(stored, _vector(_BYTE, [128] * 32)), index(offsets, loop.index)
        for window, total in zip(windows, totals):
            quad = builder.load(_address(builder, window, offset, 4), align=2)
            for terms in _multiply(builder, quad, signed):
                builder.store(builder.add(builder.load(total), terms), total)
    for place, total in enumerate(totals):
        at = builder.add(unit, builder.mul(units, _INDEX(place)))
        whole = _add_pairs(builder, builder.load(total)) if _PARTS == 2 else builder.load(total)
        builder.store(whole, _address(builder, sums, at, 8), align=4)


@extending.lower_builtin(multiply_tile, *_ARGUMENTS)
def _multiply_tile(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    with builder.if_else(builder.icmp_signed(">", arguments[2], _INDEX(1))) as branches:
        for branch, places in zip(branches, (4, 1)):
            with branch:
                _emit_tile(builder, arguments, places)
    return context.get_dummy_value()


extending.type_callable(multiply_tile)(
    lambda _context: (
        lambda values, starts, places, offsets, quads, weights, first, sums, unit, units: types.none
    )
)
