"""The skills: the plan that choosing one makes, and the orders that a plan gives at each tick."""

import cmath
import math
from enum import IntEnum

import numpy as np

from robosoccer.behavior import aiming
from robosoccer.behavior.avoidance import limit_speed
from robosoccer.behavior.ball_play import cut_off, get_behind, play_ball
from robosoccer.behavior.saving import cover_spot, save, time_to_goal
from robosoccer.behavior.skills import stand
from robosoccer.behavior.steering import go_to, steer
from robosoccer.behavior.teams import inside, rest_in_play
from robosoccer.core.arrays import Bools, Ints, Record, Records
from robosoccer.core.field import FREE_KICK_DISTANCE
from robosoccer.core.geometry import direction, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import is_down, view_of
from robosoccer.engines.gait import MAX_KICK_RANGE, MAX_QUICK_KICK_RANGE
from robosoccer.games.soccer.layout import Skill
from robosoccer.games.soccer.rules import CARPET, NOBODY, REACTION_TICKS, to_own_area

PASS_LEAD = 0.4  # m from the teammate
_PASS_AHEAD_LEAD = 1.0
_QUICK_ROLL, _CLEAR_ROLL = MAX_QUICK_KICK_RANGE, 3.3  # m
_DRIBBLE_TURN, _QUICK_TURN = cmath.rect(1.0, 1.1), cmath.rect(1.0, 0.7)  # from the way to the goal
_CORNER = 0.55  # m from the middle of the goal
_FAR = 10.0  # m to a target that only stands for a direction
_KEEPER_DEPTH, _CLOSE = 0.35, 0.35  # m from the goal, and from the ball


class Job(IntEnum):
    WATCH = 0
    GO = 1  # to the spot
    GUARD = 2  # the same, but a save goes first
    MEET = 3  # get behind the ball, as if to play it to the target
    KICK = 4
    QUICK_KICK = 5


PLAN = np.dtype(
    [
        ("skill", "i8"),
        ("job", "i8"),
        ("spot", "c16"),  # to go to
        ("target", "c16"),  # for the ball
        ("roll", "f8"),  # m
        ("cuts_off", "?"),  # it goes to the spot for as long as the ball rolls towards it
    ],
    align=True,
)


@leaf
def _marking_spot(robots: Records, team: Record, me: int, ball: complex) -> complex:
    on_ball, nearest = team.first_opponent, math.inf
    for other in range(team.first_opponent, team.end_opponent):
        distance = length(robots[other].position - ball)
        if distance < nearest:
            on_ball, nearest = other, distance
    marked, lowest = robots[on_ball].position, math.inf
    for other in range(team.first_opponent, team.end_opponent):
        there = robots[other].position
        cost = length(there + team.goal) + 0.5 * length(there - robots[me].position)
        if other != on_ball and cost < lowest:
            marked, lowest = there, cost
    return marked + 0.55 * direction(direction(-team.goal - marked) + 0.6 * direction(ball - marked))


@leaf
def _spot(skill: int, robots: Records, team: Record, me: int, ball: complex) -> complex:
    """Where a skill that does not play the ball goes, given where the `ball` will stop."""
    if skill <= Skill.MOVE_RIGHT:
        way = (1 + 0j, -1 + 0j, 1j, -1j)[skill - Skill.MOVE_FORWARD.value]
        return inside(team, robots[me].position + team.sign * way, 0.1)
    if skill == Skill.MARK:
        return inside(team, _marking_spot(robots, team, me, ball), 0.25)
    if skill == Skill.SUPPORT_LEFT or skill == Skill.SUPPORT_RIGHT:
        seen, wing = ball * team.sign, 1.0 if skill == Skill.SUPPORT_LEFT else -1.0
        spot = complex(min(seen.real + 1.2, team.half_length - 1.7), 0.4 * seen.imag + 0.9 * wing)
        return inside(team, spot * team.sign, 0.4)
    distance = length(ball + team.goal)
    if skill == Skill.CLOSE_DOWN:
        return cover_spot(ball, -team.goal, max(distance - _CLOSE, 0.25))
    return cover_spot(
        ball, -team.goal, _KEEPER_DEPTH if skill == Skill.KEEP_GOAL else max(0.5 * distance, _KEEPER_DEPTH)
    )


@leaf
def _aim(plan: Record, robots: Records, team: Record, me: int, ball: complex) -> None:
    """Fill in the job, target and roll of a skill that plays the `ball`."""
    skill, to_goal = plan.skill, direction(team.goal - ball)
    plan.job = Job.QUICK_KICK.value if skill <= Skill.POKE else Job.KICK.value
    if skill >= Skill.SHOOT:
        corner = 1j * team.sign * (_CORNER if skill == Skill.SHOOT_LEFT else -_CORNER)
        plan.target = aiming.best_shot(robots, team, me, ball)[0] if skill == Skill.SHOOT else team.goal + corner
        plan.target += 0.05 * team.sign  # so that a ball on the line still has a way to go
        plan.roll = MAX_KICK_RANGE
        return
    if skill == Skill.PASS or skill == Skill.PASS_AHEAD:
        lead = PASS_LEAD if skill == Skill.PASS else _PASS_AHEAD_LEAD
        plan.target, _ = aiming.best_pass(robots, team, me, ball, lead)
        plan.roll = length(plan.target - ball)
        plan.job = Job.QUICK_KICK.value if plan.roll < _QUICK_ROLL else Job.KICK.value
        return
    if skill == Skill.CLEAR:
        way, plan.roll = aiming.best_kick(robots, team, me, ball, to_goal, _CLEAR_ROLL), _CLEAR_ROLL
    elif skill == Skill.POKE:
        approach = direction(ball - robots[me].position)
        way, plan.roll = aiming.best_kick(robots, team, me, ball, approach, _QUICK_ROLL), _QUICK_ROLL
    elif skill == Skill.DRIBBLE:
        way, plan.roll = aiming.dribble_way(robots, me, ball, team.goal + 0.2 * team.sign), aiming.DRIBBLE_ROLL
    elif skill == Skill.QUICK_KICK:
        near = length(team.goal - ball) < _QUICK_ROLL
        target = aiming.best_shot(robots, team, me, ball)[0] + 0.05 * team.sign if near else team.goal
        way, plan.roll = direction(target - ball), _QUICK_ROLL
    else:
        turn = _DRIBBLE_TURN if skill < Skill.QUICK_KICK else _QUICK_TURN
        way = to_goal * (turn if skill == Skill.DRIBBLE_LEFT or skill == Skill.QUICK_KICK_LEFT else turn.conjugate())
        plan.roll = aiming.DRIBBLE_ROLL if skill < Skill.QUICK_KICK else _QUICK_ROLL
    plan.target = ball + _FAR * way


@leaf
def _plan(plan: Record, skill: int, robots: Records, team: Record, me: int, ball: Record) -> None:
    robot, rest = robots[me], rest_in_play(team, ball)
    plan.skill, plan.job, plan.cuts_off = skill, Job.WATCH.value, False
    if skill >= Skill.MEET:
        plan.job, plan.target = Job.MEET.value, team.goal + 0.2 * team.sign
        if skill > Skill.MEET:
            _aim(plan, robots, team, me, rest)
        rolled, line = cut_off(robot, ball), direction(ball.velocity)
        # A ball that is going the right way is let through.
        plan.cuts_off = rolled > 0 and dot(line, direction(team.goal - rest)) < 0.3
        plan.spot = ball.position + rolled * line
    elif skill != Skill.WATCH:
        # A shot is coming from where the ball is, not from the net.
        threat = ball.position if time_to_goal(ball, -team.goal) < math.inf else rest
        plan.spot = robot.position if skill == Skill.SAVE else _spot(skill, robots, team, me, threat)
        saves = skill == Skill.SAVE or skill == Skill.KEEP_GOAL or skill == Skill.GUARD
        plan.job = Job.GUARD.value if saves else Job.GO.value


@leaf
def choose(
    plans: Records,
    robots: Records,
    balls: Records,
    teams: Records,
    side: int,
    mask: Bools,
    actions: Ints,
    deciding: Bools,
) -> None:
    """Turn one side's `actions` [W, P] into `plans` [W, R].

    A skill that the `mask` closes becomes `MEET` if it was to play the ball and that is open, or else `WATCH`.
    """
    team = teams[side]
    for world in range(len(balls)):
        for player in range(actions.shape[1]):
            if deciding[world, player]:
                skill, is_open, me = actions[world, player], mask[world, player], team.first + player
                if not is_open[skill]:
                    skill = Skill.MEET.value if skill > Skill.MEET and is_open[Skill.MEET.value] else Skill.WATCH.value
                view = view_of(balls, me)
                _plan(plans[world, me], skill, robots[world, view], team, me, balls[world, view])


@leaf
def _carry_out(order: Record, plan: Record, robots: Records, team: Record, me: int, ball: Record) -> None:
    robot = robots[me]
    if plan.job == Job.WATCH:
        steer(order, robot, 0j, direction(ball.position - robot.position))
    elif plan.job < Job.MEET or (plan.cuts_off and dot(ball.velocity, plan.spot - ball.position) > 0.02):
        go_to(order, robots, me, plan.spot, ball.position)
    elif plan.job == Job.MEET:
        rest = rest_in_play(team, ball)
        get_behind(order, robots, me, rest, direction(plan.target - rest))
    else:
        play_ball(order, robots, me, ball, plan.target, plan.roll, plan.job == Job.QUICK_KICK)


@leaf
def _keep_to_rules(order: Record, robot: Record, team: Record, ruling: Record, area_taken: bool) -> None:
    """Brake before whatever the referee would move the robot away from."""
    x, y = robot.position.real, robot.position.imag
    if abs(x) > team.half_length:
        limit_speed(order, robot, complex(math.copysign(1.0, x), 0.0), 1.5 * (team.half_length + CARPET - abs(x)))
    if abs(y) > team.half_width:
        limit_speed(order, robot, complex(0.0, math.copysign(1.0, y)), 1.5 * (team.half_width + CARPET - abs(y)))
    if ruling.takers == -team.sign:
        way = ruling.spot - robot.position
        limit_speed(order, robot, direction(way), length(way) - FREE_KICK_DISTANCE)
    if area_taken and to_own_area(team, robot.position, 0.3) == 0:
        way = to_own_area(team, robot.position, -0.3)
        limit_speed(order, robot, direction(way), length(way) - 0.3)


@leaf
def control(
    orders: Records,
    plans: Records,
    robots: Records,
    balls: Records,
    rulings: Records,
    teams: Records,
    side: int,
    active: Bools,
) -> None:
    """Write one side's `orders` [W, R] for a tick."""
    team = teams[side]
    for world in range(len(active)):
        if not active[world]:
            continue
        ruling = rulings[world]
        keeper = ruling.keepers[side]
        for i in range(team.first, team.end):
            everybody, ball = robots[world, view_of(balls, i)], balls[world, view_of(balls, i)]
            order, robot, plan = orders[world, i], everybody[i], plans[world, i]
            stand(order)
            on_guard = plan.job == Job.GUARD and ruling.free_ticks >= REACTION_TICKS
            saving = on_guard and time_to_goal(ball, -team.goal) < math.inf and save(order, robot, ball, keeper == i)
            if robot.listening and not is_down(robot):
                if not saving:
                    _carry_out(order, plan, everybody, team, i, ball)
                _keep_to_rules(order, robot, team, ruling, keeper != NOBODY and keeper != i)
