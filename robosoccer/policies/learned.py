"""A team of trained networks, and the file that holds it (docs/formats/policy.md)."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import write_atomically
from robosoccer.core.records import VERSIONS
from robosoccer.core.settings import Settings, checked
from robosoccer.games.features import Features
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.registry import changed_settings, everybody_decides, game_entry, game_settings, require_same_side
from robosoccer.games.settings import GameSettings, without_plugins
from robosoccer.policies.acting import greedy
from robosoccer.policies.forward import layout_of
from robosoccer.policies.network import SETS, Layer, Network, Weights
from robosoccer.policies.tensors import read_tensors, tensor_bytes
from robosoccer.policies.wiring import SPEC_FIELDS, Agents, Wiring, features_for, wire

_MISFITS = {
    "players": "a team of {}, not of {}",
    "observation_size": "observations of {} numbers, not of {}",
    "action_size": "actions of size {}, not {}",
    "discrete": "the other kind of actions, discrete or continuous",
    "turn_based": "the other order of decisions, by turns or together",
}


class LearnedPolicy:
    """Plays greedily. `models` and the further keywords are those of `Weights`."""

    def __init__(
        self,
        game: GameSettings,
        wiring: Wiring,
        models: Sequence[Sequence[Layer]],
        *,
        provenance: Mapping[str, Any] | None = None,
        name: str = "the policy",
        **weights: Any,
    ) -> None:
        self.name = name
        self.game = game_settings(without_plugins(game.model_dump()))
        self.wiring = wiring
        self.weights = Weights(models, **weights)
        self.provenance = dict(provenance or {})
        self._features = features_for(game, wiring.team)
        _check_weights(self.weights, wiring, self._features)
        activation, encoders = self.weights.activation, self.weights.set_encoders
        self.squashed = self.weights.squash == "tanh" and not wiring.choices
        self._networks = [Network(layers, activation, self.squashed, encoders) for layers in models]

    @property
    def arrays(self) -> dict[str, Floats]:
        return self.weights.arrays

    def join(self, game: Game) -> None:
        require_same_side(self.name, self.game, game.settings)
        if everybody_decides(self.game) != everybody_decides(game.settings):
            own = "all" if everybody_decides(self.game) else "holder"
            raise RobosoccerError(f"{self.name} plays only with --game.control {own}, and against teams that do too")
        wiring, spec = self.wiring, game.spec
        if self.weights.encoders:  # sets are of any size
            wiring = wire(game, wiring.team, wiring.choices > 0)
        elif wiring.models == 1 and not (wiring.joint or wiring.turn_based or game_entry(self.game).symmetric):
            # One network serves any number. Not in a match, where it would take an opponent's numbers for a teammate's.
            wiring = wiring.model_copy(update={"players": spec.players})
        for field in SPEC_FIELDS:
            stored = getattr(self.wiring if field == "action_size" else wiring, field)
            if stored != (found := getattr(spec, field)):
                others = changed_settings(self.game, game.settings)
                hint = " ".join(f"--game.{key} {value}" for key, value in others.items() if isinstance(value, int))
                hint = f"it learned with {hint.lower()}" if hint else "it learned another task (--game.task)"
                raise RobosoccerError(f"{self.name} is a policy for {_MISFITS[field].format(stored, found)}; {hint}")
        self.agents = Agents(wiring, game)
        blocks = self._features.blocks if self.weights.encoders else None
        self.layout = layout_of(wiring.input_size, blocks, wiring.players)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        self.agents.reset(worlds)

    def act(self, turn: Turn) -> Actions:
        team = self.agents
        agents = team.deciding(turn)
        inputs, outputs = team.observe(turn, agents), team.wiring.blank_outputs(len(agents))
        masks = team.masks(turn, agents) if self.weights.masked else None
        for network, rows in zip(self._networks, team.wiring.by_model(agents), strict=True):
            values = network(inputs[rows], self.layout)
            outputs[rows] = greedy(values, self.wiring.choices > 0, None if masks is None else masks[rows])
        return team.actions(agents, outputs)

    def save(self, path: Path) -> None:
        write_atomically(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        header = _Header(
            game=self.game.model_dump(mode="json"),
            wiring=self.wiring.model_dump(),
            architecture=self.weights.architecture,
            activation=self.weights.activation,
            squash=self.weights.squash,
            masked=self.weights.masked,
            provenance=self.provenance,
        )
        return tensor_bytes("policy", VERSIONS["policy"], header.model_dump(mode="json"), self.arrays)


class _Header(Settings):
    """The defaults are what version 1 meant."""

    game: dict[str, Any]
    wiring: dict[str, Any]
    architecture: Literal["mlp", "sets"] = "mlp"
    activation: Literal["relu", "tanh"]
    squash: Literal["tanh", "clip"]
    masked: bool = False
    provenance: dict[str, Any]


def read_policy(path: Path, name: str | None = None) -> LearnedPolicy:
    """The policy in a file. Nothing in the file is run or imported."""
    table, arrays = read_tensors(path, "policy", VERSIONS["policy"])
    try:
        header = checked(_Header, table)
        game = game_settings(without_plugins(header.game))
        wiring = checked(Wiring, {"view_size": 1} | header.wiring, "wiring")
        view_size = features_for(game, wiring.team).size(wiring.observation_size, wiring.players)  # not in version 1
        weights = Weights([], header.activation, header.squash, masked=header.masked).with_arrays(arrays)
        if weights.architecture != header.architecture:
            raise RobosoccerError(f"its arrays are not those of the {header.architecture} architecture")
        wiring = wiring.model_copy(update={"view_size": view_size})
        return LearnedPolicy(game, wiring, **weights._asdict(), provenance=header.provenance, name=name or str(path))
    except RobosoccerError as error:
        raise RobosoccerError(f"{path} is not a usable policy: {error}") from None


def _check_weights(weights: Weights, wiring: Wiring, features: Features) -> None:
    if len(weights.models) != wiring.models:
        raise RobosoccerError(f"it has {len(weights.models)} networks where its team needs {wiring.models}")
    inputs = wiring.input_size
    if weights.encoders:
        if (
            not features.blocks
            or set(weights.encoders) != set(SETS)
            or wiring.agents * wiring.team.meta_state != wiring.players
        ):
            raise RobosoccerError("its encoders need independent players that see the others as sets, once")
        own, other = features.blocks
        inputs = own + sum(_outputs(layers, other, name) for name, layers in weights.encoders.items())
    for model, layers in enumerate(weights.models):
        if (width := _outputs(layers, inputs, str(model))) != wiring.output_size or not layers:
            raise RobosoccerError(f"network {model} has {width} outputs where its team needs {wiring.output_size}")


def _outputs(layers: Sequence[Layer], width: int, name: str) -> int:
    """How many a network has, once its layers are known to fit each other and `width` inputs."""
    for depth, (weight, bias) in enumerate(layers):
        where = f"layer {depth} of network {name}"
        if weight.dtype != np.float32 or bias.dtype != np.float32:
            raise RobosoccerError(f"{where} is not float32")
        if bias.ndim != 1 or weight.shape != (len(bias), width):
            raise RobosoccerError(f"{where} has shapes {weight.shape} and {bias.shape} but takes {width} inputs")
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise RobosoccerError(f"{where} holds NaN or infinity")
        width = len(bias)
    return width
