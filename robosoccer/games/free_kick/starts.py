"""Random starting positions of the free kick."""

import math

import numpy as np

from robosoccer.behavior.defence import keeper_spot
from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.field import FREE_KICK_DISTANCE
from robosoccer.core.geometry import bearing, direction, length, unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Placement
from robosoccer.core.streams import Purpose, new_streams, seed_streams, uniform
from robosoccer.games.free_kick.settings import FreeKickSettings

_TAKER_ARC = 0.8  # rad to either side of straight behind the ball
_TAKER_LOOK = 0.5  # rad to either side of facing it
_ELBOW_ROOM = 0.4  # m round the receiver
_TRIES = 1000


@kernel
def _lay_out(streams: Ints, spans: Floats, goal_line: float, poses: Floats, balls: Floats) -> bool:
    """Fill `poses` [n, 4, 3] (taker, receiver, defender, keeper) and `balls` [n, 2]; False if there is no room."""
    draws = np.empty(len(spans))
    for row in range(len(streams)):
        for attempt in range(_TRIES + 1):
            if attempt == _TRIES:
                return False
            for i in range(len(spans)):
                draws[i] = uniform(streams, row, spans[i, 0], spans[i, 1])
            ball_depth, ball_side, taker_distance, receiver_depth, receiver_side = draws
            side = 1.0 if uniform(streams, row, 0.0, 1.0) < 0.5 else -1.0
            ball = complex(goal_line - ball_depth, side * ball_side)
            receiver = complex(goal_line - receiver_depth, -side * receiver_side)
            to_goal = direction(goal_line - ball)
            # Halfway between a shot and a pass, so that the start favours neither.
            behind = bearing(to_goal + direction(receiver - ball)) + uniform(streams, row, -_TAKER_ARC, _TAKER_ARC)
            taker, defender = ball - taker_distance * unit(behind), ball + FREE_KICK_DISTANCE * to_goal
            if min(length(receiver - ball), length(receiver - taker), length(receiver - defender)) > _ELBOW_ROOM:
                break
        places = (
            (taker, behind + uniform(streams, row, -_TAKER_LOOK, _TAKER_LOOK)),
            (receiver, uniform(streams, row, -math.pi, math.pi)),
            (defender, bearing(-to_goal)),
            (keeper_spot(ball, goal_line), math.pi),
        )
        for i, (position, heading) in enumerate(places):
            poses[row, i, 0], poses[row, i, 1], poses[row, i, 2] = position.real, position.imag, wrap(heading)
        balls[row, 0], balls[row, 1] = ball.real, ball.imag
    return True


def draw_starts(settings: FreeKickSettings, seeds: Ints) -> Placement:
    """One layout for each seed. A seed gives the same one with and without the defender."""
    streams, poses, balls = new_streams(len(seeds)), np.empty((len(seeds), 4, 3)), np.empty((len(seeds), 2))
    seed_streams(streams, np.arange(len(seeds)), seeds, Purpose.START)
    spans = [settings.ball_depth, settings.ball_side, settings.taker_distance]
    spans += [settings.receiver_depth, settings.receiver_side]
    if not _lay_out(streams, np.array(spans), settings.pitch_length / 2, poses, balls):
        raise RobosoccerError("the start regions leave the receiver no room; move them apart")
    return Placement(poses if settings.defender else np.delete(poses, 2, axis=1), balls)
