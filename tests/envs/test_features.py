"""A network that acts in any environment plays the very episode that its exported file plays in `evaluate`."""

import gymnasium
import numpy as np
import pytest
import torch
from torch import nn

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.learning import export_policy, make_vec_env
from robosoccer.policies.network import Network

CASES = [
    ("free-kick", {"features": "egocentric", "meta_state": 2}),
    ("free-kick", {"features": "egocentric", "discrete": True}),
    ("free-kick", {"discrete": True}),
    ("free-kick", {"features": "egocentric", "against": "free-kick/scripted"}),
    ("keepaway", {"features": "scaled", "meta_state": 3, "time_limit": 30}),
    ("soccer", {"features": "mirrored", "against": "soccer/chasers", "time_limit": 20}),
]


def network(inputs, outputs, seed=0):
    torch.manual_seed(seed)
    net = nn.Sequential(nn.Linear(inputs, 16), nn.Tanh(), nn.Linear(16, outputs)).requires_grad_(False)
    net[0].weight *= 4
    return net


def choose(net, seen, discrete, mask=None, players=1):
    # With a policy file's rounding, since contacts would magnify a last bit of torch's.
    forward = Network([(layer.weight.numpy(), layer.bias.numpy()) for layer in net[::2]], "tanh", False)
    values = forward(seen.reshape(-1, seen.shape[-1])).reshape(*seen.shape[:-1], -1)
    if not discrete:
        return values
    values = values.reshape(*values.shape[:-1], players, -1) if players > 1 else values
    return np.where(True if mask is None else np.reshape(mask, values.shape), values, -np.inf).argmax(axis=-1)


def assert_file_plays(net, env, game, state, folder):
    """The file's episode for seed 3 ends in this true `state`."""
    policy = robosoccer.load_policy(export_policy(net, folder / "a.safetensors", env, masked=game == "soccer"))
    replay = robosoccer.make_game(policy.game, "planar")
    robosoccer.games.play.play(replay, policy, [3])
    assert np.array_equal(replay.global_state()[0], state)


@pytest.mark.parametrize(("game", "options"), CASES)
@pytest.mark.parametrize("vector", [False, True])
def test_gymnasium(team_env, tmp_path, game, options, vector):
    env = team_env(game, engine="planar", **options)
    space, discrete = env.action_space, env.batch.spec.discrete
    players = len(getattr(space, "nvec", [1]))
    net = network(env.observation_space.shape[0], gymnasium.spaces.flatdim(space))
    if vector:
        env = gymnasium.make_vec(env.spec.id, 1, engine="planar", **options)
    (seen, info), ended = env.reset(seed=3), (False, False)
    while not any(ended):
        seen, _, *ended, info = env.step(choose(net, seen, discrete, info.get("action_mask"), players))
    assert_file_plays(net, env, game, env.game.global_state()[0], tmp_path)


@pytest.mark.parametrize(("game", "options"), CASES)
def test_pettingzoo_with_a_network_for_each_player(tmp_path, game, options):
    env = getattr(robosoccer.envs, f"{game.replace('-', '_')}_v0").env(engine="planar", **options)
    spec = env.unwrapped.batch.spec
    nets = {agent: network(spec.observation_size, spec.action_size, i) for i, agent in enumerate(env.possible_agents)}
    env.reset(seed=3)
    for agent in env.agent_iter():
        seen, _, *ended, info = env.last()
        assert seen in env.observation_space(agent)
        env.step(None if any(ended) else choose(nets[agent], seen, spec.discrete, info.get("action_mask")))
    assert env.state() in env.unwrapped.state_space
    assert_file_plays(list(nets.values()), env, game, env.state(), tmp_path)


@pytest.mark.parametrize(("game", "options"), CASES)
def test_a_batch_in_which_other_worlds_begin_anew(tmp_path, game, options):
    batch = robosoccer.make_batch(game, "planar", 3, side="", autoreset=True, **options)
    [side], spec = batch.sides, batch.spec
    net, step = network(spec.observation_size, spec.action_size), batch.reset(3)[side]
    while not step.final.outcome[0]:
        step = batch.reset(worlds=[2])[side]
        step = batch.step({side: choose(net, step.observation, spec.discrete, step.mask)})[side]
    assert_file_plays(net, batch, game, step.final_state[0], tmp_path)


def test_the_gymnasium_environment_equals_the_vec_env(team_env):
    options = {"features": "egocentric", "discrete": True, "meta_state": 2, "time_limit": 4}
    env, stock = (
        team_env("free-kick", engine="planar", **options),
        make_vec_env("free-kick", worlds=1, seed=5, **options),
    )
    assert (env.observation_space, env.action_space) == (stock.observation_space, stock.action_space)
    assert np.array_equal(env.reset(seed=5)[0], stock.reset()[0]) and env.action_masks().shape == (121,)
    for action in (121, -1, 0.5, np.nan):
        with pytest.raises(RobosoccerError, match="from 0 to 120"):
            env.step(action)
    for action in (25, 70, 3, 100):
        seen, (their_seen, _, _, infos) = env.step(action)[0], stock.step(np.array([action]))
        assert np.array_equal(seen, infos[0].get("terminal_observation", their_seen[0]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "scaled"}, "has 'raw' or 'mirrored'"),
        ({"discrete": False}, "has discrete actions"),
        ({"discrete": "no"}, "True or False"),
        ({"meta_state": 0}, "meta_state"),
        ({"feature": "mirrored"}, "did you mean 'features'"),
    ],
)
def test_refusals(player_env, options, message):
    with pytest.raises(RobosoccerError, match=message):
        player_env("soccer", engine="planar", **options)


def test_a_policy_cannot_join_a_batch_that_would_turn_its_actions_round():
    with pytest.raises(RobosoccerError, match="needs a batch without features"):
        robosoccer.load_policy("soccer/roles").join(
            robosoccer.make_batch("soccer", "planar", features="mirrored").games
        )
