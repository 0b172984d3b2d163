"""Scripted attackers for the free kick. They see the same 18 numbers, and act through the same 5, as a learner."""

import math

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.dice import Purpose, new_dice, roll, seed_dice
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.field import BALL_SLOWING
from robosoccer.core.geometry import bearing, clip, cross, direction, dot, length, unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.engines import gait
from robosoccer.games.free_kick.layout import ACTION_SIZE, FORWARD, KICK_SELECTOR, LEFT, TAKER, TURN, WALK_SELECTOR
from robosoccer.games.free_kick.macros import can_kick
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.play import Policy

_STAND_OFF = 0.28  # m behind the ball from which to ask for a kick
_CORNER = 0.45  # m from the middle of the goal at which shots are aimed
_SHOT_TOLERANCE = 0.2  # m at the goal
_PASS_TOLERANCE = 0.1  # rad
_GAIN = 0.9  # of the way to go in one decision; the walk lags, so all of it would overshoot


@kernel
def _steer(action: Floats, position: complex, heading: float, target: complex, wanted_heading: float) -> None:
    turn = clip(_GAIN * wrap(wanted_heading - heading), -gait.MAX_TURN, gait.MAX_TURN)
    way = _GAIN * (target - position) * unit(-heading - turn / 2)  # the robot's frame turns as it goes
    speeds = complex(way.real / (gait.MAX_FORWARD if way.real > 0 else gait.MAX_BACKWARD), way.imag / gait.MAX_SIDEWAYS)
    speeds /= max(length(speeds), 1.0)
    action[WALK_SELECTOR], action[KICK_SELECTOR] = 1.0, -1.0
    action[FORWARD], action[LEFT], action[TURN] = speeds.real, speeds.imag, turn / gait.MAX_TURN


@kernel
def _go_and_kick(
    action: Floats, position: complex, heading: float, ball: complex, velocity: complex, aim: complex, tolerance: float
) -> None:
    """Get behind where the ball will stop, face the point `aim`, and kick once within `tolerance` (rad) of it."""
    rest = ball + velocity * length(velocity) / (2 * BALL_SLOWING)
    line = direction(aim - rest)
    around = bearing((rest - position) * line.conjugate())  # 0 when straight behind
    step_round = math.copysign(max(abs(around) - 1.0, 0.0), around)
    target = rest - _STAND_OFF * line * unit(step_round)
    far = length(target - position) > 0.45
    _steer(action, position, heading, target, bearing(target - position) if far else bearing(line) + step_round)
    aimed = abs(wrap(bearing(line) - heading)) < tolerance
    if aimed and can_kick((ball - position) * unit(-heading), length(velocity)):
        action[:] = 0.0
        action[WALK_SELECTOR], action[KICK_SELECTOR] = -1.0, 1.0


@kernel
def _attack(seen: Floats, taker: bool, passing: bool, goal_line: float, action: Floats) -> None:
    position, heading, mate = complex(seen[0], seen[1]), float(seen[2]), complex(seen[3], seen[4])
    ball, velocity, keeper_y = complex(seen[6], seen[7]), complex(seen[8], seen[9]), float(seen[12])
    # The keeper is on its way to the ball's side, so allow for where it will be by the time of the shot.
    keeper_soon = keeper_y + clip(ball.imag - keeper_y, -0.3, 0.3)
    corner = complex(goal_line, -math.copysign(_CORNER, keeper_soon))
    nearer = length(ball - position) < length(ball - mate)
    if taker and passing and nearer and length(ball - position) < 1.0:
        _go_and_kick(action, position, heading, ball, velocity, mate, _PASS_TOLERANCE)
    elif not taker and length(velocity) > 0.4 and dot(velocity, position - ball) > 0:
        # Step into the ball's path, to stop it with the feet.
        path = direction(velocity)
        in_path = position - 1j * path * cross(path, position - ball)
        _steer(action, position, heading, in_path, heading)
    elif nearer:
        _go_and_kick(action, position, heading, ball, velocity, corner, _SHOT_TOLERANCE / length(corner - ball))
    elif not taker:
        _steer(action, position, heading, position, bearing(direction(ball - position) + direction(corner - position)))


@kernel
def _attack_all(observation: Floats, passing: bool, goal_line: float) -> Floats:
    actions = np.zeros((*observation.shape[:2], ACTION_SIZE))
    for world in range(len(observation)):
        for player in range(observation.shape[1]):
            _attack(observation[world, player], player == TAKER, passing, goal_line, actions[world, player])
    return actions


def _require_free_kick(game: Game) -> None:
    if game.settings.name != "free-kick":
        raise RobosoccerError(f"scripted attackers play the free kick, not {game.settings.name}")


class RandomAttackers:
    """Every action number is drawn evenly from its range."""

    def join(self, game: Game) -> None:
        _require_free_kick(game)
        self._dice = new_dice(game.worlds)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        seed_dice(self._dice, worlds, seeds, Purpose.POLICY)

    def act(self, turn: Turn) -> Actions:
        actions = np.zeros((*turn.deciding.shape, ACTION_SIZE))
        worlds = np.flatnonzero(turn.deciding.any(axis=1))
        actions[worlds] = 2 * roll(self._dice, worlds, actions[0].size).reshape(-1, *actions.shape[1:]) - 1
        return actions


class ShootingAttackers:
    """The taker shoots at the corner that the keeper leaves open. Whoever is nearer follows up."""

    passing = False

    def join(self, game: Game) -> None:
        _require_free_kick(game)
        self._goal_line = game.spec.arena.length / 2

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        pass

    def act(self, turn: Turn) -> Actions:
        return _attack_all(turn.observation, self.passing, self._goal_line)


class PassingAttackers(ShootingAttackers):
    """The taker passes to the receiver, which stops the ball and shoots."""

    passing = True


ATTACKERS: dict[str, type[Policy]] = {
    "random": RandomAttackers,
    "shoot": ShootingAttackers,
    "scripted": PassingAttackers,
}
