"""What a player's five action numbers make it do."""

import math

import numpy as np

from robosoccer.behavior.skills import kick, stand
from robosoccer.core.arrays import Bools, Floats, Record, Records
from robosoccer.core.calls import Call, one_call
from robosoccer.core.geometry import length
from robosoccer.core.kernel import kernel
from robosoccer.core.state import TICK, Command, Motion, State, is_down, view_of
from robosoccer.engines import gait
from robosoccer.games.free_kick.layout import FORWARD, KICK_SELECTOR, LEFT, TURN, WALK_SELECTOR
from robosoccer.games.game import Actions, Spec

KICK_RANGE = 3.0  # m. The paper's kick takes no direction or power, so it goes along the heading, always as far
KICK_REACH = 0.45  # m to the ball,
KICK_ARC = 0.75  # rad between it and the heading,
KICK_BALL_SPEED = 0.4  # and its speed in m/s, within which a kick is accepted
_KICK_PATIENCE = round(4.0 / TICK)
_BALL_GONE = 0.7  # m

MACRO = np.dtype(
    [("walk", "c16"), ("turn", "f8"), ("aim", "f8"), ("kick_ticks", "i8"), ("kicks_before", "i8")], align=True
)


@kernel
def can_kick(ball_local: complex, ball_speed: float) -> bool:
    distance = length(ball_local)
    return distance < KICK_REACH and ball_local.real > distance * math.cos(KICK_ARC) and ball_speed < KICK_BALL_SPEED


@kernel
def _choose(macros: Records, robots: Records, first: int, balls: Records, actions: Floats, deciding: Bools) -> None:
    """A kick, once accepted, runs to its end. The speeds hold whenever no kick runs, so a refused kick is a walk."""
    for world in range(len(balls)):
        for i in range(macros.shape[1]):
            if not deciding[world, i]:
                continue
            macro, action, view = macros[world, i], actions[world, i], view_of(balls, first + i)
            robot, ball = robots[world, view, first + i], balls[world, view]
            forward = action[FORWARD] * (gait.MAX_FORWARD if action[FORWARD] > 0 else gait.MAX_BACKWARD)
            macro.walk, macro.turn = complex(forward, action[LEFT] * gait.MAX_SIDEWAYS), action[TURN] * gait.MAX_TURN
            wanted = action[KICK_SELECTOR] > action[WALK_SELECTOR] and macro.kick_ticks == 0
            if wanted and can_kick((ball.position - robot.position) * robot.facing.conjugate(), length(ball.velocity)):
                macro.aim, macro.kick_ticks, macro.kicks_before = robot.heading, _KICK_PATIENCE, robot.kicks


@kernel
def _carry_out(order: Record, macro: Record, robot: Record, ball: Record) -> None:
    if macro.kick_ticks > 0:
        over = robot.kicks > macro.kicks_before or is_down(robot)
        macro.kick_ticks = 0 if over or length(ball.position - robot.position) > _BALL_GONE else macro.kick_ticks - 1
    if macro.kick_ticks > 0:
        kick(order, macro.aim, KICK_RANGE)
    else:
        stand(order)
        order.walk, order.turn = macro.walk, macro.turn


@kernel
def _control(orders: Records, macros: Records, robots: Records, first: int, balls: Records, active: Bools) -> None:
    for world in range(len(active)):
        for i in range(macros.shape[1] if active[world] else 0):
            me, view = first + i, view_of(balls, first + i)
            _carry_out(orders[world, me], macros[world, i], robots[world, view, me], balls[world, view])


class MacroSide:
    """The acting half of a `Side` whose players walk and kick by these five numbers."""

    def __init__(self, spec: Spec, worlds: int) -> None:
        self.spec = spec
        self.macros = np.zeros((worlds, spec.players), MACRO)

    def act(self, state: State, actions: Actions, deciding: Bools) -> None:
        _choose(self.macros, state.beliefs.robots, self.spec.first_robot, state.beliefs.balls, actions, deciding)

    @one_call
    def control(self, state: State, active: Bools, command: Command) -> Call:
        beliefs = state.beliefs
        return _control, (command.orders, self.macros, beliefs.robots, self.spec.first_robot, beliefs.balls, active)

    def activities(self, state: State, world: int) -> list[str]:
        motions = state.motion[world, self.spec.first_robot :]
        doing = zip(self.macros["kick_ticks"][world], motions, strict=False)
        return ["kick" if ticks > 0 or motion == Motion.STRIKING else "walk" for ticks, motion in doing]
