"""The free kick's stronger scripted defences. One kernel plays them all, from a `Style` for each world."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured

from robosoccer.behavior.avoidance import keep_away
from robosoccer.behavior.ball_play import FEET
from robosoccer.behavior.defence import defend, keep_goal
from robosoccer.behavior.detours import clear_way
from robosoccer.behavior.rolling import meeting_place, resting_place
from robosoccer.behavior.saving import cover_spot, save, step_in, time_to_goal
from robosoccer.behavior.skills import chase, stand
from robosoccer.behavior.steering import go_to
from robosoccer.core.arrays import Bools, Ints, Record, Records
from robosoccer.core.calls import Call, one_call
from robosoccer.core.field import FREE_KICK_DISTANCE
from robosoccer.core.geometry import direction, length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import Command, State, view_of
from robosoccer.core.streams import Purpose, new_streams, roll, seed_streams
from robosoccer.engines.gait import MAX_FORWARD
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.free_kick.task import DEFENDER
from robosoccer.games.game import Game
from robosoccer.policies.scripts import ScriptPolicy

_RECEIVER = 1


class Keeper(IntEnum):
    LEVEL = 0  # with the ball, as in the basic defence
    ANGLE = 1  # it halves the ball's angle to the posts, and steps into shots
    SAVES = 2  # and it blocks and dives


class Defender(IntEnum):
    CHASE = 0  # it stands in the way of a shot until the kick, and then chases the ball, as in the basic defence
    MARK = 1  # on the goal side of the receiver
    LANE = 2  # between the ball and the receiver
    COVER = 3  # between the receiver and the goal, near the goal


class Style(NamedTuple):
    keeper: float = Keeper.LEVEL
    depth: float = 0.6  # m from the goal at which a keeper narrows the angle
    foresight: float = 1.0  # 0 to follow the ball, 1 to cover where it will stop
    rush: float = 0.0  # m from the keeper within which it leaves its goal for a ball
    defender: float = Defender.CHASE
    gap: float = 0.5  # m from the receiver, the ball or the goal, by the defender's job
    pounce: float = 1.0  # m from the defender within which it leaves that place for a ball
    waits: float = 0.0  # 1 if it only leaves the way of the shot once the kick is taken
    pace: float = 1.0  # times `opponent_speed`


_WHOLE = ("keeper", "defender", "waits")
_STYLE = np.dtype([(name, "i8" if name in _WHOLE else "f8") for name in Style._fields])


@leaf
def _go_for(order: Record, robots: Records, me: int, ball: Record, within: float, speed: float) -> bool:
    """Cut the ball off, if that can be done `within` so many metres."""
    robot = robots[me]
    target = meeting_place(robot, ball, speed, FEET)
    if ball.last_touch < 0 or length(target - robot.position) > within:
        return False
    chase(order, robot, robot.position + clear_way(robots, me, target, FEET), speed)
    return True


@leaf
def _keep(order: Record, style: Record, robots: Records, ball: Record, goal_line: float) -> None:
    me, goal = len(robots) - 1, complex(goal_line, 0.0)
    robot, shot = robots[me], time_to_goal(ball, goal) < math.inf
    if style.keeper == Keeper.LEVEL:
        keep_goal(order, robot, ball, goal_line)
    elif shot and style.keeper == Keeper.ANGLE:
        step_in(order, robot, ball)
    elif not (save(order, robot, ball, True) if shot else _go_for(order, robots, me, ball, style.rush, MAX_FORWARD)):
        threat = ball.position + style.foresight * (resting_place(ball) - ball.position)
        threat = complex(min(threat.real, goal_line - 0.3), threat.imag)
        # It faces up the pitch, since turning with the ball would cost it the speed of its side-steps.
        go_to(order, robots, me, cover_spot(threat, goal, style.depth), robot.position - 1.0 + 0.3 * (threat - goal))


@leaf
def _defend(order: Record, style: Record, robots: Records, ball: Record, goal_line: float, speed: float) -> None:
    robot, receiver, goal = robots[DEFENDER], robots[_RECEIVER].position, complex(goal_line, 0.0)
    if style.defender == Defender.CHASE:
        defend(order, robot, ball, speed)
    elif style.waits and ball.last_touch < 0:
        stand(order)
    elif not _go_for(order, robots, DEFENDER, ball, style.pounce, speed):
        if style.defender == Defender.MARK:
            spot = receiver + style.gap * direction(goal - receiver)
        elif style.defender == Defender.LANE:
            spot = ball.position + (FREE_KICK_DISTANCE + style.gap) * direction(receiver - ball.position)
        else:
            spot = goal + (0.5 + style.gap) * direction(receiver - goal)
        go_to(order, robots, DEFENDER, spot, ball.position)
        order.walk *= min(speed / max(length(order.walk), 1e-9), 1.0)


@leaf
def _play(
    orders: Records, styles: Records, robots: Records, balls: Records, active: Bools, goal_line: float, speed: float
) -> None:
    keeper = orders.shape[1] - 1
    for world in range(len(active)):
        for me in range(DEFENDER, keeper + 1 if active[world] else 0):
            order, style, view = orders[world, me], styles[world], view_of(balls, me)
            everybody, ball = robots[world, view], balls[world, view]
            if me == keeper:
                _keep(order, style, everybody, ball, goal_line)
            elif everybody[me].listening:
                _defend(order, style, everybody, ball, goal_line, min(style.pace * speed, MAX_FORWARD))
            if ball.last_touch < 0:
                keep_away(order, everybody[me], ball.position)


class StyledDefence(ScriptPolicy):
    style: Style

    def join(self, game: Game) -> None:
        super().join(game)
        assert isinstance(game.settings, FreeKickSettings)
        self._goal_line, self._speed = game.settings.pitch_length / 2, game.settings.opponent_speed
        self._styles = np.array([self.style] * game.worlds, _STYLE)

    @one_call
    def control(self, state: State, active: Bools, command: Command) -> Call:
        beliefs = state.beliefs
        return _play, (
            command.orders,
            self._styles,
            beliefs.robots,
            beliefs.balls,
            active,
            self._goal_line,
            self._speed,
        )

    def activities(self, state: State, world: int) -> list[str]:
        job = Defender(int(self._styles[world]["defender"]))
        word = "block" if job == Defender.CHASE and state.last_touch[world] < 0 else job.name.lower()
        return [*[word] * (self.spec.players - 1), "keep goal"]


class Angle(StyledDefence):
    style = Style(keeper=Keeper.ANGLE)


class Marking(StyledDefence):
    style = Style(defender=Defender.MARK)


class Lane(StyledDefence):
    style = Style(defender=Defender.LANE, gap=0.15)


class AngleMarking(StyledDefence):
    style = Marking.style._replace(keeper=Keeper.ANGLE)


class Diving(StyledDefence):
    """The best of a grid of depths and jobs against the learned attacks, on seeds that no figure is reported on."""

    style = Style(keeper=Keeper.SAVES, depth=0.3, defender=Defender.MARK, waits=1.0, pounce=2.0, pace=1.25)


class Sweeping(StyledDefence):
    """No built-in team has trained against a keeper that rushes out, or a defender that covers the goal."""

    style = Style(keeper=Keeper.ANGLE, rush=1.3, defender=Defender.COVER, gap=0.3, pounce=0.6, waits=1.0)


class DrawnDefence(StyledDefence):
    """Each episode's style is drawn between `style` and `high`. Whole numbers are rounded down."""

    high: Style

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        streams, rows, low = new_streams(len(seeds)), np.arange(len(seeds)), np.array(self.style)
        seed_streams(streams, rows, seeds, Purpose.POLICY)
        drawn = low + (self.high - low) * roll(streams, rows, len(low))
        self._styles[worlds] = unstructured_to_structured(drawn, _STYLE)


class Varied(DrawnDefence):
    """An attack has to read this defence rather than remember it."""

    style = Style(keeper=0.3, depth=0.2, foresight=0.0, defender=0.0, gap=0.1, pounce=0.4, waits=0.0, pace=0.5)
    high = Style(keeper=2.15, depth=0.9, foresight=1.0, defender=3.0, gap=0.9, pounce=2.5, waits=1.7, pace=1.25)


class Erratic(DrawnDefence):
    """Its keeper dives in half of the episodes, and nothing tells which, so half of the best lone shots beat it."""

    style = Style(keeper=Keeper.ANGLE, depth=Diving.style.depth)
    high = style._replace(keeper=Keeper.SAVES + 1)
