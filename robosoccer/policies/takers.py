"""The scripted takers of NAO keepaway."""

import numpy as np

from robosoccer.behavior.pressing import NOBODY, press
from robosoccer.core.arrays import Bools, Ints, Records
from robosoccer.core.calls import Call, one_call
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Command, State
from robosoccer.games.game import Game
from robosoccer.games.keepaway.task import Keepaway
from robosoccer.games.one_side import OneSide
from robosoccer.policies.scripts import ScriptPolicy


@kernel
def _press(
    orders: Records, robots: Records, balls: Records, active: Bools, on_ball: Ints, marks: Ints, speed: float
) -> None:
    for world in range(len(active)):
        if active[world]:
            press(orders[world], robots[world], balls[world], on_ball[world], marks[world], speed)


class Takers(ScriptPolicy):
    """The two nearest the ball go for it, and any others mark."""

    def join(self, game: Game) -> None:
        super().join(game)
        assert isinstance(game, OneSide) and isinstance(game.task, Keepaway)
        self._task = game.task
        self._marks = np.full((game.worlds, game.spec.players), NOBODY)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        self._marks[worlds] = NOBODY

    @one_call
    def control(self, state: State, active: Bools, command: Command) -> Call:
        on_ball, speed = self._task.on_ball, self._task.settings.opponent_speed
        return _press, (command.orders, state.beliefs.robots, state.beliefs.balls, active, on_ball, self._marks, speed)

    def activities(self, state: State, world: int) -> list[str]:
        return ["chase" if marked == NOBODY else "mark" for marked in self._marks[world]]
