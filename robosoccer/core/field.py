"""The pitch and ball of the RoboCup Standard Platform League, 2018 rules. Metres; distances run to line centres."""

import math

LENGTH = 9.0
WIDTH = 6.0
BORDER = 0.7  # carpet beyond the lines
LINE_WIDTH = 0.05
CENTRE_CIRCLE_RADIUS = 0.75
PENALTY_AREA_DEPTH = 0.6
PENALTY_AREA_WIDTH = 2.2
PENALTY_MARK_DISTANCE = 1.3  # from the goal line
PENALTY_MARK_SIZE = 0.1

GOAL_WIDTH = 1.5  # between the posts' inner faces
GOAL_HEIGHT = 0.8
GOAL_DEPTH = 0.5
POST_RADIUS = 0.05
POST_SETBACK = 0.025  # from the goal line's centre to the posts' centres
POST_Y = GOAL_WIDTH / 2 + POST_RADIUS

BALL_RADIUS = 0.05
OVER_THE_LINE = LINE_WIDTH / 2 + BALL_RADIUS  # the whole ball must be past the whole line
BALL_MASS = 0.044  # kg
BALL_SLOWING = 0.35  # m/s^2 while it rolls, as SPL teams assume on turf
FREE_KICK_DISTANCE = 0.75  # opponents keep this far from the ball until the kick is taken


def ends(goal_lines: tuple[float, ...]) -> tuple[float, float]:
    """For kernels: the x of the goal line towards -x and of that towards +x, infinite where there is no goal."""
    behind, ahead = [x for x in goal_lines if x < 0], [x for x in goal_lines if x > 0]
    return float(max(behind, default=-math.inf)), float(min(ahead, default=math.inf))
