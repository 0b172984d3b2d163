"""How networks are wired to a game: observation -> network input, network output -> game action.

Training and playing both go through `Agents`, so a policy plays on exactly what it learned from. An agent is a place
from which a network acts: each player has one under the `independent` wrapper, and the team has one under `joint`.
"""

from pkgutil import resolve_name
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.settings import Settings, checked
from robosoccer.games.features import Context, Features
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.registry import side_entry
from robosoccer.games.settings import GameSettings
from robosoccer.policies.acting import open_outputs, turned_back, with_history
from robosoccer.policies.team import TeamSettings

# One row an agent: [n, output_size] floats in [-1, 1], or [n] integer choices below output_size.
Outputs = NDArray[Any]

_Count = Annotated[int, Field(ge=1, le=4096)]
MAX_JOINT_CHOICES = 4096
SPEC_FIELDS = ("players", "observation_size", "action_size", "discrete", "turn_based")


class Wiring(Settings):
    """Everything between a game and its networks, as a policy file stores it."""

    team: TeamSettings
    players: _Count
    observation_size: _Count
    action_size: _Count
    discrete: bool
    turn_based: bool
    view_size: _Count
    """Features of one observation."""
    macros: tuple[tuple[Annotated[float, Field(ge=-1.0, le=1.0)], ...], ...] = ()
    """The continuous actions that a network picks from; empty if it gives the game's own kind of action."""
    field_size: float = Field(1.0, gt=0.0)
    """m; what keepaway's features divide distances by, also on a field of another size."""

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.macros and (self.discrete or {len(macro) for macro in self.macros} != {self.action_size}):
            raise RobosoccerError("the macros are not actions of this game")
        if self.choices and self.output_size > MAX_JOINT_CHOICES:
            raise RobosoccerError(f"this joint team has over {MAX_JOINT_CHOICES:,} choices; use an independent one")
        return self

    @property
    def joint(self) -> bool:
        return self.team.wrapper == "joint"

    @property
    def agents(self) -> int:
        """Agents in one world."""
        return 1 if self.joint else self.players

    @property
    def models(self) -> int:
        """Networks in the team: one for all agents, or one for each."""
        return 1 if self.team.shared else self.agents

    @property
    def robots(self) -> int:
        """Robots that one output moves."""
        return self.players if self.joint and not self.turn_based else 1

    @property
    def choices(self) -> int:
        """Actions that one robot picks from; 0 if they are continuous."""
        return self.action_size if self.discrete else len(self.macros)

    @property
    def input_size(self) -> int:
        return self.view_size * self.team.meta_state

    @property
    def output_size(self) -> int:
        """Numbers in an output, or how many outputs there are to pick from."""
        return self.choices**self.robots if self.choices else self.action_size * self.robots

    def by_model(self, agents: Ints) -> list[Ints | slice]:
        """For each model, the positions in `agents` [n] of those that it acts for."""
        if self.models == 1:
            return [slice(None)]
        return [np.flatnonzero(agents % self.agents == model) for model in range(self.models)]

    def blank_outputs(self, count: int) -> Outputs:
        return np.zeros(count, np.int64) if self.choices else np.zeros((count, self.output_size), np.float32)

    def split(self, outputs: Any) -> Any:
        """Each robot's part of `outputs`: choices [n, robots], or numbers [n, robots, action_size]."""
        xp = outputs.__array_namespace__()
        if not self.choices:
            return xp.reshape(outputs, (-1, self.robots, self.action_size))
        if self.robots == 1:
            return outputs[:, None]
        return xp.stack([outputs // self.choices**later % self.choices for later in range(self.robots)][::-1], axis=1)

    def game_actions(self, outputs: Any) -> Any:
        """The same, with macros spelled out."""
        xp, parts = outputs.__array_namespace__(), self.split(outputs)
        if not self.macros:
            return parts
        spelled = xp.take(xp.asarray(self.macros), xp.reshape(parts, (-1,)), axis=0)
        return xp.reshape(spelled, (-1, self.robots, self.action_size))

    def merge(self, parts: NDArray[Any]) -> Outputs:
        """The inverse of `split`."""
        if not self.choices:
            return parts.reshape(len(parts), self.output_size)
        return np.asarray(np.ravel_multi_index(tuple(parts.T), (self.choices,) * self.robots))


def features_for(game: GameSettings, team: TeamSettings) -> Features:
    team.check(game)
    features: Features = (
        Features() if team.features == "raw" else resolve_name(side_entry(game).features[team.features])
    )
    return features


def wire(game: Game, team: TeamSettings, discrete: bool) -> Wiring:
    """The wiring of `team` to `game`, for networks that pick an action (`discrete`) or give its numbers."""
    spec, listed = game.spec, side_entry(game.settings).macros
    view_size = features_for(game.settings, team).size(spec.observation_size, spec.players)
    if spec.discrete and not discrete:
        raise RobosoccerError(f"{game.settings.name} has discrete actions, so it needs a learner such as dqn or ppo")
    macros = tuple(resolve_name(listed).values()) if listed and discrete and not spec.discrete else ()
    if discrete and not spec.discrete and not (macros and len(macros[0]) == spec.action_size):
        raise RobosoccerError("this task has continuous actions and no macros, so it needs a learner such as ddpg")
    sizes = {name: getattr(spec, name) for name in SPEC_FIELDS}
    return checked(
        Wiring, {"team": team, "macros": macros, "field_size": spec.arena.length, "view_size": view_size} | sizes
    )


def put(array: NDArray[Any], rows: Ints, values: NDArray[Any]) -> None:
    """`array[rows] = values` for rising `rows`. They are often all there are, and a plain copy is far quicker."""
    array[slice(None) if len(rows) == len(array) else rows] = values


class Agents:
    """The agents of a batch of worlds, with what each saw last. Agent s of world w is `w * wiring.agents + s`."""

    def __init__(self, wiring: Wiring, game: Game) -> None:
        self.wiring = wiring
        self.features = features_for(game.settings, wiring.team)
        self.count = game.worlds * wiring.agents
        self.inputs = np.zeros((self.count, wiring.input_size), np.float32)  # the newest observation comes first
        self._worlds = game.worlds
        self.context = Context(wiring.players, wiring.robots, wiring.field_size, game.spec.arena.length)
        self._fresh = np.ones((game.worlds, wiring.agents), bool)  # has seen nothing of this episode
        self._holder = np.zeros(game.worlds, np.int64)  # whose view a joint agent takes in a turn-based game
        # How the features turned each agent's last view round, which its actions have to undo.
        self._mirrored, self._swapped = np.zeros((2, self.count), bool)

    def reset(self, worlds: Ints) -> None:
        """New episodes begin in `worlds` [n]."""
        self._fresh[worlds] = True

    def deciding(self, turn: Turn) -> Ints:
        """[n] the agents that must act now."""
        return np.flatnonzero(turn.deciding.any(axis=1) if self.wiring.joint else turn.deciding)

    def rewards(self, turn: Turn) -> Floats:
        """[count] what each agent earned during the step."""
        return turn.team_reward if self.wiring.joint else turn.reward.ravel()

    def observe(self, turn: Turn, agents: Ints) -> Floats:
        """Show `agents` [n] this turn, once for each of their decisions and at the end. Returns their inputs."""
        inputs = view = self._view(turn, agents)
        if self.wiring.team.meta_state > 1:
            fresh, earlier = self._fresh.reshape(-1), self.inputs[agents, : -view.shape[1]]
            inputs = with_history(view, earlier, fresh[agents], self.features, self.context)
            fresh[agents] = False
        put(self.inputs, agents, inputs)
        return inputs

    def _view(self, turn: Turn, agents: Ints) -> Floats:
        wiring = self.wiring
        if not wiring.joint:
            seen = turn.observation.reshape(-1, wiring.observation_size).take(agents, axis=0)
        elif wiring.turn_based:
            worlds, players = np.nonzero(turn.deciding)
            self._holder[worlds] = players
            seen = turn.observation[agents, self._holder[agents]]
        else:
            seen = turn.observation[agents, 0]  # the first player's observation stands for the team's
        view = self.features.view(seen, self.context)
        for remembered, turned in ((self._mirrored, view.mirrored), (self._swapped, view.swapped)):
            if turned is not None:
                remembered[agents] = turned
        return view.features

    def masks(self, turn: Turn, agents: Ints) -> Bools | None:
        """[n, choices] the outputs that are open to `agents` [n], which have just seen this turn; None if all are."""
        wiring = self.wiring
        if turn.mask is None:
            return None
        if wiring.joint and wiring.turn_based:
            masks = turn.mask[agents, self._holder[agents], None]
        else:
            masks = turn.mask.reshape(self.count, wiring.robots, -1).take(agents, axis=0)
        return open_outputs(list(masks.swapaxes(0, 1)), wiring.choices, self.features, self._mirrored[agents])

    def actions(self, agents: Ints, outputs: Outputs) -> Actions:
        """The game's actions when `agents` [n] give these `outputs`."""
        wiring = self.wiring
        parts = turned_back(wiring.game_actions(outputs), self.features, self._mirrored[agents], self._swapped[agents])
        actions = np.zeros((self.count, wiring.players // wiring.agents, *parts.shape[2:]), parts.dtype)
        put(actions, agents, parts)  # a joint agent in a turn-based game speaks for whoever has the ball
        return actions.reshape(self._worlds, wiring.players, *parts.shape[2:])

    def outputs(self, agents: Ints, actions: Actions) -> Outputs:
        """The inverse of `actions`, for independent agents without macros."""
        blank = self.wiring.blank_outputs(0)
        chosen = np.asarray(actions, blank.dtype).reshape(self.count, 1, *blank.shape[1:])[agents]
        return np.asarray(turned_back(chosen, self.features, self._mirrored[agents], self._swapped[agents])[:, 0])
