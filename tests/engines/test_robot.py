import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robosoccer.core import nao
from robosoccer.core.assets import asset
from robosoccer.core.state import Command, Motion, Placement, Request, is_down
from robosoccer.engines.bullet.client import pybullet
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.bullet.keyframes import stored_motions
from robosoccer.engines.bullet.legs import reach
from robosoccer.engines.bullet.simulation import Simulation
from robosoccer.engines.fitting.clips import shove_over
from robosoccer.engines.fitting.drills import TOP_SPEEDS

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def world():
    return Simulation(1, ())


def test_the_stored_model_is_what_its_script_makes():
    assert runpy.run_path(ROOT / "scripts" / "make_robot.py")["urdf"]() == asset("robot", "nao.urdf").read_text()


def test_the_robot_weighs_what_a_nao_does(world):
    masses = [pybullet.getDynamicsInfo(world.robots[0], link, world.client)[0] for link in range(-1, 12)]
    assert sum(masses) == pytest.approx(5.305, abs=0.002)


@given(
    side=st.sampled_from([1.0, -1.0]),
    x=st.floats(-0.05, 0.05),
    y=st.floats(-0.05, 0.05),
    height=st.floats(-0.18, -0.14),
    toe_out=st.floats(-0.1, 0.4),
)
def test_inverse_kinematics_puts_a_level_foot_where_asked(world, side, x, y, height, toe_out):
    angles, first, body = np.zeros(6), 0 if side > 0 else 6, world.robots[0]
    reach(angles, side, complex(x, y), height, toe_out)
    for joint, angle in enumerate(angles, first):
        pybullet.resetJointState(body, joint, angle, physicsClientId=world.client)
    foot = pybullet.getLinkState(body, first + 5, computeForwardKinematics=True, physicsClientId=world.client)
    ankle = np.subtract(foot[4], world.posture()[0][0, :3])
    assert ankle == pytest.approx((x, y + side * nao.HIP_Y, height - nao.HIP_Z), abs=1e-5)
    assert pybullet.getEulerFromQuaternion(foot[5])[:2] == pytest.approx((0, 0), abs=1e-5)


def walk_up_and_kick(seconds, torso_mass=None):
    """The engine's final state, and every joint's speed and torque [2, 12, frames]."""
    engine, command, samples = BulletEngine(1, 1, ()), Command(1, 1), []
    engine.place(np.arange(1), np.arange(1), Placement(np.zeros((1, 1, 3)), np.array([[0.6, 0.1]])))
    command.kick[:] = 4.0
    robot, client = engine.simulations[0].robots[0], engine.simulations[0].client
    if torso_mass:
        pybullet.changeDynamics(robot, -1, mass=torso_mass, physicsClientId=client)

    def sample():
        samples.append([(joint[1], joint[3]) for joint in pybullet.getJointStates(robot, range(12), client)])

    for _ in range(10 * seconds):
        engine.step(command, np.ones(1, bool), sample)
    return engine.state, np.abs(samples).T


def test_walking_and_kicking_stay_within_the_motors_limits():
    state, (speeds, torques) = walk_up_and_kick(5)
    assert state.kicks[0, 0] >= 1
    motors = nao.LEG_MOTORS * 2
    assert (torques.max(axis=1) <= [1.001 * motor.torque for motor in motors]).all()
    # A limit binds the motor, not the joint: an impact can knock a joint faster for a moment.
    assert (np.quantile(speeds, 0.99, axis=1) <= [1.02 * motor.speed for motor in motors]).all()


def test_nothing_but_the_motors_holds_the_robot_up():
    state, _ = walk_up_and_kick(2, torso_mass=20)
    assert is_down(state.robots[0, 0])


def test_one_motor_drives_both_hip_yaw_pitch_joints():
    engine, samples = BulletEngine(1, 1, ()), []

    def sample():
        physics = engine.simulations[0]
        samples.append([joint[::3] for joint in pybullet.getJointStates(physics.robots[0], (0, 6), physics.client)])

    assert shove_over(engine, np.random.default_rng(0), sample) < 9
    angles, torques = np.transpose(samples, (2, 0, 1))
    assert np.ptp(angles) > 0.5 and np.quantile(abs(np.diff(angles)), 0.95) < 0.08
    assert abs(torques.sum(axis=1)).max() == pytest.approx(nao.LEG_MOTORS[0].torque, rel=0.001)


def test_a_robot_that_cannot_get_up_tries_twice_and_then_lies_still():
    engine = BulletEngine(1, 1, (), motions={**stored_motions(), "get_up_front": [[0.2]], "get_up_back": [[0.2]]})
    assert shove_over(engine, np.random.default_rng(0)) == np.inf
    for _ in range(20):
        engine.step(Command(1, 1), np.ones(1, bool))
        assert (engine.state.motion[0, 0], engine.state.robots["failed_tries"][0, 0]) == (Motion.FALLEN, 2)


def test_a_sleeping_robot_can_be_knocked_over_and_a_sleeping_ball_kicked():
    engine, command = BulletEngine(1, 3, ()), Command(1, 3)
    poses = np.array([[[0, 0, 0], [0, -0.4, 0], [2, 0, 0]]], float)
    engine.place(np.arange(1), np.arange(1), Placement(poses, np.array([[2.3, 0.0]])))
    for tick in range(55):
        command.request[0, 1], command.kick[0, 2] = (tick == 30) * Request.DIVE_LEFT, 2.0 * (tick >= 30)
        engine.step(command, np.ones(1, bool))
    assert abs(engine.state.robots["position"][0, 0]) > 0.05 and engine.state.ball[0, 0] > 2.5


def test_stopping_and_starting_does_not_rock_the_robot():
    engine, command, rng, tilts = BulletEngine(1, 1, ()), Command(1, 1), np.random.default_rng(0), []
    engine.place(np.arange(1), np.arange(1), Placement(np.zeros((1, 1, 3)), np.array([[20.0, 20.0]])))
    for spell in range(160):
        command.walk[0, 0] = spell % 2 * rng.choice([-1, 0, 1], 3) * TOP_SPEEDS
        for _ in range(rng.integers(2, 9)):
            engine.step(command, np.ones(1, bool))
            tilts.append(2 * np.hypot(*engine.bodies(0).torsos[0, 3:5]))
    assert max(tilts) < 0.08


def test_pybullet_prints_nothing():
    code = "from robosoccer.engines.bullet.simulation import Simulation; Simulation(1, (4.5,)).advance(True)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert result.stdout + result.stderr == b""


def test_a_pybullet_that_cannot_be_imported_gives_its_own_reason(tmp_path):
    (tmp_path / "pybullet.py").write_text("raise ImportError('libGL.so.1 is missing')")
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import robosoccer.engines.bullet.client"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "RobosoccerError: cannot import pybullet (libGL.so.1 is missing)" in result.stderr
