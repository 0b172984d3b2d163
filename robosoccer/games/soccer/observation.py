"""Fills in what `layout` describes."""

import math

from robosoccer.behavior.aiming import SHOT_RANGE, best_pass, best_shot
from robosoccer.behavior.ball_play import time_to_ball
from robosoccer.behavior.saving import time_to_goal
from robosoccer.behavior.teams import mates_behind, rest_in_play
from robosoccer.core.arrays import Bools, Floats, Record, Records
from robosoccer.core.field import GOAL_WIDTH
from robosoccer.core.geometry import cross, direction, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Motion, is_down, view_of
from robosoccer.engines.gait import MAX_FORWARD
from robosoccer.games.soccer import rules
from robosoccer.games.soccer.layout import OTHER_SIZE, OWN_SIZE, Other, Own
from robosoccer.games.soccer.masks import REACH, open_skills
from robosoccer.games.soccer.skills import PASS_LEAD

TIME_SCALE, LEAD_SCALE, OPENING_SCALE = 4.0, 2.0, 0.1  # what times, leads and openings are squashed by


@leaf
def squash(value: float, scale: float) -> float:
    return value / (scale + abs(value))


@leaf
def _squash_vector(vector: complex, scale: float) -> complex:
    return vector * (1 / (scale + length(vector)))


@leaf
def _put(row: Floats, index: int, vector: complex) -> None:
    row[index], row[index + 1] = vector.real, vector.imag


@leaf
def _race(times: Floats, robots: Records, team: Record, ball: Record, rest: complex) -> tuple[int, float]:
    """Fill in the team's part of `times` [R]. Returns its quickest robot, and the time of the next."""
    aim, quickest, second = direction(team.goal - rest), team.first, 1e6
    for i in range(team.first, team.end):
        times[i] = time_to_ball(robots[i], ball, rest, aim)
        if i > team.first:
            second = min(second, max(times[i], times[quickest]))
        if times[i] < times[quickest]:
            quickest = i
    return quickest, second


@leaf
def _shot(robots: Records, team: Record, kicker: int, rest: complex) -> complex:
    """SHOT_OPENING and SHOT_Y."""
    if length(team.goal - rest) > SHOT_RANGE:
        return complex(-1.0, 0.0)
    target, room = best_shot(robots, team, kicker, rest)
    return complex(squash(room, OPENING_SCALE), target.imag * team.sign / (GOAL_WIDTH / 2))


@leaf
def _see_team_limits(row: Floats, team: Record, ball: Record, rest: complex, ruling: Record) -> None:
    """With `_see_own_limits`, the numbers that a mask is made from."""
    row[Own.SHOT_COMING.value] = 2.0 / (2.0 + time_to_goal(ball, -team.goal))
    row[Own.RESTART.value] = team.sign * ruling.takers * ruling.ticks_left / rules.FREE_KICK_TICKS
    row[Own.INDIRECT.value] = team.sign * rules.barred_team(ruling, rest)


@leaf
def _see_play(row: Floats, team: Record, ball: Record, rest: complex, ruling: Record) -> None:
    """The ball and the referee, which all of a team see alike."""
    sign = team.sign
    row[Own.BALL_X.value] = min(max(sign * ball.position.real / team.half_length, -1.5), 1.5)
    row[Own.BALL_Y.value] = min(max(sign * ball.position.imag / team.half_width, -1.5), 1.5)
    _put(row, Own.BALL_VELOCITY_X.value, _squash_vector(sign * ball.velocity, 1.0))
    _put(row, Own.REST_TO_GOAL_X.value, _squash_vector(sign * (team.goal - rest), 2.0))
    row[Own.REST_TO_OWN_GOAL.value] = squash(length(rest + team.goal), 2.0)
    _see_team_limits(row, team, ball, rest, ruling)
    row[Own.STALLING.value] = (-1.0 if sign * ruling.blame < 0 else 1.0) * ruling.stalled / rules.STALL_TICKS


@leaf
def _down(robot: Record) -> float:
    return 1.0 if is_down(robot) else 0.5 if robot.motion == Motion.BLOCKING else 0.0


@leaf
def _see_own_limits(row: Floats, robot: Record, team: Record, rest: complex) -> None:
    _put(row, Own.TO_REST_X.value, _squash_vector(team.sign * (rest - robot.position), 1.0))
    row[Own.DOWN.value] = _down(robot)


@leaf
def _see_self(row: Floats, robot: Record, team: Record, ball: Record, rest: complex) -> None:
    sign, to_ball, to_rest = team.sign, ball.position - robot.position, rest - robot.position
    row[Own.X.value] = min(max(sign * robot.position.real / team.half_length, -1.5), 1.5)
    row[Own.Y.value] = min(max(sign * robot.position.imag / team.half_width, -1.5), 1.5)
    _put(row, Own.FACING_X.value, sign * robot.facing)
    _put(row, Own.BALL_LOCAL_X.value, _squash_vector(to_ball * robot.facing.conjugate(), 0.5))
    row[Own.BEHIND_BALL.value] = dot(direction(to_rest), direction(team.goal + 0.05 * sign - rest))
    coming = row[Own.SHOT_COMING.value] > 0
    row[Own.SHOT_MISS_Y.value] = squash(cross(direction(ball.velocity), -to_ball), 0.5) if coming else 0.0
    row[Own.SPEED.value] = min(max(dot(robot.velocity, robot.facing) / MAX_FORWARD, -1.5), 1.5)
    row[Own.KICKING.value] = 0.5 * (robot.motion == Motion.LINING_UP) + 1.0 * (robot.motion == Motion.STRIKING)
    _see_own_limits(row, robot, team, rest)


@leaf
def _see_world(
    seen: Floats,
    first: int,
    times: Floats,
    robots: Records,
    ball: Record,
    ruling: Record,
    team: Record,
    opponents: Record,
) -> None:
    """Fill `seen` [n, size] for the players from `first` on, who share this view. `times` [R] is scratch space."""
    rest, shared, count = rest_in_play(team, ball), seen[0], len(robots)
    ours, second = _race(times, robots, team, ball, rest)
    theirs, _ = _race(times, robots, opponents, ball, rest)
    _see_play(shared, team, ball, rest, ruling)
    shared[Own.TEAM_LEAD.value] = squash(times[theirs] - times[ours], LEAD_SCALE)
    _put(shared, Own.SHOT_OPENING.value, _shot(robots, team, ours, rest))
    shared[Own.OWN_GOAL_OPENING.value] = _shot(robots, opponents, theirs, rest).real
    near = length(rest - robots[ours].position) <= REACH
    worth = best_pass(robots, team, ours, rest, PASS_LEAD)[1] if near else -math.inf
    shared[Own.PASS_WORTH.value] = squash(worth, 1.0) if worth > -math.inf else -1.0
    for index in range(len(seen)):
        row, me = seen[index], team.first + first + index
        for k in range(OWN_SIZE if index else 0):
            row[k] = shared[k]
        _see_self(row, robots[me], team, ball, rest)
        row[Own.TIME_TO_BALL.value] = squash(times[me], TIME_SCALE)
        row[Own.LEAD_OVER_MATES.value] = squash((second if me == ours else times[ours]) - times[me], LEAD_SCALE)
        row[Own.MATES_BEHIND.value] = squash(mates_behind(robots, team, me), 1.0)
    for place in range(count):  # teammates come first
        other = team.first + place - (count if team.first + place >= count else 0)
        robot, time = robots[other], squash(times[other], TIME_SCALE)
        from_rest = _squash_vector(team.sign * (robot.position - rest), 1.0)
        for player in range(first, first + len(seen)):
            if player != place:
                row, start = seen[player - first], OWN_SIZE + (place - (place > player)) * OTHER_SIZE
                from_me = team.sign * (robot.position - robots[team.first + player].position)
                _put(row, start + Other.FROM_ME_X.value, _squash_vector(from_me, 1.0))
                _put(row, start + Other.FROM_REST_X.value, from_rest)
                _put(row, start + Other.FACING_X.value, team.sign * robot.facing)
                row[start + Other.TIME_TO_BALL.value], row[start + Other.DOWN.value] = time, _down(robot)


@leaf
def observe(
    seen: Floats, times: Floats, robots: Records, balls: Records, rulings: Records, teams: Records, side: int
) -> None:
    """Fill `seen` [W, P, size] for `teams[side]`. `times` [R] is scratch space."""
    team, opponents, exact = teams[side], teams[1 - side], balls.shape[1] == 1
    for world in range(len(balls)):
        for player in range(1 if exact else seen.shape[1]):
            rows, view = (
                seen[world, player : seen.shape[1] if exact else player + 1],
                view_of(balls, team.first + player),
            )
            _see_world(rows, player, times, robots[world, view], balls[world, view], rulings[world], team, opponents)
            if not exact:  # the referee's count would tell of a ball that it cannot see
                rows[0, Own.STALLING.value] = 0.0


@leaf
def fill_mask(
    mask: Bools, row: Floats, robots: Records, balls: Records, rulings: Records, teams: Records, side: int
) -> None:
    """Fill `mask` [W, P, skills] for `teams[side]`. `row` [OWN_SIZE], of float32, is scratch space."""
    team, players = teams[side], mask.shape[1]
    for world in range(len(balls)):
        rest = 0j
        for player in range(players):
            view = view_of(balls, team.first + player)
            if view or not player:
                rest = rest_in_play(team, balls[world, view])
                _see_team_limits(row, team, balls[world, view], rest, rulings[world])
            _see_own_limits(row, robots[world, view, team.first + player], team, rest)
            open_skills(mask[world, player], row, players)
