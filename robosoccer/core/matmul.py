"""A float32 matrix product for small networks.

At these sizes BLAS spends much of its time packing operands, and ReLU needs a second pass. Here a tile of the
result stays in vector registers from its first term to its activation. The tile is written with LLVM's vector
types, which LLVM maps to whatever the CPU has; every tile shape adds the same terms in the same order.
"""

from enum import IntEnum
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, codegen, types
from numba.extending import intrinsic

from robosoccer.core.arrays import Floats
from robosoccer.core.kernel import kernel

LANES = 16  # floats in a vector, and in a cache line

# A tile must fit the registers: AVX-512 has room for 32 of our vectors, AVX2 and NEON for 8.
_AVX512 = "+avx512f" in (getattr(numba.config, "CPU_FEATURES", None) or codegen.get_host_cpu_features())
_TILE_ROWS, _TILE_VECTORS = (8, 2) if _AVX512 else (6, 1)


class Finish(IntEnum):
    """What is stored, given the product p."""

    PLAIN = 0  # p
    RELU = 1  # max(p, 0)
    ADD = 2  # other + p
    GATE = 3  # p where other > 0, else 0: the way back through a ReLU
    ADD_RELU = 4  # max(other + p, 0)


def _tile(vectors: int) -> Any:
    """A function that computes `_TILE_ROWS` by `vectors` * LANES entries of `multiply`, from (row, column) on."""
    vector = ir.VectorType(ir.FloatType(), LANES)
    zero = ir.Constant(vector, None)
    first_lane = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        matrix = signature.args[0]
        a, b, out, other = (context.make_array(matrix)(context, builder, value) for value in arguments[:4])
        finish, row, column = arguments[4:]
        height, depth = cgutils.unpack_tuple(builder, a.shape)
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{LANES}f32"
        )

        def address(array: Any, i: Any, j: Any, kind: Any = vector) -> Any:
            return builder.bitcast(cgutils.get_item_pointer(context, builder, matrix, array, [i, j]), kind.as_pointer())

        def load(array: Any, i: Any, j: Any) -> Any:
            return builder.load(address(array, i, j), align=4)

        def where_positive(test: Any, value: Any) -> Any:  # a NaN passes, so that divergence shows
            return builder.select(builder.fcmp_ordered("<=", test, zero), zero, value)

        # A tile that overhangs the last row repeats it, which saves having tiles of other heights.
        rows = [builder.add(row, row.type(i)) for i in range(_TILE_ROWS)]
        rows = [builder.select(builder.icmp_signed("<", i, height), i, builder.sub(height, i.type(1))) for i in rows]
        columns = [builder.add(column, column.type(j * LANES)) for j in range(vectors)]
        sums = {(i, j): cgutils.alloca_once_value(builder, zero) for i in rows for j in columns}

        with cgutils.for_range(builder, depth) as loop:
            right = {j: load(b, loop.index, j) for j in columns}
            for i in rows:
                number = builder.load(address(a, i, loop.index, ir.FloatType()))
                left = builder.shuffle_vector(builder.insert_element(zero, number, i.type(0)), zero, first_lane)
                for j in columns:
                    total = builder.call(multiply_add, [left, right[j], builder.load(sums[i, j])])
                    builder.store(total, sums[i, j])

        finishes = {
            Finish.RELU: lambda p, i, j: where_positive(p, p),
            Finish.ADD: lambda p, i, j: builder.fadd(load(other, i, j), p),
            Finish.ADD_RELU: lambda p, i, j: where_positive(total := builder.fadd(load(other, i, j), p), total),
            Finish.GATE: lambda p, i, j: where_positive(load(other, i, j), p),
        }
        for kind, finished in finishes.items():
            with builder.if_then(builder.icmp_signed("==", finish, finish.type(int(kind)))):
                for (i, j), total in sums.items():
                    builder.store(finished(builder.load(total), i, j), total)
        for (i, j), total in sums.items():
            builder.store(builder.load(total), address(out, i, j), align=4)

    @intrinsic
    def tile(typing: Any, a: Any, b: Any, out: Any, other: Any, finish: Any, row: Any, column: Any) -> Any:
        matrix = types.Array(types.float32, 2, "A")
        return types.void(matrix, matrix, matrix, matrix, types.intp, types.intp, types.intp), generate

    return tile


_wide_tile, _narrow_tile = _tile(_TILE_VECTORS), _tile(1)


@kernel
def multiply(a: Floats, b: Floats, out: Floats, other: Floats, finish: Finish) -> None:
    """Store a [m, k] times b [k, n] in out [m, n], as `finish` says. `other` [m, n] may be `out`.

    `a` may have any strides. The others have contiguous rows, and n is a multiple of LANES.
    """
    height, width = out.shape
    fitting = a.shape == (height, len(b)) and b.shape[1] == width and other.shape == out.shape
    if not fitting or width % LANES or b.strides[1] != 4 or out.strides[1] != 4 or other.strides[1] != 4:
        raise ValueError("the matrices do not fit together")
    wide = width - width % (_TILE_VECTORS * LANES)
    for column in range(0, wide, _TILE_VECTORS * LANES):
        for row in range(0, height, _TILE_ROWS):
            _wide_tile(a, b, out, other, finish.value, row, column)
    if wide < width:
        for row in range(0, height, _TILE_ROWS):
            _narrow_tile(a, b, out, other, finish.value, row, wide)
