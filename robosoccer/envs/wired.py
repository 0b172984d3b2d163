"""`features`, `meta_state` and `discrete` for a batch, through the wiring that a policy file plays with."""

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.core.arrays import Ints
from robosoccer.games.game import Actions, Game, Turn, checked_actions
from robosoccer.policies.acting import open_outputs
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import Agents, wire


class Wired(Agents):
    """One side in its networks' terms, with an entry for each player. A joint team's players share one observation."""

    def __init__(self, game: Game, team: TeamSettings, discrete: bool) -> None:
        # Choices stay one for each player here, so the limit on those of a joint team does not apply.
        wiring = wire(game, team.model_copy(update={"wrapper": "independent"}), discrete)
        super().__init__(wiring.model_copy(update={"team": team}), game)
        self.spec = game.spec._replace(discrete=discrete, action_size=wiring.choices or wiring.action_size)
        if team.features != "raw" or team.meta_state > 1:
            self.spec = self.spec._replace(observation_size=wiring.input_size, bounds=None)
        self._deciding = np.zeros((game.worlds, wiring.players), bool)

    def shown(self, turn: Turn, begun: Ints | None) -> Turn:
        """`turn` after a step, or after a reset of the worlds `begun` [n]."""
        wiring, inputs = self.wiring, self.inputs.reshape(self._worlds, self.wiring.agents, -1)
        if begun is None:
            moved = np.asarray(self._deciding.any(axis=1))
        else:
            self.reset(begun)
            moved = np.zeros(self._worlds, bool)
            moved[begun], inputs[begun] = True, 0
        looking = (turn.deciding | (turn.outcome != 0)[:, None]) & moved[:, None]
        self.observe(turn, np.flatnonzero(looking.any(axis=1) if wiring.joint else looking))
        self._deciding, mask = turn.deciding.copy(), turn.mask
        if mask is not None and wiring.discrete:
            rows, mirrored = mask.reshape(-1, wiring.choices), self._mirrored.repeat(wiring.players // wiring.agents)
            mask = open_outputs([rows], wiring.choices, self.features, mirrored).reshape(mask.shape)
        return turn._replace(observation=inputs.repeat(wiring.players // wiring.agents, axis=1), mask=mask)

    def played(self, actions: ArrayLike) -> Actions:
        """The game's own actions for those that `spec` describes."""
        wiring, deciding = self.wiring, self._deciding
        parts = checked_actions(actions, self.spec, deciding)[deciding]
        agents = np.flatnonzero(deciding.any(axis=1) if wiring.joint else deciding)
        return self.actions(agents, wiring.merge(parts.reshape(len(agents), wiring.robots, *parts.shape[1:])))
