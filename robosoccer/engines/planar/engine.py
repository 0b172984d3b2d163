"""The planar engine: all worlds advance in one compiled call."""

from collections.abc import Callable

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.field import BALL_RADIUS, ends
from robosoccer.core.geometry import direction, dot, length, unit, wrap
from robosoccer.core.kernel import kernel
from robosoccer.core.state import TICK, Bodies, Command, Motion, Placement, State
from robosoccer.core.streams import Purpose, new_streams, seed_streams, uniform
from robosoccer.engines.footsteps import STRIDE, Step, stand
from robosoccer.engines.gait import FRAME, FRAMES_PER_TICK, STRIKE_FRAME
from robosoccer.engines.planar.ball import meet_feet, meet_goal, roll, strike
from robosoccer.engines.planar.calibration import Calibration, stored_calibration
from robosoccer.engines.planar.walk import TRAVEL, describe_step, planned_travel, walk

_FOOT_REACH = 0.24  # m from a robot's position within which a foot can touch the ball
_GOAL_REACH = 0.1  # m before the goal line within which a post can


@kernel
def _stand_up(robot: Record, stride: Record, travel: Record, pose: Floats) -> None:
    stand(stride)
    travel.features[:] = 0.0
    robot.position, robot.heading, robot.facing = complex(pose[0], pose[1]), pose[2], unit(pose[2])
    robot.velocity, robot.turn_rate, robot.motion = 0j, 0.0, Motion.STANDING


@kernel
def _stand_up_all(robots: Records, strides: Records, travels: Records, worlds: Ints, poses: Floats) -> None:
    for row, world in enumerate(worlds):
        for i in range(robots.shape[1]):
            _stand_up(robots[world, i], strides[world, i], travels[world, i], poses[row, i])
            robots[world, i].kicks, robots[world, i].touched = 0, False


@kernel
def _move_robots(robots: Records, strides: Records, travels: Records, moved: Bools, poses: Floats) -> None:
    for world in range(len(moved)):
        for i in range(moved.shape[1]):
            if moved[world, i]:
                _stand_up(robots[world, i], strides[world, i], travels[world, i], poses[world, i])


@kernel
def _bump(a: Record, b: Record, fit: Record, streams: Ints, world: int) -> None:
    """Two robots in contact hold each other off, and either may topple."""
    apart = b.position - a.position
    if dot(apart, apart) < fit.contact_distance**2:
        shove = 0.5 * (fit.contact_distance - length(apart)) * direction(apart)
        for robot, sign in ((a, -1.0), (b, 1.0)):
            robot.position += sign * shove
            if uniform(streams, world, 0.0, 1.0) < fit.topple_chance:
                robot.motion = Motion.FALLEN


@kernel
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
) -> None:
    fit, count = fits[0], robots.shape[1]
    near = np.empty(count, np.bool_)
    for world in range(len(active)):
        if not active[world]:
            continue
        ball = balls[world]
        reach = length(ball.velocity) * TICK
        by_frames = not goals[0] + _GOAL_REACH + reach <= ball.position.real <= goals[1] - _GOAL_REACH - reach
        # Only what is near the ball needs the fine frames; the rest takes the tick in one go.
        for i in range(count):
            robot, stride = robots[world, i], strides[world, i]
            robot.touched = False
            robot.velocity, robot.turn_rate = robot.position, robot.heading  # the pose before, until the end
            offset = ball.position - robot.position
            near[i] = dot(offset, offset) < (_FOOT_REACH + reach) ** 2 or robot.motion == Motion.STRIKING
            by_frames |= near[i]
            if not near[i]:
                travel, order = travels[world, i], orders[world, i]
                walk(robot, stride, travel, order, ball.position, FRAMES_PER_TICK, fit, streams, world)
        for _ in range(FRAMES_PER_TICK if by_frames else 0):
            roll(ball, FRAME, fit)
            for i in range(count):
                if not near[i]:
                    continue
                robot, stride = robots[world, i], strides[world, i]
                walk(robot, stride, travels[world, i], orders[world, i], ball.position, 1, fit, streams, world)
                touched = meet_feet(ball, robot, stride, fit, streams, world)
                if stride.step == Step.KICK and stride.frame == STRIKE_FRAME and robot.motion != Motion.FALLEN:
                    robot.kicks += 1
                    touched |= strike(ball, robot, stride, fit, streams, world)
                if touched:
                    robot.touched, ball.last_touch = True, i
            if not goals[0] + _GOAL_REACH <= ball.position.real <= goals[1] - _GOAL_REACH:
                meet_goal(ball, goals[1] if ball.position.real > 0 else goals[0], fit, streams, world)
        if not by_frames:
            roll(ball, TICK, fit)
        for i in range(count):
            robot = robots[world, i]
            for j in range(i + 1, count):
                _bump(robot, robots[world, j], fit, streams, world)
            robot.velocity = (robot.position - robot.velocity) * (1 / TICK)
            robot.turn_rate = wrap(robot.heading - robot.turn_rate) / TICK
        time[world] += TICK


@kernel
def _resume_steps(robots: Records, strides: Records, travels: Records) -> None:
    for world in range(robots.shape[0]):
        for i in range(robots.shape[1]):
            stride, travel = strides[world, i], travels[world, i]
            move, travel.turn = planned_travel(stride)
            travel.move = move * robots[world, i].facing * unit(-travel.turn * stride.frame / max(stride.frames, 1))
            describe_step(stride, move, travel.turn, travel.features)


class PlanarEngine:
    def __init__(self, worlds: int, robots: int, goal_lines: tuple[float, ...], fit: Calibration | None = None) -> None:
        self.state = State(worlds, robots)
        self.strides: Records = np.zeros((worlds, robots), STRIDE)
        self._travels = np.zeros((worlds, robots), TRAVEL)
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
        _resume_steps(self.state.robots, self.strides, self._travels)

    def move_robots(self, moved: Bools, poses: Floats) -> None:
        _move_robots(self.state.robots, self.strides, self._travels, moved, poses)

    def move_balls(self, moved: Bools, spots: Floats) -> None:
        state, worlds = self.state, np.flatnonzero(moved)
        state.ball[worlds], state.ball_velocity[worlds], state.last_touch[worlds] = spots[worlds], 0, -1

    def step(self, command: Command, active: Bools, on_frame: Callable[[], None] | None = None) -> None:
        state = self.state
        _tick(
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
        )

    def bodies(self, world: int) -> Bodies:
        state = self.state
        return Bodies(float(state.time[world]), state.poses[world].copy(), np.append(state.ball[world], BALL_RADIUS))

    def close(self) -> None:
        pass
