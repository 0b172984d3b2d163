"""The free kick on planar through each interface, beside the `Game` under it. Actions are random, and drawn before."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import cycle

import gymnasium
import numpy as np

import robosoccer
from benchmarks.race import Race, Rival, Work

ID, UNIT = "robosoccer/FreeKick-v0", "steps"


def _actions(*shape: int) -> Iterator[np.ndarray]:
    return cycle(np.random.default_rng(0).uniform(-1, 1, (101, *shape)).astype(np.float32))


def _game(worlds: int) -> Work:
    game, over, begun = robosoccer.make_game("free-kick", "planar", worlds), np.arange(worlds), 0
    for actions in _actions(worlds, 2, 5):
        if len(over):
            game.reset(over, begun + np.arange(len(over)))
            begun += len(over)
        over = game.step(actions).outcome.nonzero()[0]
        yield worlds


def _gymnasium() -> Work:
    env = gymnasium.make(ID, engine="planar")
    env.reset(seed=0)
    for actions in _actions(50, 10):
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        yield len(actions)


def _pettingzoo() -> Work:
    from robosoccer.envs import free_kick_v0

    env = free_kick_v0.parallel_env(engine="planar")
    env.reset(seed=0)
    for actions in _actions(50, 2, 5):
        for action in actions:
            env.step(dict(zip(env.agents, action, strict=True)))
            if not env.agents:
                env.reset()
        yield len(actions)


def _make_vec(worlds: int) -> Work:
    """The step in which a world only begins anew does not count."""
    env, ended = gymnasium.make_vec(ID, worlds, engine="planar"), 0
    env.reset(seed=0)
    for actions in _actions(worlds, 10):
        terminated = env.step(actions)[2]
        yield worlds - ended
        ended = np.count_nonzero(terminated)


def _sb3(worlds: int) -> Work:
    env = robosoccer.learning.make_vec_env("free-kick", worlds=worlds, seed=0)
    env.reset()
    for actions in _actions(worlds, 10):
        env.step(actions)
        yield worlds


def _torchrl(worlds: int) -> Work:
    """As TorchRL's collectors step it."""
    import torch

    from robosoccer.learning.torchrl_env import TorchRLEnv

    env = TorchRLEnv("free-kick", worlds, seed=0)
    now = env.reset()
    for actions in _actions(worlds, 2, 5):
        _, now = env.step_and_maybe_reset(now.set(("attack", "action"), torch.from_numpy(actions)))
        yield worlds


def interfaces() -> Iterator[Race]:
    yield Race("One Gymnasium environment", UNIT, _gymnasium(), [Rival("Game", _game(1))])
    yield Race("One PettingZoo environment", UNIT, _pettingzoo(), [Rival("Game", _game(1))])
    yield Race("gymnasium.make_vec, 64 worlds", UNIT, _make_vec(64), [Rival("Game", _game(64))])
    yield Race("make_vec_env, 64 worlds", UNIT, _sb3(64), [Rival("Game", _game(64))])
    if find_spec("torchrl"):
        yield Race("TorchRL, 1,024 worlds", UNIT, _torchrl(1024), [Rival("Game", _game(1024))])
