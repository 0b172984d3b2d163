import random

import gymnasium
import numpy as np
import pytest
import safetensors.numpy
import stable_baselines3
import torch

from robosoccer.core.errors import RobosoccerError
from robosoccer.learning.divergence import Diverged

KINDS = [
    ("dqn", {}),
    ("dqn", {"optimizer": "adam", "prioritized": True, "double": True, "freeze": 4}),
    ("dqn", {"optimizer": "adam", "prioritized": True, "freeze": 4, "compiled": False}),
    ("dqn", {"compiled": False}),
    ("ddpg", {"critic_warmup": 5, "critic_output": "relu"}),
    ("ddpg", {"critic_warmup": 5, "compiled": False}),
    ("td3", {"critic_warmup": 1}),
    ("td3", {"critic_warmup": 1, "compiled": False}),
    ("sac", {"critic_warmup": 1}),
    ("sac", {"critic_warmup": 5, "learn_entropy": False}),
]
every_kind = pytest.mark.parametrize(("algorithm", "options"), KINDS, ids=str)
every_algorithm = pytest.mark.parametrize("algorithm", ["dqn", "ddpg", "td3", "sac"])


@every_kind
@pytest.mark.parametrize("stored", [100, 450])
def test_a_restored_learner_continues_bit_for_bit(new_learner, feed, algorithm, options, stored):
    unbroken, resumed = new_learner(algorithm, **options), new_learner(algorithm, seed=2, **options)
    unbroken.load_layers(unbroken.layers())
    feed(unbroken, stored)
    unbroken.learn(3)
    resumed.restore(safetensors.numpy.load(safetensors.numpy.save(unbroken.state())))
    for learner, calls in [(unbroken, [4]), (resumed, [1, 3])]:
        feed(learner, 30, seed=1)
        for updates in calls:
            learner.learn(updates)
    np.testing.assert_equal(resumed.state(), unbroken.state())


@pytest.mark.parametrize("other", [{"layers": [37]}, {"layers": [37, 19]}, {"memory": 100}, {"prioritized": True}])
def test_the_state_of_another_learner_is_refused_and_changes_nothing(new_learner, feed, other):
    source, learner = new_learner("dqn", seed=2, **other), new_learner("dqn")
    feed(source, 120)
    before = learner.state()
    with pytest.raises(RobosoccerError, match="other settings or sizes"):
        learner.restore(source.state())
    np.testing.assert_equal(learner.state(), before)


@every_algorithm
def test_a_learner_neither_reads_nor_moves_the_global_generators(new_learner, feed, algorithm):
    def global_states():
        return [random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()]  # noqa: NPY002

    results = []
    for global_seed in (1, 2):
        stable_baselines3.common.utils.set_random_seed(global_seed)
        before = global_states()
        learner = new_learner(algorithm)
        feed(learner, 100)
        learner.learn(2)
        results.append(learner.state())
        np.testing.assert_equal(global_states(), before)
    np.testing.assert_equal(*results)


def test_every_bit_of_the_seed_counts(new_learner):
    first = [new_learner("dqn", seed=seed).layers()[0][0][0, 0] for seed in (0, 1, 2**32, 2**70)]
    assert len(set(first)) == 4


@every_algorithm
def test_act_layers_and_the_saved_sb3_model_agree(new_learner, feed, algorithm, tmp_path):
    learner = new_learner(algorithm)
    inputs = feed(learner, 150)[0]
    learner.learn(3)
    outputs = inputs
    for index, (weight, bias) in enumerate(learner.layers()):
        outputs = (np.maximum(outputs, 0) if index else outputs) @ weight.T + bias
    expected = outputs.argmax(1) if algorithm == "dqn" else np.tanh(outputs)
    np.testing.assert_allclose(learner.act(inputs), expected, atol=1e-6)
    assert learner.act(inputs[:0]).shape == expected[:0].shape

    kind = getattr(stable_baselines3, algorithm.upper())
    assert isinstance(learner.model, kind)
    learner.model.save(tmp_path / "model.zip")
    loaded = kind.load(tmp_path / "model.zip", device="cpu")
    np.testing.assert_allclose(loaded.predict(inputs, deterministic=True)[0], expected, atol=1e-6)


def test_sb3s_own_loop_drives_the_compiled_step(new_learner):
    learner = new_learner("dqn", sizes=(4, 2))
    before, env = learner.layers(), gymnasium.make("CartPole-v1")
    env.observation_space = learner.model.observation_space
    learner.model.set_env(env)
    learner.model.learn(120)
    assert learner.stored == 120
    assert not np.array_equal(learner.layers()[0][0], before[0][0])


def test_inputs_and_choices_that_do_not_fit_are_refused(new_learner):
    learner, inputs = new_learner("dqn"), np.zeros((1, 7))
    with pytest.raises(ValueError, match=r"\[n, 7\]"):
        learner.act(np.zeros((1, 6)))
    for choice in (-1, 3):
        with pytest.raises(ValueError, match="from 0 to 2"):
            learner.remember(inputs, np.array([choice]), np.zeros(1), inputs, np.zeros(1, bool))
    assert learner.stored == 0
    assert learner.learn(5) == {}


@every_kind
@pytest.mark.parametrize("reward", [np.nan, 1e30])
def test_a_loss_that_is_not_finite_stops_learning(new_learner, algorithm, options, reward):
    learner, inputs = new_learner(algorithm, **options), np.ones((1, 7))
    action = np.zeros(1, int) if algorithm == "dqn" else np.zeros((1, 3))
    learner.remember(inputs, action, np.array([reward]), inputs, np.zeros(1, bool))
    with pytest.raises(Diverged, match="diverged"):
        learner.learn(3)


def test_an_actor_that_is_not_finite_stops_learning_though_the_loss_is(new_learner, feed):
    learner = new_learner("ddpg")
    feed(learner, 100)
    learner.model.actor.mu[0].weight.data[0, 0] = np.nan
    with pytest.raises(Diverged):
        learner.learn(1)


@pytest.mark.parametrize("algorithm", ["ddpg", "td3", "sac"])
def test_a_loaded_actor_is_held_still_while_the_critic_warms_up(new_learner, feed, algorithm):
    policy, learner = new_learner(algorithm, seed=2).layers(), new_learner(algorithm, critic_warmup=4)
    learner.load_layers(policy)
    feed(learner, 100)
    critic = learner.model.critic.qf0[0].weight.detach().clone()
    learner.learn(4)
    np.testing.assert_equal(learner.layers(), policy)
    assert not torch.equal(learner.model.critic.qf0[0].weight, critic)
    learner.learn(2)
    assert not np.array_equal(learner.layers()[0][0], policy[0][0])


def test_a_policy_of_another_shape_is_refused(new_learner):
    with pytest.raises(RobosoccerError, match="network is 7-20-3 but the learner's is 7-37-18-3"):
        new_learner("ddpg").load_layers(new_learner("ddpg", layers=[20]).layers())


def test_dqn_starts_from_hes_uniform_weights(new_learner):
    for weight, bias in new_learner("dqn", sizes=(13, 3), layers=[200, 30]).layers():
        assert 0.9 < np.abs(weight).max() / np.sqrt(6 / weight.shape[1]) <= 1.0
        assert not bias.any()


def test_a_relu_critic_starts_alive_on_every_input(new_learner, feed):
    for seed in range(10):
        learner = new_learner("ddpg", seed=seed, critic_output="relu")
        feed(learner, 100)
        assert learner.learn(1)["active_share"] == 1.0


@every_kind
def test_scaled_rates_give_the_updates_of_lower_settings(new_learner, feed, algorithm, options):
    keys = ["rate"] if algorithm == "dqn" else ["actor_rate", "critic_rate"]
    scaled, lower = (new_learner(algorithm, **options, **dict.fromkeys(keys, rate)) for rate in (2**-8, 2**-10))
    scaled.scale_rates(0.25)
    for learner in (scaled, lower):
        feed(learner, 100)
        learner.learn(4)
    np.testing.assert_equal(scaled.state(), lower.state())
