"""The compiled steps against torch's autograd, and against SB3's own `train`."""

import numpy as np
import pytest
import stable_baselines3
import torch
from stable_baselines3.common.logger import Logger

DQN_OPTIONS = [
    {"optimizer": "sgd"},
    {"optimizer": "sgd", "loss": "mean", "rate": 1e-2, "first_weights": "glorot"},
    {"optimizer": "adam"},
    {"optimizer": "rmsprop", "rmsprop_decay": 0.8, "rmsprop_epsilon": 0.01},
    {"optimizer": "deepmind-rmsprop"},
    {"memory": 1, "batch": 1},
    {"memory": 1, "batch": 1, "prioritized": True},
    {"freeze": 3, "gamma": 0.9},
    {"freeze": 5, "double": True, "rate": 3e-3},
    {"prioritized": True, "priority_exponent": 0.8, "importance_exponent": 0.7},
    {"layers": []},
    {"layers": [32, 1, 16, 50], "sizes": (16, 17)},
]
DDPG_OPTIONS = [
    ("ddpg", {}),
    ("ddpg", {"actor_rate": 1e-4, "critic_rate": 2e-3, "action_penalty": 1.0, "tau": 0.3, "gamma": 1.0}),
    ("ddpg", {"layers": [], "batch": 1}),
    ("ddpg", {"layers": [16, 48, 5], "sizes": (14, 18), "batch": 128}),
    ("td3", {"tau": 0.3}),
    ("td3", {"policy_delay": 3, "target_noise": 1.5, "target_noise_clip": 1.0}),
]


def assert_same_updates(compiled, autograd):
    before = compiled.state()
    for updates in (1, 6):
        figures = compiled.learn(updates)
        assert figures == pytest.approx(autograd.learn(updates), rel=1e-4, abs=1e-6)
    ours, theirs = compiled.state(), autograd.state()
    for name in ours:
        if name.startswith("policy."):  # the change, since the weights themselves would match with no update at all
            np.testing.assert_allclose(ours[name] - before[name], theirs[name] - before[name], 2e-3, 1e-6, err_msg=name)
        elif not name.endswith(".step"):
            atol = 1e-4 * np.abs(theirs[name]).max(initial=0)
            np.testing.assert_allclose(ours[name], theirs[name], atol=atol, err_msg=name)
    assert max(np.abs(ours[name] - before[name]).max() for name in ours if name.startswith("policy.")) > 1e-4
    return figures


@pytest.fixture
def twins(new_learner, feed):
    def build(algorithm, **options):
        learners = [new_learner(algorithm, compiled=compiled, **options) for compiled in (True, False)]
        for learner in learners:
            feed(learner, 200)
        return learners

    return build


@pytest.mark.parametrize("options", DQN_OPTIONS, ids=str)
def test_compiled_dqn_matches_torch(twins, options):
    assert_same_updates(*twins("dqn", **options))


@pytest.mark.parametrize(("kind", "limits", "last_bias"), [("he", (13, 200, 30), 0), ("glorot", (213, 230, 30), 0.1)])
def test_a_dqns_first_weights(new_learner, kind, limits, last_bias):
    layers = new_learner("dqn", layers=[200, 30], sizes=(13, 8), first_weights=kind).layers()
    assert [abs(weight).max() for weight, _ in layers] == pytest.approx(np.sqrt(6 / np.array(limits)), rel=0.03)
    assert [bias.mean() for _, bias in layers] == pytest.approx([0, 0, last_bias])


def test_every_q_value_starts_at_the_first_value(new_learner):
    learner = new_learner("dqn", sizes=(13, 3), first_value=2.5)
    assert (learner.values(np.random.default_rng(0).normal(size=(70, 13))) == 2.5).all()


@pytest.mark.parametrize(("algorithm", "options"), DDPG_OPTIONS, ids=str)
def test_compiled_ddpg_and_td3_match_torch(twins, algorithm, options):
    assert_same_updates(*twins(algorithm, **options))


@pytest.mark.parametrize("algorithm", ["ddpg", "td3"])
def test_a_partly_dead_relu_critic_matches_torch(twins, algorithm):
    learners = twins(algorithm, critic_output="relu")
    for learner in learners:
        for name, tensor in learner.model.policy.state_dict().items():
            if "qf" in name and ".4." in name:
                tensor *= 100.0 if name.endswith("weight") else 0.0
    assert 0.05 < assert_same_updates(*learners)["active_share"] < 0.95


def test_a_warm_up_matches_torch(twins):
    learners = twins("ddpg", critic_warmup=3)
    for learner in learners:
        learner.load_layers(learner.layers())
    assert_same_updates(*learners)


@pytest.mark.parametrize("algorithm", ["ddpg", "td3"])
def test_without_our_additions_the_update_is_stock_sb3s(new_learner, feed, algorithm):
    options = {"action_penalty": 0.0, "tau": 0.2} | ({"target_noise": 0.0} if algorithm == "td3" else {})
    learner, same_draws = new_learner(algorithm, **options), new_learner(algorithm, **options)
    feed(learner, 200)
    feed(same_draws, 200)
    arguments = {"learning_rate": 6e-4, "gamma": 0.95, "tau": 0.2, "buffer_size": 1, "device": "cpu"}
    arguments |= {"target_policy_noise": 0.0} if algorithm == "td3" else {}
    stock = getattr(stable_baselines3, algorithm.upper())(
        "MlpPolicy", learner.model.env, policy_kwargs={"net_arch": [37, 18]}, **arguments
    )
    stock.set_logger(Logger(None, []))
    stock.policy.load_state_dict(learner.model.policy.state_dict())
    stock.replay_buffer = same_draws.model.replay_buffer

    learner.learn(8)
    stock.train(8, 70)
    torch.testing.assert_close(learner.model.policy.state_dict(), stock.policy.state_dict(), rtol=0, atol=2e-6)


def test_dqn_sums_squared_errors_over_the_batch(new_learner):
    learner = new_learner("dqn", sizes=(1, 2), layers=[], batch=5, optimizer="sgd", rate=0.01)
    learner.load_layers([(np.array([[1.0], [3.0]]), np.zeros(2))])
    learner.remember(np.array([[2.0]]), np.array([0]), np.array([4.0]), np.array([[1.0]]), np.array([False]))
    # Q is 2 and should be 4 + 3, so each of the 5 draws pulls with 2 * 5.
    assert learner.learn(1) == {"loss": 25.0, "mean_q": 2.0}
    ((weight, bias),) = learner.layers()
    np.testing.assert_allclose([weight[:, 0], bias], [[2.0, 3.0], [0.5, 0.0]])


@pytest.mark.parametrize(("double", "expected"), [(False, 5.0), (True, 2.0)])
def test_double_q_values_the_learned_choice_with_the_frozen_network(new_learner, double, expected):
    learner = new_learner("dqn", sizes=(1, 2), layers=[], freeze=100, double=double)
    learner.load_layers([(np.array([[5.0], [2.0]]), np.zeros(2))])
    learner.model.q_net.q_net[0].weight.data[1] = 9.0
    learner.remember(np.zeros((1, 1)), np.array([0]), np.zeros(1), np.ones((1, 1)), np.array([False]))
    assert learner.learn(1)["loss"] == expected**2


def test_the_frozen_network_is_copied_every_so_many_updates(new_learner, feed):
    learner = new_learner("dqn", freeze=3)
    feed(learner, 100)
    learned, frozen = learner.model.q_net.q_net[0].weight, learner.model.q_net_target.q_net[0].weight
    copied = []
    for _ in range(6):
        learner.learn(1)
        copied.append(torch.equal(learned, frozen))
    assert copied == [False, False, True] * 2
