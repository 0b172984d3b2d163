"""Getting to the ball in a match, and playing it."""

import math

from robosoccer.behavior.detours import clear_way, in_the_way, tangent
from robosoccer.behavior.rolling import WALK_DELAY, resting_place, time_to_roll
from robosoccer.behavior.skills import kick
from robosoccer.behavior.steering import go_to, steer
from robosoccer.core.arrays import Record, Records
from robosoccer.core.field import BALL_SLOWING
from robosoccer.core.geometry import bearing, cross, direction, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Request, is_down
from robosoccer.engines import gait

_BEHIND = 0.26  # m from the ball at which a robot waits for it, and walks round it
_LINE_UP = 0.4  # m from the ball within which the footstep planner takes over
_SLOW = 0.25  # m/s of a ball that one can line up for
FEET = 0.12  # m to either side within which a ball hits them
_GETTING_UP = 3.0  # s that are left of it, on average
_TURN_ROUND, _WALK_ROUND = 2.0, 3.0  # s lost in turning on the spot, and in getting to the ball's far side


@leaf
def cut_off(robot: Record, ball: Record) -> float:
    """How far the ball will have rolled when the robot can stand in its way; 0 if it cannot."""
    speed = length(ball.velocity)
    if speed < _SLOW:
        return 0.0
    offset = (robot.position - ball.position) * ball.velocity.conjugate() * (1 / speed)
    if not 0 < offset.real < speed * speed / (2 * BALL_SLOWING):
        return 0.0
    reach = FEET + gait.MAX_SIDEWAYS * max(time_to_roll(ball, offset.real) - WALK_DELAY, 0.0)
    return offset.real if abs(offset.imag) < reach else 0.0


@leaf
def time_to_ball(robot: Record, ball: Record, rest: complex, aim: complex) -> float:
    """Roughly the seconds until the robot could play the ball, which stops at `rest`, along the unit vector `aim`."""
    rolled = cut_off(robot, ball)
    if rolled > 0 and not is_down(robot):
        return time_to_roll(ball, rolled) + 0.25 * _WALK_ROUND * (1 + dot(direction(ball.velocity), aim))
    distance = length(rest - robot.position)
    way = (rest - robot.position) * (1 / max(distance, 1e-9))
    turning = _GETTING_UP if is_down(robot) else 0.5 * _TURN_ROUND * (1 - dot(way, robot.facing))
    walking = max(distance - gait.KICK_DISTANCE, 0.0) / gait.MAX_FORWARD
    return walking + turning + 0.5 * _WALK_ROUND * (1 - dot(way, aim))


@leaf
def get_behind(order: Record, robots: Records, me: int, ball: complex, aim: complex) -> None:
    """Walk to where the `ball` can be played along the unit vector `aim`, without running into it."""
    robot, spot = robots[me], ball - _BEHIND * aim
    to_ball, distance = ball - robot.position, length(spot - robot.position)
    way = direction(spot - robot.position)
    if dot(to_ball, aim) < 0.5 * _BEHIND and in_the_way(to_ball, way, distance, _BEHIND):
        way = tangent(to_ball, _BEHIND, math.copysign(1.0, cross(to_ball, -aim)))
        way = clear_way(robots, me, robot.position + way * distance, 0.0)
        steer(order, robot, way * gait.MAX_FORWARD, way if distance > 0.35 else direction(to_ball))
    else:
        go_to(order, robots, me, spot, ball)


@leaf
def play_ball(order: Record, robots: Records, me: int, ball: Record, target: complex, roll: float, quick: bool) -> None:
    """Go to the ball and send it `roll` metres towards `target`, in stride if `quick`."""
    robot, rest = robots[me], resting_place(ball)
    aim, distance = direction(target - rest), length(rest - robot.position)
    behind = dot(rest - robot.position, aim) > (0.0 if quick else 0.3) * distance
    slow = length(ball.velocity) < (2 * _SLOW if quick else _SLOW)
    if slow and distance < (_LINE_UP if behind else _BEHIND - 0.04) + (0.2 if quick and behind else 0.0):
        kick(order, bearing(aim), roll)
        if quick:
            order.request = Request.QUICK_KICK.value
    else:
        get_behind(order, robots, me, rest, aim)
