"""The geometry of both kicks: where to stand, when the ball is within reach, and how the foot goes through it.

A `side` is +1 for the left foot and -1 for the right. `_local` is the frame of the foot that stays down, with its
origin where the robot would stand if the other foot closed up.
"""

import math

from robosoccer.core.field import BALL_RADIUS
from robosoccer.core.geometry import bearing, clip, length, unit
from robosoccer.core.kernel import kernel
from robosoccer.core.nao import HIP_Y, TOE
from robosoccer.engines import gait

ANKLE_TO_BALL = TOE + BALL_RADIUS + 0.009  # m when the kicking foot is fastest, just before they meet

_CIRCLE = 0.27  # m from the ball while walking round it
_BEHIND = 0.75  # rad off the line of the kick within which the robot walks straight in
_QUICK_BEHIND = 1.15
_TOE_PLAY = 0.02  # m off the toe's middle within which the ball still leaves square to it
# Where a quick kick can put the foot, from its place beside the other: m ahead, m outward, and rad turned out.
_AHEAD, _OUTWARD, _TURNED_OUT = (-0.02, 0.04), (-0.01, 0.03), (-0.2, 0.4)


@kernel
def line_up(ball_local: complex, aim_local: float, side: float, quick: bool) -> tuple[complex, float, bool]:
    """The move and turn that bring the robot behind the ball, and whether this step can plant the foot."""
    line = unit(aim_local)
    me = -ball_local * line.conjugate()  # from the ball, with the kick along +x
    kicking_side = -1.0 if me.imag > 0 else 1.0  # stay on the nearer side of the line; the inner foot kicks
    spot, heading = complex(-gait.KICK_DISTANCE, -kicking_side * HIP_Y), aim_local
    around, behind = bearing(-me), _QUICK_BEHIND if quick else _BEHIND
    if abs(around) > behind:
        arc = max(math.acos(min(_CIRCLE / max(length(me), 1e-6), 1.0)), 0.6)
        spot = -_CIRCLE * unit(around - math.copysign(min(arc, abs(around) - 0.4), around))
        heading = bearing(ball_local)
    move = (spot - me) * line
    far = clip((length(move) - 0.2) / 0.2, 0.0, 1.0)  # from afar, face the way of travel: that is the fast way
    turn = (1 - far) * heading + far * bearing(move)
    close = abs(move.real) < 0.03 and -0.015 < move.imag * side < 0.04 and -0.04 < turn * side < 0.15
    return move, turn, close and abs(around) <= behind and side == -kicking_side


@kernel
def quick_reach(ball_local: complex, aim_local: float, side: float, planted: bool) -> tuple[complex, bool]:
    """Where the foot has to be for a quick kick, from its place beside the other, and whether it can get there.

    A robot that has `planted` its foot for the kick stretches a little, since that foot will have slipped.
    """
    line, metres, radians = unit(aim_local), 0.008 * planted, 0.1 * planted
    foot = ball_local - ANKLE_TO_BALL * line - 1j * side * HIP_Y
    foot -= 1j * line * clip(foot.imag - side * 0.005, -_TOE_PLAY, _TOE_PLAY)
    return foot, (
        _AHEAD[0] - metres < foot.real < _AHEAD[1] + metres
        and _OUTWARD[0] - metres < side * foot.imag < _OUTWARD[1] + metres
        and _TURNED_OUT[0] - radians < side * aim_local < _TURNED_OUT[1] + radians
    )


@kernel
def backswing(foot_speed: float) -> tuple[float, float]:
    """The foot swings through the ball on half a sine wave: its amplitude in m, and a quarter of its period in s."""
    amplitude = 0.014 + 0.02 * foot_speed
    return amplitude, math.pi / 2 * amplitude / foot_speed
