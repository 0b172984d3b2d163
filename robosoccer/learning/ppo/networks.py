"""PPO's networks as torch parameters. Their forward pass is `policies.network.forward`."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from robosoccer.core.arrays import Floats
from robosoccer.core.kernel import kernel
from robosoccer.core.matmul import Finish, multiply
from robosoccer.policies.network import Layer, Network, affine, forward, largest, padded

_BLOCK = 128  # rows that go back through a layer together, so that they stay in the cache


class TorchSteps:
    """`layers` is a list of weights and biases in turn."""

    def dense(self, layers: Sequence[Tensor], inputs: Tensor) -> Tensor:
        for depth in range(0, len(layers), 2):
            inputs = nn.functional.linear(inputs.relu() if depth else inputs, layers[depth], layers[depth + 1])
        return inputs

    def pooled(self, layers: Sequence[Tensor], members: Tensor) -> Tensor:
        return nn.functional.pad(self.dense(layers, members), (0, 0, 1, 0)).max(dim=1).values

    def joined(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), dim=1)


@kernel
def _back(
    inputs: Floats, gradients: Floats, weight: Floats, gated: bool, needed: bool
) -> tuple[Floats, Floats, Floats]:
    """A layer's gradients by its transposed weight, its bias and, if `needed`, its inputs; all `padded`."""
    by_weight, by_bias = (
        np.zeros((inputs.shape[1], gradients.shape[1]), np.float32),
        np.zeros((1, gradients.shape[1]), np.float32),
    )
    by_inputs = np.empty((len(inputs) if needed else 0, weight.shape[1]), np.float32)
    ones = np.ones((1, _BLOCK), np.float32)
    for start in range(0, len(inputs), _BLOCK):
        block, seen = gradients[start : start + _BLOCK], inputs[start : start + _BLOCK]
        multiply(seen.T, block, by_weight, by_weight, Finish.ADD)
        multiply(ones[:, : len(block)], block, by_bias, by_bias, Finish.ADD)
        if needed:
            out = by_inputs[start : start + _BLOCK]
            multiply(
                block[:, : len(weight)], weight, out, seen if gated else out, Finish.GATE if gated else Finish.PLAIN
            )
    return by_weight, by_bias, by_inputs


@kernel
def _unpool(values: Floats, tops: Floats, gradients: Floats) -> Floats:
    """The gradients by `values` [rows * k, width], given those by their `largest`. A tie goes to the first."""
    found, count = np.empty_like(values), len(values) // max(len(tops), 1)
    for row in range(len(tops)):
        top, left = tops[row], gradients[row]
        for member in range(row * count, (row + 1) * count):
            value, out = values[member], found[member]
            for j in range(len(top)):
                out[j] = left[j] if (value[j] == top[j]) & (top[j] > 0) else np.float32(0.0)
                left[j] -= out[j]
    return found


class _CompiledLayers(torch.autograd.Function):
    """`dense`, or `pooled` for inputs with three axes."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, *layers: Tensor) -> Tensor:
        weights = [layer.detach().numpy() for layer in layers]
        seen = [np.ascontiguousarray(inputs.detach().numpy().reshape(-1, inputs.shape[-1]))]
        for depth in range(0, len(weights), 2):
            rows = np.zeros(
                (seen[-1].shape[1], len(weights[depth])), np.float32
            )  # the last layer's padding meets zeros
            rows[: weights[depth].shape[1]] = weights[depth].T
            seen.append(affine(seen[-1], padded(rows), padded(weights[depth + 1]), depth + 2 < len(weights)))
        context.weights, context.seen = weights, seen
        context.tops = largest(seen[-1], len(inputs)) if inputs.ndim == 3 else None
        return torch.from_numpy((seen[-1] if context.tops is None else context.tops)[:, : len(weights[-1])])

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        weights, seen, gradients, found = context.weights, context.seen, padded(given[0].numpy()), []
        if context.tops is not None:
            gradients = _unpool(seen[-1], context.tops, gradients)
        for depth in reversed(range(len(seen) - 1)):
            weight, needed = weights[2 * depth], depth > 0 or context.needs_input_grad[0]
            by_weight, by_bias, gradients = _back(seen[depth], gradients, padded(weight), depth > 0, needed)
            found += [by_bias[0, : len(weight)], by_weight[: weight.shape[1], : len(weight)].T.copy()]
        by_inputs = torch.from_numpy(gradients[:, : weights[0].shape[1]]) if context.needs_input_grad[0] else None
        return by_inputs, *map(torch.from_numpy, reversed(found))


class CompiledSteps(TorchSteps):
    """The same with our matrix product, which is faster than BLAS at these sizes and fuses the ReLUs."""

    def dense(self, layers: Sequence[Tensor], inputs: Tensor) -> Tensor:
        return _CompiledLayers.apply(inputs, *layers)

    def pooled(self, layers: Sequence[Tensor], members: Tensor) -> Tensor:
        return _CompiledLayers.apply(members, *layers)


def _new_layers(sizes: Sequence[int], last_gain: float, rng: np.random.Generator) -> list[Tensor]:
    layers = []
    for depth, (inputs, outputs) in enumerate(pairwise(sizes), 2):
        gain = last_gain if depth == len(sizes) else math.sqrt(2.0)
        layers += [rng.normal(0.0, gain / math.sqrt(inputs), (outputs, inputs)), np.zeros(outputs)]
    return [torch.tensor(array, dtype=torch.float32, requires_grad=True) for array in layers]


def as_layers(tensors: Sequence[Tensor]) -> list[Layer]:
    arrays = [tensor.detach().numpy().copy() for tensor in tensors]
    return list(zip(arrays[::2], arrays[1::2], strict=True))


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
        self.encoders = [_new_layers(encoder, 1.0, rng) for encoder in encoders]
        self.layers = _new_layers([sizes[0] + sum(encoder[-1] for encoder in encoders), *sizes[1:]], last_gain, rng)
        self.parameters = [tensor for stack in (self.layers, *self.encoders) for tensor in stack]
        self._steps = CompiledSteps() if compiled else TorchSteps()

    def __call__(self, own: Floats, sets: Sequence[Floats]) -> Tensor:
        members = [torch.from_numpy(members) for members in sets]
        return forward(self._steps, self.layers, self.encoders, torch.from_numpy(own), members)

    def frozen(self) -> Network:
        """A copy that needs no torch."""
        return Network(as_layers(self.layers), "relu", False, [as_layers(encoder) for encoder in self.encoders])
