"""The bullet engine: one PyBullet client for each world."""

from collections.abc import Callable

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Records
from robosoccer.core.copies import Copyable
from robosoccer.core.nao import JOINTS
from robosoccer.core.state import TICK, Bodies, Command, Motion, Placement, Request, State
from robosoccer.engines.bullet.control import drive, locate
from robosoccer.engines.bullet.keyframes import Motions, stored_motions, tracks_of
from robosoccer.engines.bullet.simulation import Simulation
from robosoccer.engines.bullet.torso import lie
from robosoccer.engines.bullet.tuning import TUNING, Tuning
from robosoccer.engines.bullet.walk import BALANCE, stand_still
from robosoccer.engines.footsteps import STRIDE
from robosoccer.engines.gait import FRAME, FRAMES_PER_TICK

_REACH, _UPRIGHT_REACH = 0.6, 0.33  # m from a robot's position within which it can touch the ball in the next tick
_CALM, _DROWSY = 0.05, 3  # rad/s of the chest, and the ticks under that after which an idle robot sleeps


class BulletEngine(Copyable):
    def __init__(
        self,
        worlds: int,
        robots: int,
        goal_lines: tuple[float, ...],
        tuning: Tuning = TUNING,
        motions: Motions | None = None,
    ) -> None:
        self.state = State(worlds, robots)
        self.strides: Records = np.zeros((worlds, robots), STRIDE)
        self._goal_lines, self._tuning, self._tuning_record = goal_lines, tuning, tuning.record()
        self.simulations: dict[int, Simulation] = {}
        self._balances = np.zeros((worlds, robots), BALANCE)
        self._sensed = np.zeros((worlds, robots, 10))
        self._targets = np.zeros((worlds, robots, len(JOINTS)))
        self._frames, self._swinging = [0] * worlds, [False] * worlds
        self._idle = np.zeros((worlds, robots), int)  # ticks
        stand_still(self.strides[0], self._balances[0], 0, self._tuning_record, self._targets[0, 0])
        self._tracks = tracks_of(motions or stored_motions(), self._targets[0, 0])

    def place(self, worlds: Ints, seeds: Ints, placement: Placement) -> None:
        state = self.state
        for row, world in enumerate(worlds.tolist()):
            if world in self.simulations:
                self.simulations[world].close()
            self.simulations[world] = Simulation(state.robots.shape[1], self._goal_lines)
            velocity = np.zeros(2) if placement.ball_velocity is None else placement.ball_velocity[row]
            self.simulations[world].place_ball(placement.ball[row], velocity)
            state.robots[world] = 0
            for robot, pose in enumerate(placement.poses[row]):
                self._stand_up(world, robot, pose)
            state.ball[world], state.ball_velocity[world], state.last_touch[world] = placement.ball[row], velocity, -1
            state.time[world] = self._frames[world] = 0
            self._swinging[world] = False

    def move_robots(self, moved: Bools, poses: Floats) -> None:
        for world, robot in np.argwhere(moved).tolist():
            self._stand_up(world, robot, poses[world, robot])

    def move_balls(self, moved: Bools, spots: Floats) -> None:
        for world in np.flatnonzero(moved).tolist():
            self.simulations[world].place_ball(spots[world], np.zeros(2))
            self.state.balls[world] = complex(*spots[world]), 0j, -1

    def _stand_up(self, world: int, robot: int, pose: Floats) -> None:
        angles = self._targets[world, robot]
        self._wake(world, robot)
        stand_still(self.strides[world], self._balances[world], robot, self._tuning_record, angles)
        self.simulations[world].place_robot(robot, pose, angles, self._tuning)
        self.simulations[world].sense(self._sensed[world])
        self.state.poses[world, robot], self.state.velocities[world, robot] = pose, 0
        record = self.state.robots[world, robot]
        record["facing"], record["motion"] = np.exp(1j * pose[2]), Motion.STANDING
        record["failed_tries"], record["listening"] = 0, True

    def step(self, command: Command, active: Bools, on_frame: Callable[[], None] | None = None) -> None:
        for world in np.flatnonzero(active).tolist():
            self._tick(world, command.orders[world], on_frame)

    def _tick(self, world: int, orders: Records, on_frame: Callable[[], None] | None) -> None:
        state, physics = self.state, self.simulations[world]
        robots, strides, balances = state.robots[world], self.strides[world], self._balances[world]
        sensed, targets, tuning = self._sensed[world], self._targets[world], self._tuning_record
        before = state.poses[world].copy()
        ball, velocity, _ = state.balls[world].item()
        reaches = np.where(robots["motion"] < Motion.FALLEN, _UPRIGHT_REACH, _REACH)
        in_reach = (abs(robots["position"] - ball) - reaches).min() < abs(velocity) * TICK
        state.touched[world] = False
        self._let_idlers_sleep(world, orders)
        for frame in range(FRAMES_PER_TICK):
            if on_frame and frame:
                on_frame()
            swinging = drive(robots, strides, balances, orders, tuning, self._tracks, sensed, ball, velocity, targets)
            if swinging != self._swinging[world]:
                physics.solve_finely(swinging)
                self._swinging[world] = swinging
            physics.actuate(targets)
            for robot in physics.advance(in_reach):
                state.touched[world, robot], state.last_touch[world] = True, robot
            was, ball = ball, physics.sense(sensed)
            velocity = (ball - was) / FRAME
            locate(robots, strides, balances, sensed)
            self._frames[world] += 1
        state.balls[world] = ball, physics.ball_velocity(), state.last_touch[world]
        moved = state.poses[world] - before
        moved[:, 2] = (moved[:, 2] + np.pi) % (2 * np.pi) - np.pi
        state.velocities[world] = moved / TICK
        state.time[world] += TICK

    def _let_idlers_sleep(self, world: int, orders: Records) -> None:
        """Those that have stood still for a moment, and are not asked to do anything."""
        idle = self._idle[world]
        for robot, (walk, turn, kick, _, request, *_) in enumerate(orders.tolist()):
            busy = (
                walk or turn or kick or request >= Request.BLOCK or self.state.motion[world, robot] != Motion.STANDING
            )
            if busy or abs(self._sensed[world, robot, 7:]).max() > _CALM:
                self._wake(world, robot)
            else:
                idle[robot] += 1
                if idle[robot] == _DROWSY:
                    self.simulations[world].let_sleep(robot, True)

    def _wake(self, world: int, robot: int) -> None:
        if self._idle[world, robot] >= _DROWSY:
            self.simulations[world].let_sleep(robot, False)
        self._idle[world, robot] = 0

    def lie(self, world: int, robot: int) -> int:
        """The Lie that a robot is in."""
        return lie(self._sensed[world, robot], self.strides[world, robot])

    def bodies(self, world: int) -> Bodies:
        physics = self.simulations[world]
        ball, orientation = physics.ball_pose()
        return Bodies(
            self._frames[world] * FRAME, self.state.poses[world].copy(), ball, *physics.posture(), orientation
        )

    def close(self) -> None:
        for physics in self.simulations.values():
            physics.close()
        self.simulations.clear()
