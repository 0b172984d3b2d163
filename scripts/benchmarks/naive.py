"""PyBullet as a first attempt would set it up, under our own game and gait.

The robot has all 24 joints and its true foot inertia. Physics runs at PyBullet's defaults of 240 Hz and 50 solver
iterations, and each joint is read and commanded by calls of its own.
"""

import tempfile
from contextlib import AbstractContextManager
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any
from unittest import mock

from make_robot import UPPER_BODY_MOTOR, rigid_upper_body, urdf

from robosoccer.core.arrays import Floats
from robosoccer.engines.bullet import engine, simulation
from robosoccer.engines.bullet.client import pybullet
from robosoccer.engines.gait import FRAME

RATE, ITERATIONS = 240, 50
_STEPS_PER_FRAME = (5, 5, 5, 5, 4)
assert sum(_STEPS_PER_FRAME) == round(len(_STEPS_PER_FRAME) * FRAME * RATE)
_GAIN = simulation.STEPS_PER_FRAME / FRAME / RATE  # the share of a joint's error closed in a step: as stiff as ours
_TORQUES = [*simulation.TORQUES, *[UPPER_BODY_MOTOR.torque] * 12]
_MODEL = urdf(moving_upper_body=True)


class NaiveSimulation(simulation.Simulation):
    def __init__(self, calls_every_step: bool, *arguments: Any) -> None:
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "nao.urdf")
            model.write_text(_MODEL, encoding="utf-8")
            with mock.patch.object(simulation, "asset", return_value=model):
                super().__init__(*arguments)
        self._call(pybullet.setPhysicsEngineParameter, fixedTimeStep=1 / RATE, numSolverIterations=ITERATIONS)
        # The gait steers by the whole upper body's centre of mass, which is no longer the base link's.
        self._to_chest = [ours - base for ours, base in zip(rigid_upper_body().centre, self._chest, strict=True)]
        self._calls_every_step = calls_every_step
        self._steps = cycle(_STEPS_PER_FRAME)
        self._targets: list[list[float]] = []

    def sense(self, sensed: Floats) -> complex:
        ball = super().sense(sensed)
        for row in sensed:
            row[:3] = pybullet.multiplyTransforms(row[:3], row[3:7], self._to_chest, (0, 0, 0, 1))[0]
        return ball

    def solve_finely(self, finely: bool) -> None:
        """It always does."""

    def actuate(self, targets: Floats) -> None:
        self._targets = [[*legs, *[0.0] * 12] for legs in targets.tolist()]

    def advance(self, ball_in_reach: bool) -> list[int]:
        touches = []
        for step in range(next(self._steps)):
            if self._calls_every_step or step == 0:
                self._command_joints()
            pybullet.stepSimulation(self.client)
            if ball_in_reach:
                contacts = pybullet.getContactPoints(self.ball, physicsClientId=self.client)
                touches += [self.robots.index(hit[2]) for hit in contacts if hit[2] in self.robots and hit[9] > 0]
        return touches

    def _command_joints(self) -> None:
        for body, angles in zip(self.robots, self._targets, strict=True):
            for joint, (angle, torque) in enumerate(zip(angles, _TORQUES, strict=True)):
                pybullet.getJointState(body, joint, self.client)
                pybullet.setJointMotorControl2(
                    body,
                    joint,
                    pybullet.POSITION_CONTROL,
                    angle,
                    force=torque,
                    positionGain=_GAIN,
                    physicsClientId=self.client,
                )


def naive_physics(calls_every_step: bool) -> AbstractContextManager[Any]:
    """Inside this block, episodes that begin on the bullet engine get a `NaiveSimulation`."""
    return mock.patch.object(engine, "Simulation", partial(NaiveSimulation, calls_every_step))
