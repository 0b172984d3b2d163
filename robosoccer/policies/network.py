"""The forward pass of a team's networks, written once. Playing runs it on compiled steps, and PPO on torch's."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

from robosoccer.core.arrays import Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.kernel import kernel
from robosoccer.core.matmul import LANES, Finish, multiply

Layer: TypeAlias = tuple[Floats, Floats]  # float32 weight [outputs, inputs] and bias [outputs], as in torch
Activation: TypeAlias = Literal["relu", "tanh"]
SETS = ("teammates", "opponents")


class Weights(NamedTuple):
    """A team's acting networks, as a policy file holds them."""

    models: Sequence[Sequence[Layer]]  # dense layers for each of the wiring's models
    activation: Activation = "relu"  # after every layer but the last
    squash: Literal["tanh", "clip"] = "tanh"  # how continuous outputs are brought into [-1, 1]
    encoders: Mapping[str, Sequence[Layer]] = {}  # for each of `SETS`, if the other players are read as sets
    masked: bool = False  # whether it has learned to choose among the open choices alone

    @property
    def architecture(self) -> Literal["mlp", "sets"]:
        return "sets" if self.encoders else "mlp"

    @property
    def arrays(self) -> dict[str, Floats]:
        """Under their names in a file: NETWORK.LAYER.weight and NETWORK.LAYER.bias."""
        return {
            f"{network}.{depth}.{part}": np.array(array, np.float32)
            for network, layers in (*enumerate(self.models), *self.encoders.items())
            for depth, layer in enumerate(layers)
            for part, array in zip(("weight", "bias"), layer, strict=True)
        }

    def with_arrays(self, arrays: Mapping[str, Floats]) -> "Weights":
        """The inverse of `arrays`."""
        left = dict(arrays)

        def take(network: str | int) -> list[Layer]:
            layers: list[Layer] = []
            while (prefix := f"{network}.{len(layers)}") + ".weight" in left:
                if f"{prefix}.bias" not in left:
                    raise RobosoccerError(f"array {prefix}.bias is missing")
                layers.append((left.pop(f"{prefix}.weight"), left.pop(f"{prefix}.bias")))
            return layers

        models: list[list[Layer]] = []
        while layers := take(len(models)):
            models.append(layers)
        encoders = {name: layers for name in SETS if (layers := take(name))}
        if left:
            raise RobosoccerError(f"array {min(left)!r} belongs to no layer")
        return self._replace(models=models, encoders=encoders)


class Steps(Protocol):
    """What a forward pass is made of, in one library's arrays."""

    def dense(self, layers: Any, inputs: Any) -> Any:
        """[n, outputs] for `inputs` [n, inputs]. The last layer is linear."""

    def pooled(self, layers: Any, members: Any) -> Any:
        """[n, outputs] the largest of 0 and of what `dense` gives for each of `members` [n, k, inputs]."""

    def joined(self, parts: Sequence[Any]) -> Any: ...


def forward(steps: Steps, layers: Any, encoders: Sequence[Any], own: Any, sets: Sequence[Any]) -> Any:
    """[n, outputs] from `own` [n, inputs] and from `sets` [n, k, inputs] of any sizes, in which order plays no part."""
    if sets:
        own = steps.joined(
            [own, *(steps.pooled(encoder, members) for encoder, members in zip(encoders, sets, strict=True))]
        )
    return steps.dense(layers, own)


def padded(matrix: Floats) -> Floats:
    """A float32 copy whose rows are filled up with zeros to the length that `multiply` needs."""
    wider = np.zeros((*matrix.shape[:-1], -(-matrix.shape[-1] // LANES) * LANES), np.float32)
    wider[..., : matrix.shape[-1]] = matrix
    return wider


@kernel
def affine(inputs: Floats, weight: Floats, bias: Floats, relu: bool) -> Floats:
    """[n, padded outputs] from the `padded` transposed `weight` and `bias`."""
    # BLAS sums in an order that depends on the batch size, and a last-bit difference grows into another episode.
    outputs = np.empty((len(inputs), len(bias)), np.float32)
    multiply(inputs, weight, outputs, as_strided(bias, outputs.shape, (0, 4)), Finish.ADD_RELU if relu else Finish.ADD)
    return outputs


@kernel
def _tanh(values: Floats) -> Floats:
    return np.tanh(values)  # NumPy's own rounds differently on different processors


@kernel
def largest(values: Floats, rows: int) -> Floats:
    """[rows, width] the largest of 0 and of each run of k rows in `values` [rows * k, width]."""
    tops, count = np.zeros((rows, values.shape[1]), np.float32), len(values) // max(rows, 1)
    for row in range(rows):
        top = tops[row]
        for member in range(row * count, (row + 1) * count):
            value = values[member]
            for j in range(len(top)):
                top[j] = value[j] if not value[j] <= top[j] else top[j]  # a NaN passes, so that divergence shows
    return tops


class Network:
    """One model, ready to play. A row's result is the same to the last bit in a batch of any size."""

    def __init__(
        self, layers: Sequence[Layer], activation: Activation, squashed: bool, encoders: Sequence[Sequence[Layer]] = ()
    ) -> None:
        self._layers, *self._encoders = (
            [(padded(weight.T), padded(bias), len(bias)) for weight, bias in stack] for stack in (layers, *encoders)
        )
        self._relu, self._squashed = activation == "relu", squashed

    def __call__(self, inputs: Floats, sets: Sequence[Floats] = ()) -> Floats:
        outputs: Floats = forward(self, self._layers, self._encoders, inputs, sets)
        return _tanh(np.ascontiguousarray(outputs)) if self._squashed else outputs

    def dense(self, layers: Any, inputs: Floats) -> Floats:
        for depth, (weight, bias, width) in enumerate(layers, 1):
            hidden = depth < len(layers)
            inputs = affine(np.ascontiguousarray(inputs, np.float32), weight, bias, hidden and self._relu)
            inputs = (_tanh(inputs) if hidden and not self._relu else inputs)[:, :width]
        return inputs

    def pooled(self, layers: Any, members: Floats) -> Floats:
        return largest(np.ascontiguousarray(self.dense(layers, members.reshape(-1, members.shape[2]))), len(members))

    def joined(self, parts: Sequence[Floats]) -> Floats:
        return np.concatenate(parts, axis=1)
