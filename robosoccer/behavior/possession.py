"""Skills for keeping the ball: hold it, pass it and receive it."""

from robosoccer.behavior.detours import travel
from robosoccer.behavior.rolling import resting_place, time_to_roll
from robosoccer.behavior.skills import kick, step_to
from robosoccer.core.arrays import Record, Records
from robosoccer.core.field import BALL_SLOWING
from robosoccer.core.geometry import bearing, clip, cross, direction, dot, length, unit
from robosoccer.core.leaf import leaf
from robosoccer.engines.gait import MAX_FORWARD, MAX_SIDEWAYS

ARRIVAL_SPEED = 0.6  # m/s of a pass at its receiver: it dies at the feet, and rolls only 0.5 m on if it is missed
_STAND_OFF = 0.22  # m from the ball, which keeps the toes clear of it
_ARC = 0.6  # rad round the ball that a robot looks ahead; with more it would cut the corner and tread on the ball
_ROLLING = 0.15  # m/s
_MARK_TIME = 0.001 + 0j  # m/s that keep the feet going: stopping and starting in quick turns topples a robot
_BLOCK_WIDTH = 0.2  # m to either side. The feet cover 0.13 m, but trying beats turning to run after the ball


@leaf
def stand_by_ball(order: Record, robot: Record, ball: complex, side: complex) -> None:
    """Face the ball, and side-step round it to the `side` that this vector points to."""
    now = direction(robot.position - ball)
    arc = clip(bearing(side * now.conjugate()), -_ARC, _ARC)
    step_to(order, robot, ball + _STAND_OFF * now * unit(arc), bearing(-now) + 0.5 * arc, MAX_FORWARD)


@leaf
def shield(order: Record, robot: Record, ball: complex, opponent: complex) -> None:
    """Keep the body between the ball and the `opponent`, who then has to walk round it."""
    stand_by_ball(order, robot, ball, opponent - ball)


@leaf
def roll_for(distance: float, arrival_speed: float) -> float:
    """How far a ball must be able to roll, to have this speed left after `distance`."""
    return distance + arrival_speed**2 / (2 * BALL_SLOWING)


@leaf
def pass_to(order: Record, ball: complex, target: complex) -> None:
    """Kick just hard enough for the ball to reach `target` at `ARRIVAL_SPEED`, if any kick goes that far."""
    kick(order, bearing(target - ball), roll_for(length(target - ball), ARRIVAL_SPEED))


@leaf
def face(order: Record, robot: Record, target: complex) -> None:
    step_to(order, robot, robot.position, bearing(target - robot.position), MAX_FORWARD)


@leaf
def can_block(robot: Record, ball: Record) -> bool:
    """Whether the ball is rolling towards the robot, which has the time to side-step into its way."""
    line, offset = direction(ball.velocity), robot.position - ball.position
    along = dot(offset, line)
    if length(ball.velocity) < _ROLLING or not 0 < along < length(resting_place(ball) - ball.position) + _STAND_OFF:
        return False
    return abs(cross(line, offset)) < _BLOCK_WIDTH + MAX_SIDEWAYS * time_to_roll(ball, along)


@leaf
def receive(order: Record, robots: Records, me: int, ball: Record) -> None:
    """Step into the ball's way and let it run against the feet. Failing that, go to where it stops."""
    robot = robots[me]
    if can_block(robot, ball):
        line = direction(ball.velocity)
        on_line = ball.position + line * dot(robot.position - ball.position, line)
        step_to(order, robot, on_line, bearing(-line), MAX_FORWARD)
        if order.walk == 0:
            order.walk = _MARK_TIME
    else:
        rest = resting_place(ball)
        way = direction(rest - robot.position)
        travel(order, robots, me, rest - _STAND_OFF * way, bearing(way), MAX_FORWARD)
