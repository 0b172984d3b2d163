from contextlib import ExitStack

import numpy as np
import pytest

from robosoccer.games.catalog import make_game
from robosoccer.learning.algorithm import Decisions
from robosoccer.learning.config import load_config
from robosoccer.learning.loop import Training
from robosoccer.learning.off_policy import annealed, explored, softly_chosen
from robosoccer.learning.sections import ExploreSettings
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import wire


def joint(discrete):
    return wire(make_game("free-kick", "planar"), TeamSettings(wrapper="joint"), discrete)


def test_exploration_falls_in_a_line_over_episodes_and_then_stays():
    falling = ExploreSettings(epsilon=0.1, final_epsilon=0.01, temperature=3, final_temperature=1, anneal_episodes=1000)
    found = [annealed(falling, episodes) for episodes in (0, 500, 1000, 9000)]
    np.testing.assert_allclose(found, [(0.1, 3), (0.055, 2), (0.01, 1), (0.01, 1)])
    assert annealed(ExploreSettings(epsilon=0.5, temperature=2), 9000) == (0.5, 2)


def test_a_temperature_draws_from_the_softmax():
    values = np.tile(np.float32([1.0, 0.99, 0.5]), (40_000, 1))
    shares = np.bincount(softly_chosen(values, 0.01, np.random.default_rng(0)), minlength=3) / len(values)
    assert shares == pytest.approx([np.e / (np.e + 1), 1 / (np.e + 1), 0], abs=0.01)


@pytest.mark.parametrize(("temperature", "shares"), [(0.0, [1, 0, 0]), (0.01, [1 / 3] * 3)])
def test_a_run_tries_equally_good_actions_only_with_a_temperature(temperature, shares):
    explore = {"epsilon": 0, "temperature": temperature, "anneal_episodes": 0, "warmup": 0}
    config = load_config("classic-keepaway/homogeneous", {"explore": explore, "learner.memory": 2000})
    with ExitStack() as stack:
        training = Training(config, None, stack)
        agents, inputs = np.arange(3000), np.ones((3000, training.wiring.input_size), np.float32)
        chosen = training.algorithm.act(Decisions(training.wiring, agents, inputs, None, inputs[:, 0], training.rng))
    assert np.bincount(chosen, minlength=3) / 3000 == pytest.approx(shares, abs=0.03)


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
