"""A copy made in mid-episode goes on as its original does, and neither disturbs the other."""

import copy
import pickle
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import robosoccer
from robosoccer import RobosoccerError, envs
from robosoccer.core import copies
from robosoccer.learning import make_vec_env


def assert_copies_agree(original, play, steps=3):
    """`play(thing, n)` takes the n-th step, and returns what can be seen of it."""
    play(original, 0)
    first = copy.deepcopy(original)
    second = pickle.loads(pickle.dumps(first))
    results = [[play(thing, n) for n in range(1, steps)] for thing in (first, original, second)]
    assert data_equivalence(results[0], results[1], exact=True) and data_equivalence(results[2], results[1], exact=True)
    assert not data_equivalence(results[1][0], results[1][1])


def actions(spec, worlds, n):
    rng, shape = np.random.default_rng(n), (worlds, spec.players)
    return rng.integers(spec.action_size, size=shape) if spec.discrete else rng.uniform(-1, 1, (*shape, 5))


@pytest.mark.parametrize(
    ("name", "engine", "options"),
    [
        ("free-kick", "planar", {"against": "free-kick/random"}),
        ("free-kick", "bullet", {}),
        ("keepaway", "planar", {}),
        ("keepaway", "bullet", {}),
        ("classic-keepaway", "classic", {}),
        ("soccer", "planar", {"against": "soccer/random"}),
        ("soccer", "bullet", {}),
    ],
)
def test_games(name, engine, options):
    def play(game, n):
        turn = game.step(actions(game.spec, 2, n) * (n > 0))
        if n == 2:
            game.reset(0, 9)
        return turn.observation, turn.reward, game.global_state()

    game = robosoccer.make_game(name, engine, 2, **options)
    game.reset([0, 1], [1, 2])
    assert_copies_agree(game, play, 4 if engine == "bullet" else 5)


def test_a_batch_with_both_sides_draws_the_same_further_episodes():
    def play(batch, n):
        steps = batch.step({side: actions(spec, 2, n) for side, spec in batch.specs.items()})
        return [(step.state, step.seed, step.reward) for step in steps.values()]

    batch = robosoccer.make_batch("soccer", "planar", 2, autoreset=True, time_limit=1)
    batch.reset()
    assert_copies_agree(batch, play, 6)


def gymnasium_step(env, n):
    result = env.step(np.tile([1, -1, -0.5, 1 / (n + 1), 0], 2) * np.ones(env.action_space.shape))
    return env.reset()[0] if n == 2 else result[:4]


@pytest.mark.parametrize(
    ("make", "play"),
    [
        (lambda: gymnasium.make("robosoccer/FreeKick-v0"), gymnasium_step),
        (lambda: gymnasium.make_vec("robosoccer/FreeKick-v0", 2, engine="planar", time_limit=1), gymnasium_step),
        (
            lambda: gymnasium.make("robosoccer/FreeKick-v0", engine="planar", features="egocentric", meta_state=2),
            gymnasium_step,
        ),
        (
            lambda: make_vec_env("free-kick", worlds=2, features="egocentric", meta_state=2, time_limit=2),
            lambda env, n: env.step(np.full((2, 10), 1 / (n + 1)))[:3],
        ),
        (
            lambda: envs.soccer_v0.parallel_env(engine="planar"),
            lambda env, n: env.step(dict.fromkeys(env.agents, n + 1)),
        ),
        (lambda: envs.free_kick_v0.env(engine="planar"), lambda env, n: (env.step(np.full(5, 0.3)), env.last())),
        (lambda: envs.classic_keepaway_v0.env(), lambda env, n: (env.step(0), env.last(), env.agent_selection)),
    ],
)
def test_environments(make, play):
    env = make()
    env.reset() if hasattr(env, "venv") else env.reset(seed=1)
    assert_copies_agree(env, lambda thing, n: [play(thing, n), play(thing, 10 + n)], 3)


def test_a_copy_draws_its_own_pictures_and_calls_nobody_back(team_env):
    env, frames = team_env("free-kick", engine="planar", render_mode="rgb_array"), []
    env.reset(seed=0)
    picture, env.game.on_frame = env.render(), lambda: frames.append(1)
    twin = copy.deepcopy(env)
    assert np.array_equal(twin.render(), picture)
    twin.step(np.zeros(10))
    twin.close()
    assert not frames and env.step(np.zeros(10)) and frames


def test_what_cannot_be_copied_is_refused(monkeypatch):
    game = robosoccer.make_game("free-kick", "planar")
    game.task.lock = threading.Lock()
    with pytest.raises(RobosoccerError, match=r"cannot copy .*lock"):
        copy.deepcopy(game)
    monkeypatch.setattr(copies, "MAX_REPLAYED_CALLS", 50)
    game = robosoccer.make_game("free-kick", "bullet")
    game.reset(0, 0), game.step(np.zeros((1, 2, 5)))
    with pytest.raises(RobosoccerError, match="too long to be copied"):
        copy.deepcopy(game)
