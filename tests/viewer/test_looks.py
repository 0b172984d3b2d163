import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from robosoccer.core import field, nao
from robosoccer.core.assets import asset
from robosoccer.engines.bullet.client import pybullet
from robosoccer.games.game import Arena
from robosoccer.games.metrics import GOAL_RATE
from robosoccer.viewer.lineup import Lineup
from robosoccer.viewer.render import ground
from robosoccer.viewer.render.meshes import read_looks
from robosoccer.viewer.render.parts import link_frames


def test_the_models_are_what_the_script_makes(tmp_path):
    runpy.run_path(Path(__file__).parents[2] / "scripts" / "make_looks.py")["main"](tmp_path)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert made == {path.name: path.read_text() for path in asset("looks").iterdir()}


def test_the_drawn_feet_ball_and_goal_have_the_physical_sizes():
    robot = read_looks("nao")
    for foot in (robot["LAnkleRoll"].vertices, robot["RAnkleRoll"].vertices):
        assert np.ptp(foot, axis=0)[:2] == pytest.approx((nao.FOOT_LENGTH, nao.FOOT_WIDTH), abs=1e-3)
        assert (foot[:, 0].max(), foot[:, 2].min()) == pytest.approx((nao.TOE, -nao.ANKLE_HEIGHT), abs=1e-3)
    assert np.linalg.norm(read_looks("ball")["Ball"].vertices, axis=1) == pytest.approx(field.BALL_RADIUS, abs=1e-3)
    goal = read_looks("goal")["Goal"].vertices
    assert goal[:, 1].max() - 2 * field.POST_RADIUS == pytest.approx(field.GOAL_WIDTH / 2, abs=1e-3)


def test_the_drawn_legs_are_where_the_physics_has_them():
    streams = np.random.default_rng(0)
    joints = streams.uniform(-0.35, 0.45, 12)
    torso = np.array([1.0, 2.0, 0.3, *Rotation.random(rng=streams).as_quat()])
    client = {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
    try:
        body = pybullet.loadURDF(str(asset("robot", "nao.urdf")), torso[:3], torso[3:], **client)
        indices = {pybullet.getJointInfo(body, index, **client)[12].decode(): index for index in range(12)}
        for name, angle in zip(nao.JOINTS, joints, strict=True):
            pybullet.resetJointState(body, indices[name], angle, **client)
        links = pybullet.getLinkStates(body, [indices[name] for name in nao.JOINTS], 0, 1, **client)
    finally:
        pybullet.disconnect(**client)
    for link, frame in zip(links, link_frames(torso[None], joints[None])[0, 1:], strict=True):
        assert frame[:3, 3] == pytest.approx(link[4], abs=1e-4)
        assert frame[:3, :3] == pytest.approx(Rotation.from_quat(link[5]).as_matrix(), abs=1e-4)


@pytest.mark.parametrize("arena", [Arena("pitch", 9, 6), Arena("pitch", 14, 4), Arena("square", 4.5, 4.5)])
def test_the_lines_bound_an_arena_of_any_size(arena):
    paint = np.concatenate([mark.outline for mark in ground.markings(arena) if mark.colour == ground.PAINT])
    assert np.ptp(paint, axis=0) - field.LINE_WIDTH == pytest.approx((arena.length, arena.width))


@pytest.mark.parametrize(
    ("kind", "players", "robots", "badges"),
    [("pitch", 2, 4, "A1 A2 D GK"), ("pitch", 2, 3, "A1 A2 GK"), ("square", 3, 5, "K1 K2 K3 T1 T2")],
)
def test_each_robot_has_its_role(kind, players, robots, badges):
    roles = Lineup(Arena(kind, 9, 6), players, robots, GOAL_RATE).roles()
    assert " ".join(role.badge for role in roles) == badges
