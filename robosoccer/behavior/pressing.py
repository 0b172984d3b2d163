"""Keepaway's scripted takers: the two nearest the ball go for it, and any others mark."""

import math

from robosoccer.behavior.detours import clear_way, travel
from robosoccer.behavior.rolling import meeting_place
from robosoccer.behavior.skills import chase
from robosoccer.core.arrays import Ints, Record, Records
from robosoccer.core.geometry import bearing, cross, direction, dot, length, unit
from robosoccer.core.leaf import leaf
from robosoccer.core.state import is_down

TAKING_DISTANCE = 0.3  # m from a taker's position to the ball's centre
NOBODY = -1
_CHASERS = 2
_FLANK = 1.2  # rad between the two, seen from the ball
_POUNCE = 0.6  # m from the ball,
_PASS_SPEED = 0.25  # or its speed in m/s, at which the second goes straight for it too
_MARKING_DISTANCE = 0.8  # m from the marked robot, towards the ball


@leaf
def go_to_ball(order: Record, robots: Records, me: int, ball: Record, speed: float) -> None:
    """Cut the ball off, or follow it to where it stops, round anybody who shields it."""
    robot = robots[me]
    target = meeting_place(robot, ball, speed, TAKING_DISTANCE)
    chase(order, robot, robot.position + clear_way(robots, me, target, TAKING_DISTANCE - 0.02), speed)


@leaf
def flank(order: Record, robots: Records, me: int, ball: Record, partner: complex, speed: float) -> None:
    """Go for the ball from another side than the `partner` does, which narrows a second lane on the way."""
    robot = robots[me]
    offset, front = robot.position - ball.position, direction(partner - ball.position)
    if (
        length(ball.velocity) > _PASS_SPEED
        or length(offset) < _POUNCE
        or dot(direction(offset), front) < math.cos(_FLANK)
    ):
        go_to_ball(order, robots, me, ball, speed)
    else:
        target = ball.position + front * unit(math.copysign(_FLANK, cross(front, offset))) * (0.6 * length(offset))
        chase(order, robot, robot.position + clear_way(robots, me, target, 0.0), speed)


@leaf
def mark(order: Record, robots: Records, me: int, marked: complex, ball: complex, speed: float) -> None:
    """Stand in the lane from the ball to the `marked` place, and watch the ball."""
    lane = ball - marked
    spot = marked + direction(lane) * min(_MARKING_DISTANCE, 0.5 * length(lane))
    travel(order, robots, me, spot, bearing(lane), speed)


@leaf
def press(orders: Records, views: Records, balls: Records, on_ball: int, marks: Ints, speed: float) -> None:
    """Give orders to the takers, who are the last m robots, and note in `marks` [m] whom each one marks.

    Each goes by its row of `views` [V, R] and `balls` [V]. `on_ball` is the keeper that has the ball or is fetching it.
    Each of the others gets one marker at most.
    """
    keepers, taken = len(orders) - len(marks), 0
    for me in range(keepers, len(orders)):
        robots, ball = views[min(me, len(balls) - 1)], balls[min(me, len(balls) - 1)]
        for keeper in range(keepers if len(balls) > 1 else 0):  # without exact senses it has to guess
            if length(robots[keeper].position - ball.position) < length(robots[on_ball].position - ball.position):
                on_ball = keeper
        here, nearer, partner = robots[me].position, 0, 0j
        for other in range(keepers, len(robots)):
            there = robots[other].position
            if length(there - ball.position) < length(here - ball.position) and not is_down(robots[other]):
                nearer, partner = nearer + 1, there
        marked, nearest = NOBODY, math.inf
        for keeper in range(keepers if nearer >= _CHASERS else 0):
            distance = length(robots[keeper].position - here)
            if distance < nearest and keeper != on_ball and not taken >> keeper & 1:
                marked, nearest = keeper, distance
        marks[me - keepers] = marked
        if nearer == 1:
            flank(orders[me], robots, me, ball, partner, speed)
        elif marked == NOBODY:
            go_to_ball(orders[me], robots, me, ball, speed)
        else:
            taken |= 1 << marked
            mark(orders[me], robots, me, robots[marked].position, ball.position, speed)
