"""`multiply_tile` in LLVM's portable vectors, which become pmaddwd on x86-64 and smlal on ARM.

numba vectorises only a loop's own index, so it would end each short sum with a slow sum across lanes.
"""

# mypy: disable-error-code="misc, untyped-decorator"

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


def _emit_tile(builder: Any, arguments: Any, places: int) -> None:
    values, starts, _, offsets, quads, weights, first, sums, unit, units = arguments

    def index(pointer: Any, at: Any) -> Any:
        return builder.zext(builder.load(builder.gep(pointer, [at])), _INDEX)

    windows = [builder.gep(values, [index(starts, _INDEX(place))]) for place in range(places)]
    totals = [cgutils.alloca_once_value(builder, _vector(_WORD, [ZERO32 // 2] * 16)) for _ in windows]
    wide = ir.VectorType(_WORD, 32)
    with cgutils.for_range(builder, quads) as loop:
        at = builder.add(first, builder.mul(loop.index, _INDEX(32)))
        stored = builder.load(_address(builder, weights, at, 32), align=1)
        signed = builder.sext(builder.xor(stored, _vector(_BYTE, [128] * 32)), wide)
        offset = index(offsets, loop.index)
        for window, total in zip(windows, totals):
            quad = builder.load(_address(builder, window, offset, 4), align=2)
            quad = builder.bitcast(quad, ir.VectorType(_INDEX, 1))
            repeated = builder.bitcast(_lanes(builder, quad, [0] * 8), ir.VectorType(_HALF, 32))
            products = builder.mul(builder.sext(repeated, wide), signed)
            builder.store(builder.add(builder.load(total), _add_pairs(builder, products)), total)
    for place, total in enumerate(totals):
        at = builder.add(unit, builder.mul(units, _INDEX(place)))
        builder.store(_add_pairs(builder, builder.load(total)), _address(builder, sums, at, 8), align=4)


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
