"""Tiles: a few heads x channels of float32, which a Numba kernel holds in vector registers.

Numba's own loops over 16 channels, a count that it learns only at run time, spend most of their
time starting and ending. A tile's shape is part of its type, so a kernel is compiled for each shape
that it meets. Tiles add, subtract and multiply as arrays do: a single channel, or a scalar, is
broadcast. Nothing checks bounds, and arrays must be contiguous.
"""

import operator
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import (
    NativeValue,
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
    unbox,
)

MOST = 64
"""Floats in a tile: four AVX-512 registers, or half of AVX2's sixteen."""


class TileType(types.Type):
    def __init__(self, heads: int, channels: int) -> None:
        self.heads, self.channels, self.size = heads, channels, heads * channels
        super().__init__(f"tile_{heads}_{channels}")


@cache
def zero_tile(heads: int, channels: int) -> Any:
    """A kernel's argument: zeros in the largest tile that divides a (heads, channels) row."""

    def divisor(number: int, most: int) -> int:
        return max(size for size in range(1, most + 1) if number % size == 0)

    shape = divisor(heads, max(1, MOST // channels)), divisor(channels, MOST)
    return SimpleNamespace(_numba_type_=TileType(*shape))


def _vector(tile: TileType) -> ir.VectorType:
    return ir.VectorType(ir.FloatType(), tile.size)


@register_model(TileType)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, tile: TileType) -> None:
        super().__init__(manager, tile, _vector(tile))


@unbox(TileType)
def _zeros(tile: TileType, given: Any, context: Any) -> NativeValue:
    return NativeValue(_vector(tile)(None))


def _pick(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.VectorType(ir.IntType(32), len(places))(places)
    )


def _broadcast(context: Any, builder: Any, signature: Any, arguments: tuple) -> list:
    """The arguments in the shape of the result."""
    size, vectors = signature.return_type.size, []
    for kind, value in zip(signature.args, arguments, strict=True):
        if not isinstance(kind, TileType):
            scalar = context.cast(builder, value, kind, types.float32)
            value = builder.insert_element(_vector(TileType(1, 1))(None), scalar, ir.IntType(32)(0))
        vectors.append(_pick(builder, value, [i * value.type.count // size for i in range(size)]))
    return vectors


def _elementwise(function: Callable, build: Callable) -> None:
    def widest(a: Any, b: Any) -> TileType | None:
        tiles = [kind for kind in (a, b) if isinstance(kind, TileType)]
        return max(tiles, key=lambda tile: tile.size, default=None)

    def lower(context: Any, builder: Any, signature: Any, arguments: tuple) -> Any:
        return build(builder, *_broadcast(context, builder, signature, arguments))

    type_callable(function)(lambda context: widest)
    lower_builtin(function, TileType, types.Any)(lower)


_elementwise(operator.add, lambda builder, a, b: builder.fadd(a, b))
_elementwise(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_elementwise(operator.mul, lambda builder, a, b: builder.fmul(a, b))


@intrinsic
def if_positive(_: Any, tile: TileType, then: Any, otherwise: Any) -> tuple:
    def lower(context: Any, builder: Any, signature: Any, arguments: tuple) -> Any:
        test, *choices = _broadcast(context, builder, signature, arguments)
        return builder.select(builder.fcmp_ordered(">", test, test.type(None)), *choices)

    return tile(tile, then, otherwise), lower


@intrinsic
def by_head(_: Any, tile: TileType) -> tuple:
    """The sum of each head's channels, as a tile of one channel."""

    def add_up(builder: Any, vector: Any, channels: list[int]) -> Any:
        count, starts = len(channels), range(0, vector.type.count, vector.type.count // tile.heads)

        def part(some: list[int]) -> Any:
            return _pick(builder, vector, [start + c for start in starts for c in some])

        if count == 1:
            return part(channels)
        half = count // 2
        folded = builder.fadd(part(channels[:half]), part(channels[half : 2 * half]))
        total = add_up(builder, folded, channels[:half])
        return builder.fadd(total, part(channels[-1:])) if count % 2 else total

    def lower(context: Any, builder: Any, signature: Any, arguments: tuple) -> Any:
        return add_up(builder, arguments[0], list(range(tile.channels)))

    return TileType(tile.heads, 1)(tile), lower


@intrinsic
def shape(_: Any, tile: TileType) -> tuple:
    both = types.UniTuple(types.intp, 2)

    def lower(context: Any, builder: Any, signature: Any, arguments: tuple) -> Any:
        return context.get_constant_generic(builder, both, (tile.heads, tile.channels))

    return both(tile), lower


def _address(context: Any, builder: Any, signature: Any, arguments: tuple) -> Any:
    array, _, _, tile = signature.args
    data = context.make_array(array)(context, builder, arguments[0])
    row = builder.mul(arguments[1], builder.extract_value(data.strides, 0))
    start = builder.gep(builder.bitcast(data.data, ir.IntType(8).as_pointer()), [row])
    first = builder.gep(builder.bitcast(start, ir.FloatType().as_pointer()), [arguments[2]])
    return builder.bitcast(first, _vector(tile).as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any, like: TileType) -> tuple | None:
    """The tile that starts at array[row].flat[column]."""

    def lower(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=4)

    fits = array.dtype == types.float32 and array.layout == "C"
    return (like(array, types.intp, types.intp, like), lower) if fits else None


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, tile: TileType) -> tuple:
    def lower(context: Any, builder: Any, signature: Any, arguments: tuple) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, types.intp, tile), lower
