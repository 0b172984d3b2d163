"""A match as one team meets it: the other side's policy is fixed, so it looks like part of the world."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.core.arrays import Floats, Records
from robosoccer.core.copies import Copyable
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Motion
from robosoccer.games.game import Actions, Snapshot, Turn, checked_actions, checked_starts
from robosoccer.games.match import Match
from robosoccer.games.play import Policy
from robosoccer.games.registry import game_entry
from robosoccer.games.settings import GameSettings
from robosoccer.games.task import Script

BY_SCRIPT: Actions = np.zeros(0)  # what a policy's `act` returns once it has handed the game a script
_OTHER_STREAM = 0x5DEECE66D  # so that two random teams do not draw the same numbers


@kernel
def _global_state(robots: Records, balls: Records, time: Floats, first: int, players: int) -> Floats:
    """For each robot x, y, cos and sin of its heading, velocity, turn rate and whether it is down or blocking; then
    the ball's place and velocity, who touched it last (1 this side, -1 the other, 0 nobody) and the time."""
    count, turned = robots.shape[1], -1.0 if first else 1.0
    pairs = np.empty((len(balls), 4 * count + 3), np.complex64)
    for world in range(len(balls)):
        row, ball = pairs[world], balls[world]
        for i in range(count):
            robot = robots[world, (first + i) % count]
            row[4 * i], row[4 * i + 1] = turned * robot.position, turned * robot.facing
            row[4 * i + 2] = turned * robot.velocity
            row[4 * i + 3] = complex(robot.turn_rate, 1.0 if robot.motion >= Motion.FALLEN else 0.0)
        toucher = 0.0 if ball.last_touch < 0 else 1.0 if first <= ball.last_touch < first + players else -1.0
        row[-3], row[-2], row[-1] = turned * ball.position, turned * ball.velocity, complex(toucher, time[world])
    return pairs.view(np.float32)


class OneSide(Copyable):
    """The `Game` for NAOs. Without an `opponent` it only shows its side of a match that somebody else steps."""

    def __init__(self, match: Match, side: int, opponent: Policy | None = None) -> None:
        self.match, self.side, self.opponent = match, side, opponent
        self.spec, self.engine_name, self.worlds = match.specs[side], match.engine_name, match.worlds
        self.task, self.state = match.task, match.state
        self.settings: GameSettings = match.settings
        self._deciding = np.zeros((self.worlds, self.spec.players), bool)
        if opponent:
            theirs, name = OneSide(match, 1 - side), game_entry(self.settings).sides[-1 if side == 0 else 0].name
            theirs.settings = self.settings.model_copy(update={"side": name, "against": ""})
            opponent.join(theirs)

    @property
    def on_frame(self) -> Callable[[], None] | None:
        return self.match.on_frame

    @on_frame.setter
    def on_frame(self, function: Callable[[], None] | None) -> None:
        self.match.on_frame = function

    def follow(self, script: Script) -> None:
        """Let `script` give this side's orders, for as long as the actions are `BY_SCRIPT`."""
        self.match.scripts[self.side] = script

    def reset(self, worlds: ArrayLike, seeds: ArrayLike) -> Turn:
        if self.opponent:
            worlds, seeds = checked_starts(worlds, seeds, self.worlds)
            self.opponent.reset(worlds, seeds ^ _OTHER_STREAM)
        self.match.reset(worlds, seeds)
        return self._turn()

    def step(self, actions: ArrayLike) -> Turn:
        match, other = self.match, 1 - self.side
        if actions is not BY_SCRIPT:
            # The match checks them too, but by then the opponent has drawn its random numbers.
            if match.scripts[self.side] or (self.opponent and not match.scripts[other]):
                checked_actions(actions, self.spec, self._deciding)
            match.scripts[self.side] = None
        both: list[ArrayLike | None] = [actions]
        if self.opponent:
            both.insert(other, None if match.scripts[other] else self.opponent.act(match.turn(other)))
        match.step(both)
        return self._turn()

    def _turn(self) -> Turn:
        turn = self.match.turn(self.side)
        self._deciding[:] = turn.deciding
        return turn

    def global_state(self) -> Floats:
        """[W, 8 R + 6], turned so that this side attacks +x."""
        state = self.state
        return _global_state(state.robots, state.balls, state.time, self.spec.first_robot, self.spec.players)

    def snapshot(self, world: int) -> Snapshot:
        return self.match.snapshot(world)

    def close(self) -> None:
        self.match.close()
