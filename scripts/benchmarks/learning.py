"""Our updates and our whole training beside stock Stable-Baselines3."""

import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DDPG, DQN, TD3
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm

from benchmarks.race import Race, Rival, Work
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.learners.make import make_learner
from robosoccer.learning.learners.settings import LearnerSettings, learner_settings
from robosoccer.learning.trainer import train
from robosoccer.learning.vec_env import make_vec_env

UPDATES_PER_CALL = 4  # on both sides; training makes from 4 to 64


def stock_model(settings: LearnerSettings, env: Any, **arguments: Any) -> OffPolicyAlgorithm:
    """SB3's own class, with the networks, batch and memory of `settings`."""
    policy: dict[str, Any] = {"net_arch": list(settings.layers)}
    if settings.discrete:  # the nearest that torch has to the paper's optimiser
        policy |= {"optimizer_class": torch.optim.RMSprop, "optimizer_kwargs": {"alpha": 0.9, "centered": True}}
    kind = {"ddpg": DDPG, "td3": TD3, "dqn": DQN}[settings.algorithm]
    sizes = {"buffer_size": settings.memory, "batch_size": settings.batch, "gamma": settings.gamma}
    model = kind("MlpPolicy", env, learning_starts=0, policy_kwargs=policy, device="cpu", seed=0, **sizes, **arguments)
    model.set_logger(Logger(None, []))
    return model


def _updating(settings: LearnerSettings, observation_size: int, action_size: int, stock: bool) -> Work:
    """Updates, sampling included, from a full memory of random transitions."""
    rng, size = np.random.default_rng(0), settings.memory
    inputs, next_inputs = rng.normal(size=(2, size, observation_size))
    actions = rng.integers(action_size, size=size) if settings.discrete else rng.uniform(-1, 1, (size, action_size))
    rewards, terminal = rng.normal(size=size), rng.random(size) < 0.1
    learner = make_learner(settings, observation_size, action_size, seed=0)
    if not stock:
        learner.remember(inputs, actions, rewards, next_inputs, terminal)
        while True:
            learner.learn(UPDATES_PER_CALL)
            yield UPDATES_PER_CALL
    model = stock_model(settings, learner.model.env)
    for row in range(size):
        model.replay_buffer.add(inputs[row], next_inputs[row], actions[row], rewards[row], terminal[row], [{}])
    while True:
        model.train(UPDATES_PER_CALL, settings.batch)
        yield UPDATES_PER_CALL


def updates() -> Iterator[Race]:
    for algorithm, sizes, batch, memory in (
        ("dqn", (13, 200, 30, 3), 64, 10_000),
        ("ddpg", (18, 64, 48, 32, 10), 256, 100_000),
        ("ddpg", (18, 64, 48, 32, 10), 4000, 100_000),
        ("td3", (18, 64, 48, 32, 10), 256, 100_000),
    ):
        settings = learner_settings({"algorithm": algorithm, "layers": sizes[1:-1], "batch": batch, "memory": memory})
        ours, stock = (_updating(settings, sizes[0], sizes[-1], stock) for stock in (False, True))
        title = f"{algorithm.upper()} {'-'.join(map(str, sizes))}, batch {batch:,}"
        yield Race(title, "updates", ours, [Rival("stock SB3 train()", stock)])


def our_training(config: Config) -> Work:
    """Whole runs: building, playing, learning, a validation, logs, checkpoints and the policy file."""
    steps = 4 * config.train.worlds  # the first piece of work is not timed, so it can be short
    while True:
        with tempfile.TemporaryDirectory() as folder:
            train(load_config(config, {"train.steps": steps}), folder)
        yield steps
        steps = config.train.steps


def stock_training(config: Config) -> Work:
    """Only playing and learning, on the same batch of worlds, with the same inputs and updates for each decision."""
    worlds, team = config.train.worlds, config.team
    env = make_vec_env(config.game.name, "joint", worlds, features=team.features, meta_state=team.meta_state)
    updates = worlds * config.train.updates_per_decision
    if updates % 1:
        raise ValueError(f"SB3 cannot make {updates} updates for each step of the batch")
    arguments: dict[str, Any] = {"train_freq": 1, "gradient_steps": int(updates), "n_steps": config.train.n_step}
    if config.explore.noise:
        spread = np.full(env.action_space.shape, config.explore.noise)
        arguments["action_noise"] = NormalActionNoise(np.zeros_like(spread), spread)
    model = stock_model(config.learner, env, **arguments)
    while True:
        model.learn(4 * worlds, reset_num_timesteps=False)
        yield 4 * worlds


def short_run(preset: str, steps: int) -> Config:
    """`steps` of a preset under the joint wrapper, the one that SB3 can express, learning from the first step."""
    train = {"steps": steps, "validate_every": steps, "test_episodes": 0}
    return load_config(preset, {"team.wrapper": "joint", "explore.warmup": 0, "train": train})


def training() -> Iterator[Race]:
    # Each run is about as long as its preset goes between two validations.
    for preset, steps in (("free-kick/joint", 150_000), ("classic-keepaway/homogeneous-paper", 25_600)):
        config = short_run(preset, steps)
        rivals = [Rival("stock SB3 learn()", stock_training(config))]
        yield Race(f"Training with the settings of {preset}", "decisions", our_training(config), rivals)
