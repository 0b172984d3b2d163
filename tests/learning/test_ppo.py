from contextlib import ExitStack
from copy import copy

import gymnasium as gym
import numpy as np
import pytest
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv

from robosoccer.games.catalog import make_game
from robosoccer.games.game import Outcome
from robosoccer.learning.algorithm import Rollout, Setup
from robosoccer.learning.collector import Collector
from robosoccer.learning.config import load_config
from robosoccer.learning.counters import Counters
from robosoccer.learning.divergence import Diverged
from robosoccer.learning.groups import Group
from robosoccer.learning.loop import Training
from robosoccer.learning.ppo.algorithm import PPO
from robosoccer.policies.catalog import load_policy
from robosoccer.policies.wiring import Agents, features_for, wire
from tests.learning.staged import ALL, RALLY, SignalGame, StagedGame

# Each is a game, its settings and the overrides.
SOCCER = {"team.features": "mirrored", "learner.encoder": [12, 6]}
KINDS = {
    "continuous": ("free-kick", {}, {"team.features": "egocentric"}),
    "macros-joint": ("free-kick", {}, {"team.wrapper": "joint", "learner.macros": True}),
    "separate-central": ("free-kick", {}, {"team.shared": False, "learner.critic": "central"}),
    "by-turns": ("classic-keepaway", {}, {"team.shared": False, "team.features": "scaled"}),
    "by-turns-central": ("keepaway", {}, {"learner.critic": "central", "team.features": "scaled"}),
    "masked": ("soccer", {}, {}),
    "sets": ("soccer", {"home": 3, "away": 2}, SOCCER | {"learner.critic": "central"}),
    "sets-alone": ("soccer", {"home": 1, "away": 1}, SOCCER),
}


def new_ppo(game, overrides):
    """By default one update takes a whole rollout."""
    learner = {"algorithm": "ppo", "layers": [24, 10], "horizon": 12, "batch": 4096, "epochs": 1}
    config = load_config({"game": game.settings.model_dump(), "learner": learner, "train.steps": 1}, overrides)
    wiring = wire(game, config.team, config.learner.picks(game.spec.discrete))
    features, state_size = features_for(config.game, config.team), game.global_state().shape[1]
    return PPO(Setup(config, wiring, features, state_size, np.random.default_rng(0), Counters(), map))


def rollouts(ppo, game):
    group = Group(np.random.default_rng(1))
    group.open(game, ppo.setup.wiring, ppo.needs_state)
    while True:
        group.start_episodes(None)
        yield group.play(ppo, ppo.horizon, None).rollout


def of_kind(kind, changes=()):
    name, settings, overrides = KINDS[kind]
    game = make_game(name, "classic" if "classic" in name else "planar", 6, **settings)
    ppo = new_ppo(game, overrides | dict(changes))
    return ppo, rollouts(ppo, game)


def advantages(ppo, rollout):
    return ppo._batch(rollout).advantages


def arrays(ppo):
    layers = ppo.actors[0].layers()[0] + ppo.critics[0].layers()[0]
    return [array for layer in layers for array in layer] + [
        row for row in ppo.log_spreads.detach().numpy() if len(row)
    ]


def sb3_twin(ppo, worlds):
    """Stock PPO with the same settings and weights, and its parameters in the order of `arrays`."""
    settings, wiring, env = ppo.settings, ppo.setup.wiring, gym.Env()
    env.observation_space = gym.spaces.Box(-np.inf, np.inf, (wiring.input_size,))
    size = wiring.output_size
    env.action_space = gym.spaces.Discrete(size) if wiring.choices else gym.spaces.Box(-1, 1, (size,))
    model = sb3.PPO(
        "MlpPolicy",
        DummyVecEnv([lambda: copy(env)] * worlds),
        learning_rate=settings.learning_rate,
        n_steps=settings.horizon,
        batch_size=settings.horizon * worlds,
        n_epochs=1,
        gamma=settings.gamma,
        gae_lambda=settings.gae_lambda,
        clip_range=settings.clip,
        ent_coef=settings.entropy,
        vf_coef=settings.value_weight,
        max_grad_norm=settings.max_gradient,
        policy_kwargs={"net_arch": list(settings.layers), "activation_fn": torch.nn.ReLU},
        device="cpu",
    )
    model.set_logger(Logger(None, []))
    policy = model.policy
    parts = (policy.mlp_extractor.policy_net, policy.action_net, policy.mlp_extractor.value_net, policy.value_net)
    theirs = [tensor for part in parts for tensor in part.parameters()]
    theirs += [] if wiring.choices else [policy.log_std]
    for their, our in zip(theirs, arrays(ppo), strict=True):
        their.data = torch.tensor(our)
    return model, theirs


@pytest.mark.parametrize("macros", [False, True], ids=["continuous", "discrete"])
def test_advantages_losses_and_steps_are_those_of_sb3(macros):
    worlds, game = 6, make_game("free-kick", "planar", 6, time_limit=5)
    # No gradient is cut, since SB3 cuts the actor's and the critic's together.
    learner = {"macros": macros, "epochs": 4, "learning_rate": 0.01, "entropy": 0.02, "max_gradient": 1e9}
    ppo = new_ppo(game, {"team": {"wrapper": "joint", "features": "egocentric"}, "learner": learner})
    rollout = next(rollouts(ppo, game))
    model, parameters = sb3_twin(ppo, worlds)
    starts = np.ones(worlds)
    with torch.no_grad():
        for first in range(0, ppo.horizon * worlds, worlds):
            step = rollout.transitions.select(slice(first, first + worlds))
            values, log_probs, _ = model.policy.evaluate_actions(torch.tensor(step.inputs), torch.tensor(step.outputs))
            np.testing.assert_allclose(step.log_probs, log_probs, atol=1e-4)
            model.rollout_buffer.add(step.inputs, step.outputs, step.rewards, starts, values, log_probs)
            starts = step.last
        model.rollout_buffer.compute_returns_and_advantage(
            model.policy.predict_values(torch.tensor(step.next_inputs)), step.last
        )
    assert rollout.transitions.last.sum() > 0 and not step.last.all()
    np.testing.assert_allclose(advantages(ppo, rollout), model.rollout_buffer.advantages.ravel(), atol=1e-5)

    logged = model.logger.name_to_value
    for _, ours in ppo.learn([rollout], 1.0):
        model.train()
        names = {"loss": "loss", "policy_loss": "policy_gradient_loss", "value_loss": "value_loss", "kl": "approx_kl"}
        theirs = {our: logged[f"train/{their}"] for our, their in names.items()}
        assert ours == pytest.approx(theirs | {"entropy": -logged["train/entropy_loss"]}, rel=1e-3, abs=1e-5)
    assert logged["train/clip_fraction"] > 0
    for their, our in zip(parameters, arrays(ppo), strict=True):
        np.testing.assert_allclose(our, their.detach(), atol=2e-4)


def staged_advantages(game, steps=100, **learner):
    """Under a critic whose value is the time, with a discount of 0.5 and a lambda of 0.5."""
    ppo = new_ppo(game, {"learner": {"layers": [], "gamma": 0.5, "gae_lambda": 0.5} | learner})
    (((weight, bias),),) = ppo.critics[0].layers()
    ppo.critics[0].load([[(np.eye(*weight.shape), bias)]])
    collector, parts = Collector(game, Agents(ppo.setup.wiring, game), ppo.needs_state), []
    collector.start(np.array([0]), np.array([0]))
    while collector.running.any() and len(parts) < steps:
        parts.append(collector.step(ppo.act(collector.decisions(ppo.setup.rng)))[0])
        if not collector.running.any() and len(game.scripts) > game.seeds[0] + 1:
            collector.start(np.array([0]), np.array([game.seeds[0] + 1]))
    columns = zip(*parts, strict=True)
    played = parts[0]._make(None if column[0] is None else np.concatenate(column) for column in columns)
    return advantages(ppo, Rollout(ppo.setup.wiring, played)).tolist()


@pytest.mark.parametrize("truncates", [True, False])
@pytest.mark.parametrize("outcome", [outcome for outcome in Outcome if outcome != Outcome.PLAYING])
def test_only_a_time_cap_bootstraps_and_never_from_the_next_episode(outcome, truncates):
    game = StagedGame([[(1.0, 0), (2.0, 0), (6.0, outcome)], [(64.0, 0), (65.0, Outcome.OUT)]], 1, truncates=truncates)
    last = 4 + 0.5 * (6 if truncates and outcome == Outcome.TIMEOUT else 0) - 2
    assert staged_advantages(game) == [(1 + 0.5 * 2 - 1) + 0.25 * last, last, 1 - 64]


def test_the_end_of_a_rollout_bootstraps():
    assert staged_advantages(StagedGame([RALLY], 1), steps=1) == [0.5 + 0.5 * 1.5 - 1]


def test_a_keeper_who_decides_by_turns_follows_its_own_decisions():
    third, other = 0.5 - 7.5, 4.5 - 3.5
    second = (6 + 0.5 * 7.5 - 1.5) + 0.25 * third
    first = (0.5 + 0.5 * 1.5 - 1) + 0.25 * second
    assert staged_advantages(StagedGame([RALLY], 1)) == [first, second, third, other]


def test_an_own_critic_values_a_players_reward_and_a_central_one_the_teams_mean():
    script = [(1.0, ALL), (2.0, Outcome.GOAL)]
    assert staged_advantages(StagedGame([script], 1, turn_based=False)) == [0, 9, 99]
    assert staged_advantages(StagedGame([script], 1, turn_based=False), critic="central") == [36]


@pytest.mark.parametrize("kind", KINDS)
def test_an_update_sees_the_probabilities_that_were_played_and_compiled_steps_are_torchs(kind):
    (compiled, played), (plain, _) = of_kind(kind), of_kind(kind, {"learner.compiled": False})
    before = compiled.state()
    for later in (False, True):
        rollout = next(played)
        plain.setup.rng.bit_generator.state = compiled.setup.rng.bit_generator.state
        ((_, ours),), ((_, torchs),) = (ppo.learn([rollout], 1.0) for ppo in (compiled, plain))
        if not (later and rollout.wiring.turn_based):  # there, some decisions were made before the last update
            assert abs(ours["kl"]) < 1e-6 and abs(ours["policy_loss"]) < 1e-4
        assert ours == pytest.approx(torchs, rel=1e-4, abs=1e-5)
    after = compiled.state()
    assert sum((after[name] != array).any() for name, array in before.items()) > len(before) / 2
    for name, expected in plain.state().items():  # Adam's first moments are the gradients themselves
        np.testing.assert_allclose(after[name], expected, rtol=1e-3, atol=1e-6 if "exp_avg" in name else 5e-5)


def test_a_closed_choice_is_never_drawn_and_never_learned_about():
    game = SignalGame(64, discrete=True, closed=2)
    ppo = new_ppo(game, {"learner.entropy": 0.1})
    before, rollout = ppo.weights().models[0][-1], next(rollouts(ppo, game))
    assert np.bincount(rollout.transitions.outputs, minlength=3) / (12 * 128) == pytest.approx([0.5, 0.5, 0], abs=0.04)
    assert rollout.transitions.outputs.max() == 1
    ((_, losses),) = ppo.learn([rollout], 1.0)
    assert losses["entropy"] == pytest.approx(np.log(2), abs=1e-3)
    assert (ppo.weights().models[0][-1][0] != before[0]).any(axis=1).tolist() == [True, True, False]


@pytest.mark.parametrize("discrete", [True, False], ids=["discrete", "continuous"])
@pytest.mark.parametrize("critic", ["own", "central"])
@pytest.mark.parametrize("shared", [True, False], ids=["shared", "separate"])
def test_players_learn_an_answer_that_pays_a_step_later(shared, critic, discrete):
    game = SignalGame(32, discrete, named=shared)  # unless they are named, one network cannot serve both players
    learner = {"critic": critic, "horizon": 8, "epochs": 3, "learning_rate": 0.01}
    ppo = new_ppo(game, {"team.shared": shared, "learner": learner})
    earned = []
    for _, rollout in zip(range(25), rollouts(ppo, game), strict=False):
        earned.append(rollout.transitions.rewards[rollout.transitions.last].mean())
        ppo.learn([rollout], 1.0)
    assert earned[0] < 0.6 and earned[-1] > 0.9


def test_only_a_central_critic_sees_the_true_state():
    errors = {}
    for critic in ("own", "central"):
        game = SignalGame(32, discrete=True, windfall=5.0)
        ppo = new_ppo(game, {"learner": {"critic": critic, "horizon": 8, "epochs": 3, "learning_rate": 0.02}})
        for _, rollout in zip(range(25), rollouts(ppo, game), strict=False):
            errors[critic] = ppo.learn([rollout], 1.0)[-1][1]["value_loss"]
    assert errors["central"] < 0.1 * errors["own"]


@pytest.mark.parametrize("reward", [np.nan, np.inf, 1e30])
def test_a_loss_that_is_not_finite_is_divergence(reward):
    ppo, played = of_kind("continuous")
    rollout = next(played)
    rollout.transitions.rewards[3] = reward
    with pytest.raises(Diverged), np.errstate(all="ignore"):
        ppo.learn([rollout], 1.0)


class Greedy:
    """A generator under which a draw is the likeliest action, given logits far apart."""

    def random(self, size):
        return np.full(size, 0.5)

    def standard_normal(self, shape, dtype):
        return np.zeros(shape, dtype)


@pytest.mark.parametrize("kind", KINDS)
def test_the_policy_file_plays_the_learners_likeliest_actions(kind, tmp_path):
    config = of_kind(kind, {"train": {"worlds": 6, "steps": 100, "validation_episodes": 1}})[0].setup.config
    with ExitStack() as stack:
        training = Training(config, None, stack)
        ppo = training.algorithm
        for actor in ppo.actors if ppo.setup.wiring.choices else ():
            stacks = actor.layers()
            stacks[0][-1][0][:] *= 1e8
            actor.load(stacks)
        training.advance()
        training.add_row(*training.validation())
        training.policy().save(tmp_path / "policy.safetensors")
    game, policy = make_game(config.game, config.train.engine, 6), load_policy(tmp_path)
    agents, worlds = Agents(ppo.setup.wiring, game), np.arange(6)
    collector = Collector(make_game(config.game, config.train.engine, 6), agents)
    policy.join(game)
    policy.reset(worlds, worlds)
    turn = game.reset(worlds, worlds)
    collector.start(worlds, worlds)
    for _ in range(10):
        if collector.running.any():
            outputs = ppo.act(collector.decisions(Greedy()))
            collector.step(outputs)
            turn = game.step(policy.act(turn))
    np.testing.assert_array_equal(game.global_state(), collector.game.global_state())
