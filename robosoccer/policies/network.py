"""A team's networks: their weights, and playing them."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.policies.forward import Layout, layout_of
from robosoccer.policies.program import Kind, Stacks, lay_out, program_of, run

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
    def set_encoders(self) -> list[Sequence[Layer]]:
        """In the order of `SETS`, or none."""
        return [self.encoders[name] for name in SETS] if self.encoders else []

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


def flattened(stacks: Sequence[Sequence[Layer]]) -> tuple[Stacks, Floats]:
    """The layers as a program takes them."""
    slots = lay_out([[stack[0][0].shape[1], *(len(bias) for _, bias in stack)] for stack in stacks])
    weights = np.zeros(slots[-1][-1].end, np.float32)
    for places, stack in zip(slots, stacks, strict=True):
        for slot, (weight, bias) in zip(places, stack, strict=True):
            slot.view(weights)[:] = np.vstack([weight.T, bias])
    return slots, weights


class Network:
    """One model, ready to play. A row's result is the same to the last bit in a batch of any size."""

    def __init__(
        self, layers: Sequence[Layer], activation: Activation, squashed: bool, encoders: Sequence[Sequence[Layer]] = ()
    ) -> None:
        self._stacks, self._weights = flattened([layers, *encoders])
        self._finishes = Kind[activation.upper()], squashed

    def __call__(self, inputs: Floats, layout: Layout | None = None) -> Floats:
        """[n, outputs] for `inputs` [n, size], which need a `layout` if there are encoders."""
        program = program_of(self._stacks, layout or layout_of(inputs.shape[1]), *self._finishes)
        return run(program, self._weights, np.ascontiguousarray(inputs, np.float32), self._stacks[0][-1].outputs)
