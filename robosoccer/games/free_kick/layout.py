"""Where things are in an attacker's 18-number state and 5-number action."""

import math

# The state is in the field frame: m, m/s and rad.
OWN_POSE = slice(0, 3)  # x, y, heading
MATE_POSE = slice(3, 6)
BALL = slice(6, 8)
BALL_VELOCITY = slice(8, 10)
DEFENDER = slice(10, 12)  # (0, 0) if it was removed
KEEPER_Y = 12
CLOCK = slice(13, 18)  # decisions so far in binary, lowest bit first
OBSERVATION_SIZE = 18
# Bounds for any pitch: nobody can walk further in an episode.
HIGHEST = (24.5, 23.0, math.pi) * 2 + (24.5, 23.0, 20.0, 20.0, 24.5, 23.0, 23.0) + (1.0,) * 5
LOWEST = (*(-high for high in HIGHEST[:13]), *(0.0,) * 5)

# Each action number is in [-1, 1]. The larger selector wins; the speeds are shares of the robot's top speeds.
WALK_SELECTOR, KICK_SELECTOR, FORWARD, LEFT, TURN = range(5)
ACTION_SIZE = 5

TAKER = 0  # the attacker that starts by the ball; the other is the receiver
DECISION_TIME = 1.0  # s
