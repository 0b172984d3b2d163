"""The planar engine: all worlds advance in one compiled call."""

from collections.abc import Callable

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.calls import Call, one_call
from robosoccer.core.copies import Copyable
from robosoccer.core.field import BALL_RADIUS, ends
from robosoccer.core.geometry import dot, length, unit, wrap
from robosoccer.core.leaf import leaf
from robosoccer.core.state import TICK, Bodies, Command, Motion, Placement, Request, State
from robosoccer.core.streams import Purpose, new_streams, seed_streams
from robosoccer.engines.footsteps import STRIDE, Step, is_kick, stand, strike_frame
from robosoccer.engines.gait import FRAME, FRAMES_PER_TICK
from robosoccer.engines.planar.ball import meet_body, meet_feet, meet_goal, roll, strike
from robosoccer.engines.planar.bumps import UPRIGHT_REACH, bump, bump_post
from robosoccer.engines.planar.calibration import Calibration, stored_calibration
from robosoccer.engines.planar.clips import BODY_REACH, draw_scatter, forget_steps
from robosoccer.engines.planar.walk import TRAVEL, describe_step, planned_travel, walk

_FOOT_REACH = 0.24  # m from a robot's position within which a foot can touch the ball
_GOAL_REACH = 0.1  # m before the goal line within which a post can
# For one world's tick: each robot's pose as it begins, and a list of those near the ball with their squared distances.
_SCRATCH = np.dtype([("position", "c16"), ("heading", "f8"), ("near", "i8"), ("gap", "f8")], align=True)


@leaf
def _stand_up(robot: Record, stride: Record, travel: Record, pose: Floats) -> None:
    stand(stride)
    forget_steps(travel)
    travel.tipping, travel.tipped = 0j, 0
    robot.position, robot.heading, robot.facing = complex(pose[0], pose[1]), pose[2], unit(pose[2])
    robot.velocity, robot.turn_rate, robot.motion = 0j, 0.0, Motion.STANDING
    robot.failed_tries, robot.listening = 0, True


@leaf
def _stand_up_all(robots: Records, strides: Records, travels: Records, worlds: Ints, poses: Floats) -> None:
    for row, world in enumerate(worlds):
        for i in range(robots.shape[1]):
            _stand_up(robots[world, i], strides[world, i], travels[world, i], poses[row, i])
            robots[world, i].kicks, robots[world, i].touched = 0, False


@leaf
def _move_robots(robots: Records, strides: Records, travels: Records, moved: Bools, poses: Floats) -> None:
    for world in range(len(moved)):
        for i in range(moved.shape[1]):
            if moved[world, i]:
                _stand_up(robots[world, i], strides[world, i], travels[world, i], poses[world, i])


@leaf
def _play_ball(
    ball: Record, robot: Record, stride: Record, travel: Record, fit: Record, streams: Ints, world: int
) -> bool:
    """One frame of a robot's dealings with the ball. Returns whether it touched it."""
    if stride.step == Step.WHOLE_BODY:
        return meet_body(ball, robot, stride, fit, streams, world)
    touched = meet_feet(ball, robot, stride, fit, streams, world)
    if is_kick(stride) and stride.frame == strike_frame(stride) and travel.tipping == 0:
        robot.kicks += 1
        touched |= strike(ball, robot, stride, fit, streams, world)
    return touched


@leaf
def _tick(
    robots: Records,
    balls: Records,
    time: Floats,
    strides: Records,
    travels: Records,
    orders: Records,
    active: Bools,
    fits: Records,
    streams: Ints,
    goals: tuple[float, float],
    scratch: Records,
) -> None:
    fit, count = fits[0], robots.shape[1]
    for world in range(len(active)):
        if not active[world]:
            continue
        ball, crowd = balls[world], 0
        reach = length(ball.velocity) * TICK
        # Only what is near the ball needs the fine frames; the rest takes the tick in one go.
        for i in range(count):
            robot, stride, order = robots[world, i], strides[world, i], orders[world, i]
            robot.touched, scratch[i].position, scratch[i].heading = False, robot.position, robot.heading
            gap = dot(ball.position - robot.position, ball.position - robot.position)
            whole_body = stride.step == Step.WHOLE_BODY or order.request >= Request.BLOCK
            if gap < ((BODY_REACH if whole_body else _FOOT_REACH) + reach) ** 2 or robot.motion == Motion.STRIKING:
                place = crowd  # the nearest comes last and gets a shared touch, so that no index is favoured
                while place > 0 and scratch[place - 1].gap < gap:
                    scratch[place].near, scratch[place].gap = scratch[place - 1].near, scratch[place - 1].gap
                    place -= 1
                scratch[place].near, scratch[place].gap, crowd = i, gap, crowd + 1
            else:
                walk(robot, stride, travels[world, i], order, ball, FRAMES_PER_TICK, fit, streams, world)
        by_frames = crowd or not goals[0] + _GOAL_REACH + reach <= ball.position.real <= goals[1] - _GOAL_REACH - reach
        for _ in range(FRAMES_PER_TICK if by_frames else 0):
            roll(ball, FRAME, fit)
            for k in range(crowd):
                i = scratch[k].near
                robot, stride, travel = robots[world, i], strides[world, i], travels[world, i]
                walk(robot, stride, travel, orders[world, i], ball, 1, fit, streams, world)
                if _play_ball(ball, robot, stride, travel, fit, streams, world):
                    robot.touched, ball.last_touch = True, i
            if not goals[0] + _GOAL_REACH <= ball.position.real <= goals[1] - _GOAL_REACH:
                meet_goal(ball, goals[1] if ball.position.real > 0 else goals[0], fit, streams, world)
        if not by_frames:
            roll(ball, TICK, fit)
        for i in range(count):
            robot, stride, travel = robots[world, i], strides[world, i], travels[world, i]
            for j in range(i + 1, count):
                other, apart = robots[world, j], robots[world, j].position - robot.position
                upright = stride.step != Step.WHOLE_BODY and strides[world, j].step != Step.WHOLE_BODY
                if dot(apart, apart) < (UPRIGHT_REACH + (UPRIGHT_REACH if upright else BODY_REACH)) ** 2:
                    bump(robot, stride, travel, other, strides[world, j], travels[world, j], fit, streams, world)
            if not goals[0] + UPRIGHT_REACH <= robot.position.real <= goals[1] - UPRIGHT_REACH:
                bump_post(robot, stride, travel, goals[1] if robot.position.real > 0 else goals[0], fit, streams, world)
            robot.velocity = (robot.position - scratch[i].position) * (1 / TICK)
            robot.turn_rate = wrap(robot.heading - scratch[i].heading) / TICK
            robot.listening = stride.frames - stride.frame < FRAMES_PER_TICK
        time[world] += TICK


@leaf
def _resume_steps(robots: Records, strides: Records, travels: Records, streams: Ints) -> None:
    for world in range(robots.shape[0]):
        for i in range(robots.shape[1]):
            stride, travel = strides[world, i], travels[world, i]
            if stride.step == Step.WHOLE_BODY:
                draw_scatter(travel, streams, world)
                continue
            move, travel.turn = planned_travel(stride)
            travel.move = move * robots[world, i].facing * unit(-travel.turn * stride.frame / max(stride.frames, 1))
            describe_step(stride, move, travel.turn, travel.features)


class PlanarEngine(Copyable):
    def __init__(self, worlds: int, robots: int, goal_lines: tuple[float, ...], fit: Calibration | None = None) -> None:
        self.state = State(worlds, robots)
        self.strides: Records = np.zeros((worlds, robots), STRIDE)
        self._travels = np.zeros((worlds, robots), TRAVEL)
        self._scratch = np.zeros(robots, _SCRATCH)
        self._goals = ends(goal_lines)
        self._fit = (fit or stored_calibration()).record()
        self._streams = new_streams(worlds)

    def place(self, worlds: Ints, seeds: Ints, placement: Placement) -> None:
        state = self.state
        seed_streams(self._streams, worlds, seeds, Purpose.PHYSICS)
        _stand_up_all(state.robots, self.strides, self._travels, worlds, np.ascontiguousarray(placement.poses, float))
        state.ball[worlds], state.last_touch[worlds], state.time[worlds] = placement.ball, -1, 0
        state.ball_velocity[worlds] = 0 if placement.ball_velocity is None else placement.ball_velocity

    def take_over(self, robots: Records, strides: Records, balls: Records, seeds: Ints) -> None:
        """Carry on, in every world and in mid-step, from moments recorded on either engine."""
        self.state.robots[:], self.strides[:], self.state.balls[:] = robots, strides, balls
        seed_streams(self._streams, np.arange(len(seeds)), seeds, Purpose.PHYSICS)
        _resume_steps(self.state.robots, self.strides, self._travels, self._streams)

    def move_robots(self, moved: Bools, poses: Floats) -> None:
        _move_robots(self.state.robots, self.strides, self._travels, moved, poses)

    def move_balls(self, moved: Bools, spots: Floats) -> None:
        state, worlds = self.state, np.flatnonzero(moved)
        state.ball[worlds], state.ball_velocity[worlds], state.last_touch[worlds] = spots[worlds], 0, -1

    @one_call
    def step(self, command: Command, active: Bools, on_frame: Callable[[], None] | None = None) -> Call:
        state = self.state
        return _tick, (
            state.robots,
            state.balls,
            state.time,
            self.strides,
            self._travels,
            command.orders,
            active,
            self._fit,
            self._streams,
            self._goals,
            self._scratch,
        )

    def bodies(self, world: int) -> Bodies:
        state = self.state
        return Bodies(float(state.time[world]), state.poses[world].copy(), np.append(state.ball[world], BALL_RADIUS))

    def close(self) -> None:
        pass
