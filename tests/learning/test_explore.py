import numpy as np
import pytest

from robosoccer.games.catalog import make_game
from robosoccer.learning.off_policy import epsilon_after, explored
from robosoccer.learning.sections import ExploreSettings
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import wire


def joint(discrete):
    return wire(make_game("free-kick", "planar"), TeamSettings(wrapper="joint"), discrete)


def test_epsilon_falls_in_a_line_over_episodes_and_then_stays():
    annealed = ExploreSettings(epsilon=0.1, final_epsilon=0.01, anneal_episodes=1000)
    assert [epsilon_after(annealed, n) for n in (0, 500, 1000, 9000)] == pytest.approx([0.1, 0.055, 0.01, 0.01])
    assert epsilon_after(ExploreSettings(epsilon=0.5), 9000) == 0.5


@pytest.mark.parametrize("discrete", [False, True])
def test_each_robot_of_a_joint_learner_tosses_its_own_coin(discrete):
    wiring, count = joint(discrete), 20_000
    greedy = np.full(count, 17) if discrete else np.zeros((count, 10), np.float32)
    outputs = explored(greedy, wiring, 0.3, 0.0, np.random.default_rng(0))
    changed = (wiring.split(outputs) != wiring.split(greedy)).reshape(count, 2, -1).all(axis=2)
    chance = 0.3 * (1 - 1 / wiring.choices if discrete else 1)
    assert changed.mean(axis=0) == pytest.approx(chance, abs=0.01)
    assert changed.all(axis=1).mean() == pytest.approx(chance**2, abs=0.01)


def test_noise_has_its_size_and_stays_in_range():
    greedy = np.tile(np.float32([0.0, 1.0]), (5000, 5))
    outputs = explored(greedy, joint(False), 0.0, 0.15, np.random.default_rng(0))
    assert outputs[:, ::2].std() == pytest.approx(0.15, abs=0.005)
    assert outputs.max() == 1.0
