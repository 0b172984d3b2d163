"""The free kick's scripted defender and keeper."""

import math

from robosoccer.behavior.avoidance import GOAL_CLEARANCE
from robosoccer.behavior.skills import chase, stand
from robosoccer.core.arrays import Record
from robosoccer.core.field import GOAL_WIDTH
from robosoccer.core.geometry import clip, wrap
from robosoccer.core.leaf import leaf
from robosoccer.engines.gait import MAX_SIDEWAYS

_KEEPER_RANGE = GOAL_WIDTH / 2 - 0.2  # m to either side; from there no ball fits between its foot and the post


@leaf
def defend(order: Record, robot: Record, ball: Record, speed: float) -> None:
    """Block the shot until the kick is taken, as the rules demand, then go for the ball."""
    if ball.last_touch < 0:
        stand(order)
    else:
        chase(order, robot, ball.position, speed)


@leaf
def keeper_spot(ball: complex, goal_line: float) -> complex:
    return complex(goal_line - GOAL_CLEARANCE, clip(ball.imag, -_KEEPER_RANGE, _KEEPER_RANGE))


@leaf
def keep_goal(order: Record, robot: Record, ball: Record, goal_line: float) -> None:
    """Face the field, and side-step at full speed to stay level with the ball."""
    way = keeper_spot(ball.position, goal_line) - robot.position
    stand(order)
    if abs(way.imag) > 0.03:
        # Turning and stepping forward both cost sideways speed, so drift is put right gently.
        velocity = complex(0.3 * way.real, clip(3.0 * way.imag, -MAX_SIDEWAYS, MAX_SIDEWAYS))
        order.walk = velocity * robot.facing.conjugate()
        order.turn = 0.5 * wrap(math.pi - robot.heading)
