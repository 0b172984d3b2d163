"""PPO's networks as torch parameters. Their forward pass is `policies.forward`, in torch or compiled."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from robosoccer.core.arrays import Floats, Records
from robosoccer.core.kernel import kernel
from robosoccer.core.matmul import Finish, multiply
from robosoccer.policies.forward import Layout, forward
from robosoccer.policies.network import Layer, flattened
from robosoccer.policies.program import (
    BLOCK,
    Kind,
    Slot,
    lay_out,
    new_tape,
    padded,
    play_block,
    program_of,
    run,
    weight_of,
)


class _TorchSteps:
    def __init__(self, weights: Tensor, inputs: Tensor) -> None:
        self._weights, self._inputs = weights, inputs

    def columns(self, span: range) -> Tensor:
        return self._inputs[:, span.start : span.stop]

    def dense(self, layer: Slot, parts: Sequence[Tensor], activated: bool) -> Tensor:
        rows = layer.view(self._weights)
        outputs = torch.addmm(rows[-1], torch.cat(list(parts), dim=1), rows[:-1])
        return outputs.relu() if activated else outputs

    def larger(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.maximum(first, second)

    def zeros(self, layer: Slot) -> Tensor:
        return torch.zeros(len(self._inputs), layer.outputs)


@kernel
def _transposed(weight: Floats) -> Floats:
    turned = np.zeros((weight.shape[1], padded(len(weight))), np.float32)
    for i in range(len(weight)):
        for j in range(len(turned)):
            turned[j, i] = weight[i, j]
    return turned


@kernel
def _run_back(program: Records, weights: Floats, inputs: Floats, by_outputs: Floats) -> Floats:
    """The gradient by the `weights` of a program of ReLUs, given that by its outputs [n, width].

    It plays each block again, which costs less than fetching its values from memory.
    """
    tape, gradients, found = new_tape(program), new_tape(program), np.zeros(len(weights), np.float32)
    turned, ones = [_transposed(weight_of(op, weights)) for op in program], np.ones((1, BLOCK), np.float32)
    last, hidden = program[-1].target, len(program)
    while hidden and program[hidden - 1].target == last:
        hidden -= 1
    for start in range(0, len(inputs), BLOCK):
        block = inputs[start : start + BLOCK]
        rows = len(block)
        play_block(program[:hidden], weights, block, tape)
        for row in range(rows):
            given, out = by_outputs[start + row], gradients[row, last:]
            for j in range(len(given)):
                out[j] = given[j]
        for index in range(len(program) - 1, -1, -1):
            op = program[index]
            if op.kind == Kind.LARGER:
                for row in range(rows):
                    first, second, by_top = tape[row, op.source :], tape[row, op.other :], gradients[row, op.target :]
                    by_first, by_second = gradients[row, op.source :], gradients[row, op.other :]
                    for j in range(op.outputs):
                        by_first[j] = by_top[j] if first[j] >= second[j] else np.float32(0.0)
                    for j in range(op.outputs):
                        by_second[j] = by_top[j] - by_first[j]
                continue
            by_target, by_weight = gradients[:rows, op.target : op.target + op.outputs], weight_of(op, found)
            source = (block if op.given else tape)[:rows, op.source : op.source + op.inputs]
            multiply(source.T, by_target, by_weight, by_weight, Finish.ADD)
            if op.bias >= 0:
                by_bias = found[op.bias : op.bias + op.outputs].reshape(1, op.outputs)[:, :]
                multiply(ones[:, :rows], by_target, by_bias, by_bias, Finish.ADD)
            if not op.given:
                end = op.source + turned[index].shape[1]
                by_source, gate = gradients[:rows, op.source : end], tape[:rows, op.source : end]
                multiply(by_target, turned[index], by_source, gate, Finish.GATE)
    return found


class _Compiled(torch.autograd.Function):
    """Faster than BLAS at these sizes, and it lets other threads run meanwhile."""

    @staticmethod
    def forward(context: Any, weights: Tensor, program: Records, inputs: Floats, width: int) -> Tensor:
        context.arguments = program, weights.detach().numpy(), inputs
        return torch.from_numpy(run(program, weights.detach().numpy(), inputs, width))

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        program, weights, inputs = context.arguments
        return torch.from_numpy(_run_back(program, weights, inputs, given[0].contiguous().numpy())), None, None, None


class Model:
    """Dense layers of these `sizes`, inputs first, which also read a set through each of the `encoders`' sizes."""

    def __init__(
        self,
        sizes: Sequence[int],
        encoders: Sequence[Sequence[int]],
        last_gain: float,
        compiled: bool,
        rng: np.random.Generator,
    ) -> None:
        self._stacks = lay_out([[sizes[0] + sum(encoder[-1] for encoder in encoders), *sizes[1:]], *encoders])
        self._compiled = compiled
        self.weights = torch.zeros(self._stacks[-1][-1].end, requires_grad=True)
        self._array = self.weights.detach().numpy()
        for stack, gain in zip(self._stacks, [last_gain] + [1.0] * len(encoders), strict=True):
            for slot in stack:
                spread = (gain if slot == stack[-1] else math.sqrt(2.0)) / math.sqrt(slot.inputs)
                slot.view(self._array)[:-1] = rng.normal(0.0, spread, (slot.outputs, slot.inputs)).T

    def __call__(self, inputs: Floats, layout: Layout) -> Tensor:
        """[n, outputs] for `inputs` [n, size], with a gradient."""
        if self._compiled:
            program, width = program_of(self._stacks, layout), self._stacks[0][-1].outputs
            return _Compiled.apply(self.weights, program, np.ascontiguousarray(inputs), width)
        steps = _TorchSteps(self.weights, torch.from_numpy(inputs))
        return forward(steps, self._stacks[0], self._stacks[1:], layout)

    def play(self, inputs: Floats, layout: Layout) -> Floats:
        """The same without one."""
        program, width = program_of(self._stacks, layout), self._stacks[0][-1].outputs
        return run(program, self._array, np.ascontiguousarray(inputs), width)

    def layers(self) -> list[list[Layer]]:
        """A copy of the dense layers, and of each encoder's."""
        views = [[slot.view(self._array) for slot in stack] for stack in self._stacks]
        return [[(rows[:-1].T.copy(), rows[-1].copy()) for rows in stack] for stack in views]

    def load(self, stacks: Sequence[Sequence[Layer]]) -> None:
        self._array[:] = flattened(stacks)[1]
