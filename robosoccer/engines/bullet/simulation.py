"""One PyBullet client with a floor, the goals, a ball and the robots. All calls into the physics are here."""

import math
import weakref
from typing import Any

import numpy as np

from robosoccer.core import field, nao
from robosoccer.core.arrays import Floats
from robosoccer.core.assets import asset
from robosoccer.core.copies import Replayed, replayed
from robosoccer.core.errors import RobosoccerError
from robosoccer.engines.bullet.client import pybullet
from robosoccer.engines.bullet.tuning import Tuning
from robosoccer.engines.gait import FRAME
from robosoccer.engines.skeleton import HEAD, SIDE_POINTS

# Two separate steps, not numSubSteps: PyBullet multiplies the torque limits by the number of substeps.
STEPS_PER_FRAME = 2
_SOLVER_ITERATIONS = 15  # the walk is as steady as with 20, and begins to suffer at 12
_FINE_ITERATIONS = 40  # for a kick's swing, which saturates the motors: with 15, one foot kicks 30% farther
_FLOOR_HALF_SIZE = 30.0  # m; robots fall more often on a plane than on a box
_CHEST_HEIGHT = 0.37  # m
_MAX_ROBOTS = 24  # each has a bit of a collision mask
_BOUNCE = 0.8  # PyBullet multiplies those of the two bodies
_BALL_SURFACE = {
    "lateralFriction": 0.4,
    "rollingFriction": 1.4 * field.BALL_SLOWING * field.BALL_RADIUS / 9.81,
    "spinningFriction": 0.001,
    "restitution": _BOUNCE,
}
_ASLEEP = pybullet.ACTIVATION_STATE_ENABLE_SLEEPING | pybullet.ACTIVATION_STATE_SLEEP
_AWAKE = pybullet.ACTIVATION_STATE_DISABLE_SLEEPING | pybullet.ACTIVATION_STATE_WAKE_UP
_MAY_SLEEP = pybullet.ACTIVATION_STATE_ENABLE_SLEEPING | pybullet.ACTIVATION_STATE_WAKE_UP  # after 2 s of lying still
_UNDAMPED = {"linearDamping": 0, "angularDamping": 0}

_JOINTS = list(range(len(nao.JOINTS)))
_FEET = (nao.JOINTS.index("LAnkleRoll"), nao.JOINTS.index("RAnkleRoll"))
_MOTORS = nao.LEG_MOTORS * 2
# One motor drives both HipYawPitch joints. Here they are geared together, and each has half of its torque.
_GEARED = (nao.JOINTS.index("LHipYawPitch"), nao.JOINTS.index("RHipYawPitch"))
TORQUES = [motor.torque / (2 if joint in _GEARED else 1) for joint, motor in enumerate(_MOTORS)]
_GAINS = [1.0] * len(_MOTORS)


class Simulation(Replayed):
    """Good for one episode: only a new client is free of the contacts and motor targets of the last."""

    def __init__(self, robots: int, goal_lines: tuple[float, ...]) -> None:
        if robots > _MAX_ROBOTS:
            raise RobosoccerError(f"the bullet engine takes at most {_MAX_ROBOTS} robots, not {robots}")
        self.client = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, pybullet.disconnect, self.client)
        self._call(pybullet.setGravity, 0, 0, -9.81)
        self._call(
            pybullet.setPhysicsEngineParameter,
            fixedTimeStep=FRAME / STEPS_PER_FRAME,
            numSolverIterations=_SOLVER_ITERATIONS,
            deterministicOverlappingPairs=1,
        )
        self._fixture((0, 0, -0.5), 0.0, pybullet.GEOM_BOX, halfExtents=(_FLOOR_HALF_SIZE, _FLOOR_HALF_SIZE, 0.5))
        sphere = self._call(pybullet.createCollisionShape, pybullet.GEOM_SPHERE, field.BALL_RADIUS)
        self.ball = self._call(pybullet.createMultiBody, field.BALL_MASS, sphere)
        self._call(pybullet.changeDynamics, self.ball, -1, **_BALL_SURFACE, **_UNDAMPED)
        self.robots = [self._load_robot(index) for index in range(robots)]
        # PyBullet places and reports a body by its centre of mass, not by its frame.
        self._chest = self._call(pybullet.getDynamicsInfo, self.robots[0], -1)[3]
        for goal_line in goal_lines:
            self._build_goal(goal_line)

    def _call(self, function: Any, *arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords, physicsClientId=self.client)

    def _fixture(self, position: nao.Vector, bounce: float, kind: int, **size: Any) -> None:
        shape = self._call(pybullet.createCollisionShape, kind, **size)
        body = self._call(pybullet.createMultiBody, 0, shape, basePosition=position, useMaximalCoordinates=True)
        self._call(pybullet.changeDynamics, body, -1, lateralFriction=1, restitution=bounce)

    def _build_goal(self, goal_line: float) -> None:
        """Posts, and nets that deaden the ball. No kick rises to the bar."""
        outward, depth, height = math.copysign(1, goal_line), field.GOAL_DEPTH / 2, field.GOAL_HEIGHT / 2
        front = goal_line + outward * field.POST_SETBACK
        for y in (-field.POST_Y, field.POST_Y):
            self._fixture(
                (front, y, height), _BOUNCE, pybullet.GEOM_CYLINDER, radius=field.POST_RADIUS, height=2 * height
            )
            self._fixture(
                (front + outward * depth, y, height), 0.0, pybullet.GEOM_BOX, halfExtents=(depth, 0.01, height)
            )
        self._fixture(
            (front + outward * 2 * depth, 0, height), 0.0, pybullet.GEOM_BOX, halfExtents=(0.01, field.POST_Y, height)
        )

    def _load_robot(self, index: int) -> int:
        model = str(asset("robot", "nao.urdf"))
        robot: int = self._call(pybullet.loadURDF, model, flags=pybullet.URDF_USE_INERTIA_FROM_FILE)
        self._call(pybullet.changeDynamics, robot, -1, **_UNDAMPED)
        group = 64 << index  # above PyBullet's own groups; it spares the search for contacts within a robot
        for link in range(-1, len(_JOINTS)):
            self._call(pybullet.setCollisionFilterGroupMask, robot, link, group, ~group)
        for foot in _FEET:
            self._call(pybullet.changeDynamics, robot, foot, lateralFriction=1, restitution=_BOUNCE)
        for joint, motor in enumerate(_MOTORS):  # the array call takes no speed limit, but keeps the one set here
            self._call(pybullet.setJointMotorControl2, robot, joint, pybullet.POSITION_CONTROL, maxVelocity=motor.speed)
        left, right, origin = *_GEARED, (0, 0, 0)
        gear = self._call(
            pybullet.createConstraint, robot, left, robot, right, pybullet.JOINT_GEAR, (1, 0, 0), origin, origin
        )
        self._call(pybullet.changeConstraint, gear, gearRatio=-1, maxForce=100, erp=0.6)
        return robot

    @replayed
    def place_robot(self, robot: int, pose: Floats, angles: Floats, tuning: Tuning) -> None:
        body, (x, y, heading) = self.robots[robot], pose
        ahead, height = self._chest[0] + tuning.torso_lead, tuning.hip_height + nao.HIP_Z + self._chest[2]
        chest = (x + ahead * math.cos(heading), y + ahead * math.sin(heading), height)
        upright = pybullet.getQuaternionFromEuler((0, 0, heading))
        self._call(pybullet.resetBasePositionAndOrientation, body, chest, upright)
        self._call(pybullet.resetBaseVelocity, body, (0, 0, 0), (0, 0, 0))
        for joint, angle in enumerate(angles):
            self._call(pybullet.resetJointState, body, joint, angle, 0)

    @replayed
    def place_ball(self, position: Floats, velocity: Floats) -> None:
        self._call(pybullet.resetBasePositionAndOrientation, self.ball, (*position, field.BALL_RADIUS), (0, 0, 0, 1))
        rolling = (-velocity[1] / field.BALL_RADIUS, velocity[0] / field.BALL_RADIUS, 0)
        self._call(pybullet.resetBaseVelocity, self.ball, (*velocity, 0), rolling)
        self._call(pybullet.changeDynamics, self.ball, -1, activationState=_MAY_SLEEP)

    @replayed
    def shove(self, robot: int, velocity: complex, twist: float) -> None:
        """For drills: tip a robot over its feet, with its chest at `velocity`, and turning at `twist` rad/s."""
        spin = (-velocity.imag / _CHEST_HEIGHT, velocity.real / _CHEST_HEIGHT, twist)
        self._call(pybullet.resetBaseVelocity, self.robots[robot], (velocity.real, velocity.imag, 0), spin)

    @replayed
    def solve_finely(self, finely: bool) -> None:
        iterations = _FINE_ITERATIONS if finely else _SOLVER_ITERATIONS
        self._call(pybullet.setPhysicsEngineParameter, numSolverIterations=iterations)

    @replayed
    def let_sleep(self, robot: int, asleep: bool) -> None:
        """A sleeping robot costs nothing, and does not creep. PyBullet wakes it when anything comes close."""
        self._call(pybullet.changeDynamics, self.robots[robot], -1, activationState=_ASLEEP if asleep else _AWAKE)

    # The next three run every frame, so they call PyBullet directly.

    def sense(self, sensed: Floats) -> complex:
        """Fill `sensed` [R, 10] with each chest's position, quaternion and spin; return the ball's place."""
        client = self.client
        for row, body in enumerate(self.robots):
            position, orientation = pybullet.getBasePositionAndOrientation(body, client)
            sensed[row] = position + orientation + pybullet.getBaseVelocity(body, client)[1]
        x, y, _ = pybullet.getBasePositionAndOrientation(self.ball, client)[0]
        return complex(x, y)

    @replayed
    def actuate(self, targets: Floats) -> None:
        for body, angles in zip(self.robots, targets.tolist(), strict=True):
            pybullet.setJointMotorControlArray(
                body,
                _JOINTS,
                pybullet.POSITION_CONTROL,
                angles,
                forces=TORQUES,
                positionGains=_GAINS,
                physicsClientId=self.client,
            )

    @replayed
    def advance(self, ball_in_reach: bool) -> list[int]:
        """Simulate one frame. Returns the robots that pushed on the ball: by time, and in one step the hardest last."""
        touches = []
        for _ in range(STEPS_PER_FRAME):
            pybullet.stepSimulation(self.client)
            if ball_in_reach:
                contacts = pybullet.getContactPoints(self.ball, physicsClientId=self.client)
                pushes = sorted((at[9], at[2]) for at in contacts if at[2] in self.robots and at[9] > 0)
                touches += [self.robots.index(body) for _, body in pushes]
        return touches

    def ball_velocity(self) -> complex:
        x, y, _ = pybullet.getBaseVelocity(self.ball, self.client)[0]
        return complex(x, y)

    def ball_pose(self) -> tuple[Floats, Floats]:
        position, orientation = pybullet.getBasePositionAndOrientation(self.ball, self.client)
        return np.array(position), np.array(orientation)

    def posture(self) -> tuple[Floats, Floats]:
        """The torsos' frames [R, 7] and the joint angles [R, 12]."""
        torsos, joints = [], []
        to_frame = [-offset for offset in self._chest]
        for body in self.robots:
            chest = pybullet.getBasePositionAndOrientation(body, self.client)
            position, orientation = pybullet.multiplyTransforms(*chest, to_frame, (0, 0, 0, 1))
            torsos.append(position + orientation)
            joints.append([joint[0] for joint in pybullet.getJointStates(body, _JOINTS, self.client)])
        return np.array(torsos), np.array(joints)

    def skeleton(self, robot: int) -> Floats:
        """[POINTS, 3] in the field frame."""
        torso = self.posture()[0][robot]
        links = self._call(pybullet.getLinkStates, self.robots[robot], _JOINTS, computeForwardKinematics=True)
        frames = {name: link[4:6] for name, link in zip(nao.JOINTS, links, strict=True)}
        frames["LTorso"] = frames["RTorso"] = torso[:3], torso[3:]
        points = [
            (side + link, (x, sign * y, z)) for side, sign in (("L", 1), ("R", -1)) for link, (x, y, z) in SIDE_POINTS
        ]
        points.append(("LTorso", HEAD))
        return np.array([pybullet.multiplyTransforms(*frames[link], at, (0, 0, 0, 1))[0] for link, at in points])
