import numpy as np
import pytest


@pytest.mark.parametrize(
    "options",
    [
        {"optimizer": "sgd"},
        {"optimizer": "adam"},
        {"optimizer": "rmsprop"},
        {"optimizer": "deepmind-rmsprop"},
        {"freeze": 50, "double": True},
        {"prioritized": True},
    ],
    ids=str,
)
def test_dqn_passes_up_a_small_reward_for_a_larger_one_later(new_learner, options):
    """In each of five cells, 0 stops with a reward of 1 and 1 walks on; walking off the end pays 2."""
    learner = new_learner("dqn", sizes=(5, 2), batch=16, rate=1e-3, **options)
    cells, actions = np.repeat(np.arange(5), 2), np.tile([0, 1], 5)
    rewards, terminal = np.where(actions == 0, 1.0, 2.0 * (cells == 4)), (actions == 0) | (cells == 4)
    learner.remember(np.eye(5)[cells], actions, rewards, np.eye(6, 5)[cells + 1], terminal)
    learner.learn(2000)
    assert learner.act(np.eye(5)).tolist() == [1] * 5
    values = learner.model.q_net(learner.model.policy.obs_to_tensor(np.eye(5))[0]).detach()
    np.testing.assert_allclose(values, [[1.0, 2.0]] * 5, atol=0.2)


@pytest.mark.parametrize(
    ("algorithm", "options", "updates"),
    [
        ("ddpg", {}, 2000),
        ("ddpg", {"critic_output": "relu"}, 2000),
        ("td3", {}, 2000),
        ("sac", {"entropy": 0.01, "actor_rate": 5e-3, "critic_rate": 5e-3, "tau": 0.05}, 400),
    ],
    ids=str,
)
def test_an_actor_learns_a_move_that_pays_only_a_step_later(new_learner, algorithm, options, updates):
    """A point on a line moves by the action, and at the next decision is paid for being near 0."""
    learner, rng = new_learner(algorithm, sizes=(2, 1), memory=2000, **options), np.random.default_rng(0)
    place, move, last = rng.uniform(-0.7, 0.7, 2000), rng.uniform(-1, 1, 2000), np.arange(2000) % 2 == 1
    place[last] *= 2.5
    inputs, next_inputs = np.column_stack([place, last]), np.column_stack([place + move, np.ones(2000)])
    learner.remember(inputs, move[:, None], last * (2.0 - np.abs(place)), next_inputs, last)

    def miss():
        return np.abs(place[~last] + learner.act(inputs[~last])[:, 0]).mean()

    assert miss() > 0.3
    learner.learn(updates)
    assert miss() < 0.1
