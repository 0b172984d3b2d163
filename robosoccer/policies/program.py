"""A forward pass as a list of operations, which one kernel runs on a few rows at a time.

Those rows' values lie side by side on a tape that stays in the cache. All weights are in one flat array.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.lib.stride_tricks import as_strided

from robosoccer.core.arrays import Floats, Record, Records
from robosoccer.core.kernel import kernel
from robosoccer.core.matmul import LANES, Finish, multiply
from robosoccer.policies.forward import Layout, forward

BLOCK = 48  # rows on the tape


@register_jitable  # not a kernel, so that reading a policy does not start the compiler
def padded(width: int) -> int:
    """Rounded up to whole vectors."""
    return (width + LANES - 1) // LANES * LANES


class Slot(NamedTuple):
    """Where a layer is among the flat weights: a row for each input, then the bias, filled up with zeros."""

    start: int
    inputs: int
    outputs: int

    @property
    def end(self) -> int:
        return self.start + (self.inputs + 1) * padded(self.outputs)

    def view(self, weights: Any) -> Any:
        """[inputs + 1, outputs] of NumPy's or torch's `weights`."""
        return weights[self.start : self.end].reshape(self.inputs + 1, -1)[:, : self.outputs]


Stacks = tuple[tuple[Slot, ...], ...]  # the dense layers, then each encoder's


def lay_out(sizes: Sequence[Sequence[int]]) -> Stacks:
    """For stacks of layers with these `sizes`, inputs first."""
    stacks: list[list[Slot]] = [[] for _ in sizes]
    end = 0
    for stack, widths in zip(stacks, sizes, strict=True):
        for inputs, outputs in pairwise(widths):
            stack.append(Slot(end, inputs, outputs))
            end = stack[-1].end
    return tuple(map(tuple, stacks))


class Kind(IntEnum):
    LINEAR = 0
    RELU = 1
    TANH = 2
    LARGER = 3


# `source`, `other` and `target` are columns of the tape, but `source` is one of the inputs if it is `given`. A layer
# has an operation for each part of its inputs: the first starts from the `bias`, and the others, with -1, add to that.
OPERATION = np.dtype(
    [(name, "i8") for name in ("kind", "given", "source", "inputs", "other", "target", "outputs", "weight", "bias")]
)


class _Value(NamedTuple):
    start: int  # -1 for zeros
    width: int
    given: bool = False


class _Tracer:
    """`Steps` that only write down what is asked of them."""

    def __init__(self, activation: Kind) -> None:
        self.activation, self.width = activation, 0
        self.operations: list[tuple[int, ...]] = []

    def _new(self, width: int) -> _Value:
        self.width += padded(width)
        return _Value(self.width - padded(width), width)

    def columns(self, span: range) -> _Value:
        return _Value(span.start, len(span), True)

    def zeros(self, layer: Slot) -> _Value:
        return _Value(-1, layer.outputs)

    def dense(self, layer: Slot, parts: Sequence[_Value], activated: bool) -> _Value:
        if sum(part.width for part in parts) != layer.inputs:
            raise ValueError("the inputs do not fit the layer")
        target, width = self._new(layer.outputs), padded(layer.outputs)
        weight, bias = layer.start, layer.end - width
        for part in parts:
            if part.start >= 0:
                self.operations.append(
                    (Kind.LINEAR, part.given, part.start, part.width, 0, target.start, width, weight, bias)
                )
                bias = -1
            weight += part.width * width
        if activated:
            self.operations[-1] = (self.activation, *self.operations[-1][1:])
        return target

    def larger(self, first: _Value, second: _Value) -> _Value:
        target = self._new(first.width)
        self.operations.append((Kind.LARGER, 0, first.start, 0, second.start, target.start, padded(first.width), 0, 0))
        return target


@cache
def program_of(stacks: Stacks, layout: Layout, activation: Kind = Kind.RELU, squashed: bool = False) -> Records:
    tracer = _Tracer(activation)
    forward(tracer, stacks[0], stacks[1:], layout)
    program = np.array(tracer.operations, OPERATION)
    program["kind"][-1] = Kind.TANH if squashed else Kind.LINEAR
    return program


@kernel
def new_tape(program: Records) -> Floats:
    """[BLOCK, width] zeros, which begin on a cache line."""
    width = program[-1].target + program[-1].outputs
    memory = np.zeros(BLOCK * width + LANES, np.float32)
    return memory[np.int64(-memory.ctypes.data % 64) // 4 :][: BLOCK * width].reshape(BLOCK, width)


@kernel
def weight_of(operation: Record, weights: Floats) -> Floats:
    return as_strided(weights[operation.weight :], (operation.inputs, operation.outputs), (4 * operation.outputs, 4))


@kernel
def play_block(program: Records, weights: Floats, inputs: Floats, tape: Floats) -> None:
    """Fill the `tape` for at most BLOCK rows of `inputs`."""
    rows = len(inputs)
    for op in program:
        target = tape[:rows, op.target : op.target + op.outputs]
        if op.kind == Kind.LARGER:
            for row in range(rows):
                first, second, top = tape[row, op.source :], tape[row, op.other :], tape[row, op.target :]
                for j in range(op.outputs):
                    top[j] = first[j] if first[j] >= second[j] else second[j]
            continue
        # BLAS sums in an order that depends on the batch size, and a last-bit difference grows into another episode.
        multiply(
            (inputs if op.given else tape)[:rows, op.source : op.source + op.inputs],
            weight_of(op, weights),
            target,
            target if op.bias < 0 else as_strided(weights[op.bias :], target.shape, (0, 4)),
            Finish.ADD_RELU if op.kind == Kind.RELU else Finish.ADD,
        )
        for row in range(rows if op.kind == Kind.TANH else 0):
            for j in range(op.outputs):
                target[row, j] = np.tanh(target[row, j])  # NumPy's own rounds differently on different processors


@kernel
def run(program: Records, weights: Floats, inputs: Floats, width: int) -> Floats:
    """[n, width] the outputs for contiguous `inputs` [n, size]."""
    tape, outputs = new_tape(program), np.empty((len(inputs), width), np.float32)
    for start in range(0, len(inputs), BLOCK):
        block = inputs[start : start + BLOCK]
        play_block(program, weights, block, tape)
        for row in range(len(block)):
            last, out = tape[row, program[-1].target :], outputs[start + row]
            for j in range(width):
                out[j] = last[j]
    return outputs
