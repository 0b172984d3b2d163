"""A team of trained networks, and the file that holds it (docs/formats/policy.md)."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.settings import Settings, checked
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.registry import game_settings, require_same_side
from robosoccer.games.settings import GameSettings, without_plugins
from robosoccer.policies.network import Activation, Layer, Network
from robosoccer.policies.tensors import read_tensors, write_tensors
from robosoccer.policies.wiring import SPEC_FIELDS, Agents, Wiring

VERSION = 1


class LearnedPolicy:
    """Plays greedily. `models` holds the layers of each of the wiring's networks.

    `activation` follows every layer but the last. Continuous outputs are brought into [-1, 1] by `squash`.
    """

    def __init__(
        self,
        game: GameSettings,
        wiring: Wiring,
        models: Sequence[Sequence[Layer]],
        *,
        activation: Activation = "relu",
        squash: Literal["tanh", "clip"] = "tanh",
        provenance: Mapping[str, Any] | None = None,
        name: str = "the policy",
    ) -> None:
        wiring.team.check(game)
        _check_layers(models, wiring)
        self.name = name
        self.game = game_settings(without_plugins(game.model_dump()))
        self.wiring = wiring
        self.models = models
        self.activation = activation
        self.squash = squash
        self.provenance = dict(provenance or {})
        self._networks = [Network(layers, activation, squash == "tanh" and not wiring.choices) for layers in models]

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """The weights, by their names in a file."""
        return named_layers(self.models)

    def join(self, game: Game) -> None:
        require_same_side(self.name, self.game, game.settings)
        if (made_for := _line_up(self.game)) != (asked := _line_up(game.settings)):
            raise RobosoccerError(f"{self.name} is a policy for {made_for}, not for {asked}")
        for field in SPEC_FIELDS:
            if (stored := getattr(self.wiring, field)) != (found := getattr(game.spec, field)):
                raise RobosoccerError(f"{self.name} is for a task with {field} {stored}, not {found}; see --game.task")
        self._agents = Agents(self.wiring, game)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        self._agents.reset(worlds)

    def act(self, turn: Turn) -> Actions:
        agents = self._agents.deciding(turn)
        inputs = self._agents.observe(turn, agents)
        outputs = self._agents.blank_outputs(len(agents))
        for network, rows in zip(self._networks, self._agents.by_model(agents), strict=True):
            values = network(inputs[rows])
            outputs[rows] = values.argmax(axis=1) if self.wiring.choices else values.clip(-1.0, 1.0)
        return self._agents.actions(agents, outputs)

    def save(self, path: Path) -> None:
        header = _Header(
            game=without_plugins(self.game.model_dump(mode="json")),
            wiring=self.wiring,
            activation=self.activation,
            squash=self.squash,
            provenance=self.provenance,
        )
        write_tensors(path, "policy", VERSION, header.model_dump(mode="json"), named_layers(self.models))


class _Header(Settings):
    game: dict[str, Any]
    wiring: Wiring
    activation: Literal["relu", "tanh"]
    squash: Literal["tanh", "clip"]
    provenance: dict[str, Any]


def read_policy(path: Path, name: str | None = None) -> LearnedPolicy:
    """The policy in a file. Nothing in the file is run or imported."""
    table, arrays = read_tensors(path, "policy", VERSION)
    try:
        header = checked(_Header, table)
        return LearnedPolicy(
            game_settings(without_plugins(header.game)),
            header.wiring,
            unnamed_layers(arrays),
            activation=header.activation,
            squash=header.squash,
            provenance=header.provenance,
            name=name or str(path),
        )
    except RobosoccerError as error:
        raise RobosoccerError(f"{path} is not a usable policy: {error}") from None


def named_layers(models: Sequence[Sequence[Layer]]) -> dict[str, NDArray[Any]]:
    """The arrays of `models` under their names in a file: MODEL.LAYER.weight and MODEL.LAYER.bias."""
    return {
        f"{model}.{depth}.{part}": np.asarray(array, np.float32)
        for model, layers in enumerate(models)
        for depth, layer in enumerate(layers)
        for part, array in zip(("weight", "bias"), layer, strict=True)
    }


def unnamed_layers(arrays: Mapping[str, NDArray[Any]]) -> list[list[Layer]]:
    """The inverse of `named_layers`."""
    left = dict(arrays)
    models: list[list[Layer]] = []
    while f"{len(models)}.0.weight" in left:
        layers: list[Layer] = []
        while (prefix := f"{len(models)}.{len(layers)}") + ".weight" in left:
            if f"{prefix}.bias" not in left:
                raise RobosoccerError(f"array {prefix}.bias is missing")
            layers.append((left.pop(f"{prefix}.weight"), left.pop(f"{prefix}.bias")))
        models.append(layers)
    if left:
        raise RobosoccerError(f"array {min(left)!r} belongs to no layer")
    return models


def _check_layers(models: Sequence[Sequence[Layer]], wiring: Wiring) -> None:
    """The forward pass does not check bounds, so every shape is checked here."""
    if len(models) != wiring.models:
        raise RobosoccerError(f"it has {len(models)} networks where its team needs {wiring.models}")
    for model, layers in enumerate(models):
        width = wiring.input_size
        for depth, (weight, bias) in enumerate(layers):
            where = f"layer {depth} of network {model}"
            if weight.dtype != np.float32 or bias.dtype != np.float32:
                raise RobosoccerError(f"{where} is not float32")
            if bias.ndim != 1 or weight.shape != (len(bias), width):
                raise RobosoccerError(f"{where} has shapes {weight.shape} and {bias.shape} but takes {width} inputs")
            if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
                raise RobosoccerError(f"{where} holds NaN or infinity")
            width = len(bias)
        if not layers or width != wiring.output_size:
            raise RobosoccerError(f"network {model} has {width} outputs where its team needs {wiring.output_size}")


def _line_up(game: GameSettings) -> str:
    table = game.model_dump()
    return f"{table['keepers']} v {table['takers']}" if "keepers" in table else "2 v 2"
