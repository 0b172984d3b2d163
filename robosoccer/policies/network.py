"""The forward pass of a stored network, without torch."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.core.kernel import kernel

Layer: TypeAlias = tuple[Floats, Floats]  # float32 weight [outputs, inputs] and bias [outputs], as in torch
Activation: TypeAlias = Literal["relu", "tanh"]

_LINEAR, _RELU, _TANH = range(3)


@kernel
def _layer(inputs: Floats, weight: Floats, bias: Floats, activation: int) -> Floats:
    # BLAS sums in an order that depends on the batch size, and a last-bit difference grows into another episode.
    outputs = np.empty((len(inputs), len(bias)), np.float32)
    for row in range(len(inputs)):
        out = outputs[row]
        for j in range(len(bias)):
            out[j] = bias[j]
        for i in range(len(weight)):
            value, weights = inputs[row, i], weight[i]
            if value != 0.0:
                for j in range(len(bias)):
                    out[j] += value * weights[j]
        for j in range(len(bias)):
            if activation == _TANH:
                out[j] = np.tanh(out[j])
            elif activation == _RELU and out[j] < 0.0:
                out[j] = 0.0
    return outputs


class Network:
    """Dense layers. A row's result is the same to the last bit in a batch of any size."""

    def __init__(self, layers: Sequence[Layer], activation: Activation, squashed: bool) -> None:
        kinds = [_RELU if activation == "relu" else _TANH] * (len(layers) - 1) + [_TANH if squashed else _LINEAR]
        self._layers = [
            (np.array(weight.T, np.float32, order="C"), np.array(bias, np.float32), kind)
            for (weight, bias), kind in zip(layers, kinds, strict=True)
        ]

    def __call__(self, inputs: Floats) -> Floats:
        """[n, outputs] for `inputs` [n, inputs]."""
        values: Floats = np.ascontiguousarray(inputs, np.float32)
        for weight, bias, kind in self._layers:
            values = _layer(values, weight, bias, kind)
        return values
