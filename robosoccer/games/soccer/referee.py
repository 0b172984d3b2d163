"""The referee of a match. It calls at every tick, and places the ball when the players next decide."""

import math
from enum import IntEnum

import numpy as np

from robosoccer.behavior.avoidance import INTO_GOAL
from robosoccer.behavior.teams import inside
from robosoccer.core import field
from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.geometry import clip, dot, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import is_down
from robosoccer.games.soccer import rules
from robosoccer.games.soccer.placing import BALL_ROOM, ROOM, lay_out, move_aside
from robosoccer.games.soccer.rules import NOBODY, to_own_area

_INSET = 0.15  # m inside the lines at which a ball is put back
_BY_THE_BALL = 0.5  # m
_UNATTENDED = 1 / 3  # of a tick counts towards stalling while nobody is by the ball
_LEEWAY = 0.15  # m by which a robot may overstep a limit, since it cannot stop dead


class Call(IntEnum):
    PLAY_ON = 0
    GOAL = 1
    FREE_KICK = 2  # also a kick-in, a corner or a goal kick


NOTEBOOK = np.dtype(
    [
        ("ball", "c16"),  # a tick ago
        ("anchor", "c16"),  # where it was when the count for stalling began
        ("last_side", "i8"),  # to touch it, or to be given it
        ("call", "i8"),  # a Call that waits to be carried out
        ("side", "i8"),  # that restarts play then
        ("spot", "c16"),  # and where
    ],
    align=True,
)


@leaf
def _call(note: Record, call: int, side: int, spot: complex) -> None:
    note.call, note.side, note.spot = call, side, spot


@leaf
def _watch_lines(note: Record, ruling: Record, teams: Records, ball: complex) -> None:
    pitch, before = teams[0], note.ball
    past_end = abs(ball.real) - pitch.half_length - field.OVER_THE_LINE
    past_side = abs(ball.imag) - pitch.half_width - field.OVER_THE_LINE
    if past_end > 0:
        # A shot covers up to 0.2 m in a tick, so what counts is where it crossed.
        y = ball.imag + (before.imag - ball.imag) * past_end / max(abs(ball.real - before.real), past_end)
        attackers = 0 if ball.real > 0 else 1
        if abs(y) < field.POST_Y and ruling.indirect != teams[attackers].sign:
            _call(note, Call.GOAL.value, 1 - attackers, 0j)
        elif note.last_side == attackers:
            x = math.copysign(pitch.half_length - field.PENALTY_AREA_DEPTH, ball.real)
            _call(note, Call.FREE_KICK.value, 1 - attackers, complex(x, math.copysign(field.PENALTY_AREA_WIDTH / 2, y)))
        else:
            corner = complex(ball.real, math.copysign(pitch.half_width, y))
            _call(note, Call.FREE_KICK.value, attackers, inside(pitch, corner, _INSET))
    elif past_side > 0:
        _call(note, Call.FREE_KICK.value, 1 - note.last_side, inside(pitch, ball, _INSET))


@leaf
def _watch_stalling(note: Record, ruling: Record, teams: Records, robots: Records, ball: complex) -> None:
    """A ball that gets nowhere goes to the team that was nearest to it for less of the time."""
    if ruling.takers != 0 or dot(ball - note.anchor, ball - note.anchor) > rules.STALL_DISTANCE**2:
        note.anchor, ruling.stalled, ruling.blame = ball, 0.0, 0.0
        return
    nearest, sign = _BY_THE_BALL**2, 0.0
    for i in range(len(robots)):
        apart = robots[i].position - ball
        if dot(apart, apart) < nearest:
            nearest, sign = dot(apart, apart), 1.0 if i < teams[0].end else -1.0
    ruling.stalled += 1.0 if sign else _UNATTENDED
    ruling.blame += sign
    if ruling.stalled >= rules.STALL_TICKS:
        side = 1 - note.last_side if ruling.blame == 0 else int(ruling.blame > 0)
        x = teams[0].half_length - field.PENALTY_MARK_DISTANCE
        _call(note, Call.FREE_KICK.value, side, inside(teams[0], complex(clip(ball.real, -x, x), ball.imag), _INSET))


@leaf
def watch_ball(note: Record, ruling: Record, teams: Records, robots: Records, ball: Record) -> None:
    """Follow the ball for a tick, and perhaps note a call."""
    ruling.ticks_left = max(ruling.ticks_left - 1, 0)
    ruling.free_ticks += 1
    if ball.last_touch >= 0 and robots[ball.last_touch].touched:
        note.last_side, ruling.ticks_left, ruling.free_ticks = int(ball.last_touch >= teams[0].end), 0, 0
        # Where it was before the touch counts, or a hard kick would be its own second touch.
        if teams[note.last_side].sign != rules.barred_team(ruling, note.ball):
            ruling.indirect = 0.0
    if ruling.ticks_left == 0:
        ruling.takers = 0.0
    _watch_lines(note, ruling, teams, ball.position)
    if note.call == Call.PLAY_ON:
        _watch_stalling(note, ruling, teams, robots, ball.position)
    note.ball = ball.position


@leaf
def _offends(ruling: Record, team: Record, side: int, robot: Record, index: int) -> bool:
    """Whether a robot is off the carpet, in a net, too near a free kick, or a second one in its own penalty area."""
    x, y = abs(robot.position.real) - team.half_length, abs(robot.position.imag)
    if max(x, y - team.half_width) > rules.CARPET + _LEEWAY or (x > INTO_GOAL + _LEEWAY and y < field.POST_Y):
        return True
    if ruling.takers == -team.sign and length(robot.position - ruling.spot) < field.FREE_KICK_DISTANCE - _LEEWAY:
        return True
    return ruling.keepers[side] != index and to_own_area(team, robot.position, -_LEEWAY) == 0


@leaf
def _name_keeper(ruling: Record, team: Record, side: int, robots: Records) -> None:
    """The first robot into its own penalty area has it to itself, until it leaves."""
    keeper = ruling.keepers[side]
    if keeper == NOBODY or to_own_area(team, robots[keeper].position, 0.0) != 0:
        ruling.keepers[side] = NOBODY
        for i in range(team.first, team.end):
            if to_own_area(team, robots[i].position, 0.0) == 0:
                ruling.keepers[side] = i


@leaf
def place(
    note: Record,
    ruling: Record,
    teams: Records,
    robots: Records,
    poses: Floats,
    moved: Bools,
    at_random: bool,
    streams: Ints,
    world: int,
) -> bool:
    """Carry out the call that waits, and move whoever offends.

    Fills `poses` [R, 3] with where everybody is afterwards, and marks those `moved` [R]. Returns whether the ball is to
    be moved, to `note.ball`.
    """
    call, note.call = note.call, Call.PLAY_ON.value
    for i in range(len(robots)):
        poses[i, 0], poses[i, 1], poses[i, 2] = robots[i].position.real, robots[i].position.imag, robots[i].heading
    if call == Call.GOAL:
        note.ball = note.anchor = lay_out(poses, ruling, teams, note.side, at_random, streams, world)
        note.last_side = note.side
        for i in range(len(robots)):
            moved[i] = True
        return True
    if call == Call.FREE_KICK:
        note.ball = note.anchor = ruling.spot = note.spot
        ruling.takers = ruling.indirect = teams[note.side].sign
        ruling.ticks_left, ruling.stalled, ruling.blame, note.last_side = rules.FREE_KICK_TICKS, 0.0, 0.0, note.side
    for side in (note.last_side, 1 - note.last_side):
        team = teams[side]
        _name_keeper(ruling, team, side, robots)
        distance = field.FREE_KICK_DISTANCE if ruling.takers == -team.sign else BALL_ROOM
        for i in range(team.first, team.end):
            room = max(distance, ROOM if is_down(robots[i]) else 0.0)
            in_the_way = call == Call.FREE_KICK and length(robots[i].position - note.ball) < room
            if in_the_way or _offends(ruling, team, side, robots[i], i):
                move_aside(poses, team, i, note.ball, distance, ruling.keepers[side])
                moved[i] = True
    return bool(call == Call.FREE_KICK)
