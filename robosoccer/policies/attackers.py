"""Scripted attackers for the free kick. They see the same 18 numbers, and act through the same 5, as a learner."""

import math

import numpy as np

from robosoccer.behavior.defence import keeper_spot
from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.geometry import bearing, clip, cross, direction, dot, length, stopping_place, unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.streams import Purpose, new_streams, roll, seed_streams
from robosoccer.engines import gait
from robosoccer.games.free_kick.layout import (
    ACTION_SIZE,
    FORWARD,
    KICK_SELECTOR,
    LEFT,
    OBSERVATION_SIZE,
    TAKER,
    TURN,
    WALK_SELECTOR,
)
from robosoccer.games.free_kick.macros import can_kick
from robosoccer.games.game import Actions, Game, Turn

# From a search on the planar engine, on seeds that no figure is reported on.
_TURN_GAIN, _MOVE_GAIN = 0.75, 0.85  # of the way to go in one decision; the walk lags, so all of it would overshoot
_STAND_OFF = 0.28  # m from the ball at which to ask for a kick
_OFF_LINE = 0.55  # rad round the ball, from straight behind it, that will do for that
_STEP_ROUND = 0.65  # rad round it in one decision
_FAR = 0.42  # m beyond which the robot faces the way it goes
_AIMED = 0.03  # rad
_SHOT_SHARE = 0.6  # of the open gap, within which the heading will do for a shot
_MOUTH = 0.65  # m to either side of the goal's middle that are worth aiming at
_KEEPER_SHADOW = 0.28  # m to either side of the keeper that are not
_KEEPER_LEAD, _KEEPER_LEAD_PER_METRE = 0.24, 0.1  # m that it moves during the kick, and per metre that the ball rolls
_PASS_LEAD = 0.07  # m on the goal's side of the receiver
_ROLLING = 0.28  # m/s
_WAITING = complex(1.95, 1.3)  # m from the goal line and from the middle, where the receiver would like the pass


@kernel
def _steer(action: Floats, position: complex, heading: float, target: complex, wanted_heading: float) -> None:
    turn = clip(_TURN_GAIN * wrap(wanted_heading - heading), -gait.MAX_TURN, gait.MAX_TURN)
    way = _MOVE_GAIN * (target - position) * unit(-heading - turn / 2)  # the robot's frame turns as it goes
    speeds = complex(way.real / (gait.MAX_FORWARD if way.real > 0 else gait.MAX_BACKWARD), way.imag / gait.MAX_SIDEWAYS)
    speeds /= max(length(speeds), 1.0)
    action[WALK_SELECTOR], action[KICK_SELECTOR] = 1.0, -1.0
    action[FORWARD], action[LEFT], action[TURN] = speeds.real, speeds.imag, turn / gait.MAX_TURN


@kernel
def _go_and_kick(
    action: Floats, position: complex, heading: float, ball: complex, velocity: complex, aim: float, tolerance: float
) -> None:
    """Get behind where the ball will stop, face along `aim`, and kick once within `tolerance` of it (both rad)."""
    rest = stopping_place(ball, velocity)
    around = wrap(bearing(rest - position) - aim)  # 0 when straight behind
    # The kick lines itself up from anywhere in its arc, so that is as far round as the robot needs to walk.
    still_round = math.copysign(max(abs(around) - _STEP_ROUND, min(abs(around), _OFF_LINE)), around)
    target = rest - _STAND_OFF * unit(aim + still_round)
    far = length(target - position) > _FAR
    _steer(action, position, heading, target, bearing(target - position) if far else aim)
    if abs(wrap(aim - heading)) < tolerance and can_kick((ball - position) * unit(-heading), length(velocity)):
        action[:] = 0.0
        action[WALK_SELECTOR], action[KICK_SELECTOR] = -1.0, 1.0


@kernel
def _open_corner(ball: complex, keeper_y: float, goal_line: float) -> tuple[float, float]:
    """The middle of the wider gap beside the keeper, and half of its width, both in rad from the ball."""
    # The keeper is on its way to the ball's side, so allow for where it will be by the time of the shot.
    wanted = keeper_spot(ball, goal_line)
    lead = _KEEPER_LEAD + _KEEPER_LEAD_PER_METRE * length(wanted - ball)
    keeper = complex(wanted.real, keeper_y + clip(wanted.imag - keeper_y, -lead, lead)) - ball
    shadow = _KEEPER_SHADOW / length(keeper)
    right, left = bearing(complex(goal_line, -_MOUTH) - ball), bearing(complex(goal_line, _MOUTH) - ball)
    gaps = (right, min(bearing(keeper) - shadow, left)), (max(bearing(keeper) + shadow, right), left)
    low, high = gaps[0] if gaps[0][1] - gaps[0][0] > gaps[1][1] - gaps[1][0] else gaps[1]
    return (low + high) / 2, (high - low) / 2


@kernel
def _attack(seen: Floats, taker: bool, passing: bool, goal_line: float, action: Floats) -> None:
    position, heading, mate = complex(seen[0], seen[1]), float(seen[2]), complex(seen[3], seen[4])
    ball, velocity, keeper_y = complex(seen[6], seen[7]), complex(seen[8], seen[9]), float(seen[12])
    nearer = length(ball - position) < length(ball - mate)
    if taker and passing and nearer and length(ball - position) < 1.0 and ball.imag * mate.imag < 0:
        _go_and_kick(action, position, heading, ball, velocity, bearing(mate + _PASS_LEAD - ball), _AIMED)
    elif not taker and length(velocity) > _ROLLING and dot(velocity, position - ball) > 0:
        # Step into the ball's path, to stop it with the feet.
        path = direction(velocity)
        in_path = position - 1j * path * cross(path, position - ball)
        _steer(action, position, heading, in_path, heading)
    elif nearer:
        aim, width = _open_corner(stopping_place(ball, velocity), keeper_y, goal_line)
        _go_and_kick(action, position, heading, ball, velocity, aim, max(_SHOT_SHARE * width, _AIMED))
    elif not taker:  # face the pass, and drift slowly enough to be aimed at
        spot = complex(goal_line - _WAITING.real, math.copysign(_WAITING.imag, position.imag))
        _steer(
            action, position, heading, position + 0.2 * (spot - position), math.copysign(math.pi / 2, -position.imag)
        )


@kernel
def _attack_all(observation: Floats, passing: bool, goal_line: float) -> Floats:
    actions = np.zeros((*observation.shape[:2], ACTION_SIZE))
    for world in range(len(observation)):
        for player in range(observation.shape[1]):
            _attack(observation[world, player], player == TAKER, passing, goal_line, actions[world, player])
    return actions


def _require_free_kick(game: Game) -> None:
    if game.spec.discrete or game.spec.action_size != ACTION_SIZE:
        raise RobosoccerError(f"scripted attackers play the free kick, not {game.settings.name}")


class RandomAttackers:
    """Every action number is drawn evenly from its range."""

    def join(self, game: Game) -> None:
        _require_free_kick(game)
        self._streams = new_streams(game.worlds)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        seed_streams(self._streams, worlds, seeds, Purpose.POLICY)

    def act(self, turn: Turn) -> Actions:
        actions = np.zeros((*turn.deciding.shape, ACTION_SIZE))
        worlds = np.flatnonzero(turn.deciding.any(axis=1))
        actions[worlds] = 2 * roll(self._streams, worlds, actions[0].size).reshape(-1, *actions.shape[1:]) - 1
        return actions


class ShootingAttackers:
    """The taker shoots at the corner that the keeper leaves open. Whoever is nearer follows up."""

    passing = False

    def join(self, game: Game) -> None:
        _require_free_kick(game)
        if game.spec.observation_size != OBSERVATION_SIZE:
            raise RobosoccerError(
                f"scripted attackers need the free kick's {OBSERVATION_SIZE} numbers, not a task's own"
            )
        self._goal_line = game.spec.arena.length / 2

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        pass

    def act(self, turn: Turn) -> Actions:
        return _attack_all(turn.observation, self.passing, self._goal_line)


class PassingAttackers(ShootingAttackers):
    """The taker passes to the receiver, which stops the ball and shoots."""

    passing = True
