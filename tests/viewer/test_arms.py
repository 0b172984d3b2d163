import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from robosoccer.viewer.render.arms import FOREARM, SHOULDER, UPPER_ARM, arm_frames
from robosoccer.viewer.render.parts import link_frames

STANDING = (0, 0, -0.35, 0.78, -0.43, 0)
AHEAD, BEHIND = (0, 0, -0.5, 0.75, -0.25, 0), (0, 0, -0.15, 0.7, -0.55, 0)
SQUAT = (-0.61, 0.77, -0.4, 2.11, -1.18, -0.08)


def posed(left=STANDING, right=STANDING, height=0.32, turn=(0, 0, 0)):
    """The frames of the links and of the arms, and the fingertips [2, 3]."""
    torso = np.array([[0, 0, height, *Rotation.from_rotvec(turn).as_quat()]])
    links = link_frames(torso, np.array([[*left, *np.multiply(right, (1, -1, 1, 1, 1, -1))]]))
    arms = arm_frames(links)[0]
    return links[0], arms, arms[1::2, :3] @ (0, 0, -FOREARM, 1)


def test_each_arm_swings_with_the_opposite_leg():
    still, left_step, right_step = (posed(*legs)[2] for legs in ((), (AHEAD, BEHIND), (BEHIND, AHEAD)))
    assert still[0] == pytest.approx(still[1] * (1, -1, 1))
    assert left_step[0, 0] + 0.04 < still[0, 0] < left_step[1, 0] - 0.04
    assert right_step == pytest.approx(left_step[::-1] * (1, -1, 1))


def test_the_arms_move_out_of_the_way_of_a_wide_squat():
    links, _, hands = posed(SQUAT, SQUAT, height=0.2)
    assert hands[0, 1] > links[4, 1, 3] + 0.1  # outside the knee
    assert hands[0, 1] > posed()[2][0, 1] + 0.1


@pytest.mark.parametrize("side", [1, -1])
def test_a_diving_robot_stretches_its_arms_past_its_shoulders(side):
    hands = posed(height=0.14, turn=(-side * np.pi / 2, 0, 0))[2]
    assert (side * hands[:, 1] > SHOULDER[2] + 0.1).all()


def test_however_it_lies_the_arms_hang_together_above_the_grass_and_move_smoothly():
    for turn in Rotation.random(60, rng=np.random.default_rng(0)):
        shoulders = turn.apply(SHOULDER * np.array([(1, 1, 1), (1, -1, 1)]))
        height = max(0.035 - shoulders[:, 2].min(), 0.06)  # lying on the lower shoulder
        _, arms, hands = posed(height=height, turn=turn.as_rotvec())
        assert arms[::2, :3, 3] == pytest.approx(shoulders + np.array([0, 0, height]))
        assert arms[::2] @ (0, 0, -UPPER_ARM, 1) == pytest.approx(arms[1::2, :, 3])
        assert min(hands[:, 2].min(), arms[:, 2, 3].min()) > 0.02
        assert np.abs(posed(height=height, turn=turn.as_rotvec() + 0.002)[2] - hands).max() < 0.02
