import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import SubprocVecEnv

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.envs import free_kick_v0
from robosoccer.envs.team_env import TeamEnv
from robosoccer.learning import export_policy, make_vec_env


@pytest.mark.parametrize(
    ("game", "options", "envs", "inputs", "outputs"),
    [
        ("free-kick", {"team": "joint"}, 3, 18, (10,)),
        ("free-kick", {"team": "independent"}, 6, 18, (5,)),
        ("free-kick", {"team": "joint", "discrete": True, "meta_state": 2}, 3, 36, 121),
        ("free-kick", {"team": "independent", "discrete": True, "engine": "bullet"}, 6, 18, 11),
        ("keepaway", {"features": "scaled"}, 3, 13, 3),
        ("classic-keepaway", {"keepers": 4, "takers": 3, "size": 25}, 3, 19, 4),
        ("free-kick", {"against": "free-kick/joint"}, 3, 19, (10,)),
        ("soccer", {}, 3, 56, 26**2),
        ("soccer", {"team": "independent", "side": "away", "away": 3}, 9, 64, 26),
    ],
)
def test_sizes(game, options, envs, inputs, outputs):
    env = make_vec_env(game, worlds=3, **options)
    assert (env.action_space.shape or env.action_space.n) == outputs
    assert env.reset().shape == (envs, inputs)
    seen, rewards, dones, infos = env.step(np.array([env.action_space.sample() for _ in range(envs)]))
    assert all(row in env.observation_space for row in seen)
    assert len(seen) == len(rewards) == len(dones) == len(infos) == envs
    env.close()


def episodes_of(env, agents, choose, steps):
    """Play, and give each finished episode of these agents: its actions, observations, rewards and last infos."""
    seen = env.reset()
    actions, views, rewards = [], [seen[agents]], []
    for _ in range(steps):
        seen, reward, dones, infos = env.step(action := choose())
        ends = [infos[agent] for agent in agents]
        actions.append(action[agents])
        rewards.append(reward[agents])
        views.append([end["terminal_observation"] for end in ends] if dones[agents].all() else seen[agents])
        if dones[agents].all():
            yield actions, views, rewards, ends
            actions, views, rewards = [], [seen[agents]], []


def test_independent_agents_live_the_episodes_of_the_pettingzoo_players():
    env, rng = make_vec_env("free-kick", "independent", 3, seed=0, time_limit=4), np.random.default_rng(0)
    players = free_kick_v0.parallel_env(engine="planar", time_limit=4)
    played = list(episodes_of(env, [2, 3], lambda: rng.uniform(-1, 1, (6, 5)), 12))
    for actions, views, rewards, ends in played:
        assert np.array_equal(list(players.reset(seed=ends[0]["seed"])[0].values()), views[0])
        for action, view, reward in zip(actions, views[1:], rewards, strict=True):
            seen, earned, *_ = players.step(dict(zip(players.agents, action, strict=True)))
            assert np.array_equal(list(seen.values()), view) and list(earned.values()) == pytest.approx(reward)
        assert not players.agents and not ends[1]["TimeLimit.truncated"]
        assert ends[1]["episode"]["r"] == pytest.approx(np.sum(rewards, axis=0)[1], abs=1e-5)
    assert len({ends[0]["seed"] for *_, ends in played}) >= 3


def test_a_joint_agent_lives_the_episodes_of_the_gymnasium_agent():
    env, rng = make_vec_env("classic-keepaway", worlds=3, seed=0, time_limit=5), np.random.default_rng(0)
    team, truncations = TeamEnv("classic-keepaway", time_limit=5), set()
    for actions, views, rewards, [end] in episodes_of(env, [1], lambda: rng.integers(3, size=3), 150):
        assert np.array_equal(team.reset(seed=end["seed"])[0], views[0][0])
        for [action], [view], [reward] in zip(actions, views[1:], rewards, strict=True):
            seen, earned, terminated, truncated, _ = team.step(action)
            assert np.array_equal(seen, view) and earned == pytest.approx(reward)
        assert terminated != truncated == end["TimeLimit.truncated"] == (end["outcome"] == "timeout")
        truncations.add(truncated)
    assert truncations == {True, False}


def test_the_seeds_that_it_reports_are_played():
    env, team = make_vec_env("free-kick", "independent", 2, time_limit=1), TeamEnv("free-kick", "planar", time_limit=1)
    assert env.seed(7) == [7, 7, 8, 8]
    for seed in (7, None):
        seeds, seen = env.seed(seed), env.reset()
        assert [info["seed"] for info in env.reset_infos] == seeds
        assert np.array_equal(seen[2], team.reset(seed=seeds[2])[0])
    seen, *_, infos = env.step(np.zeros((4, 5)))
    assert [info["seed"] for info in infos] == seeds
    assert np.array_equal(seen[2], team.reset(seed=env.reset_infos[2]["seed"])[0])


def test_options_and_attributes_cannot_be_set():
    env = make_vec_env("free-kick", worlds=2)
    for change in (
        lambda: env.set_options({"defender": False}),
        lambda: env.set_options([{}, {"defender": False}]),
        lambda: env.set_attr("defender", False),
        lambda: env.env_method("reset"),
    ):
        with pytest.raises(RobosoccerError, match=r"settings|one batch"):
            change()


def test_a_model_moves_to_a_larger_field(tmp_path):
    PPO("MlpPolicy", make_vec_env("classic-keepaway", worlds=2)).save(tmp_path / "ppo.zip")
    PPO.load(tmp_path / "ppo.zip", env=make_vec_env("classic-keepaway", worlds=2, size=30))


def test_frames_for_the_video_recorder():
    env = make_vec_env("classic-keepaway", worlds=5, render_mode="rgb_array", seed=0)
    env.reset()
    frame, alone = env.render(), TeamEnv("classic-keepaway", render_mode="rgb_array")
    alone.reset(seed=1)
    assert frame.shape == (720, 1280, 3) and np.array_equal(frame[:360, 640:], alone.render())
    assert (env.render_mode, env.unwrapped.metadata["render_fps"], len(env.get_images())) == ("rgb_array", 5, 5)


@pytest.mark.parametrize(("team", "features"), [("joint", "raw"), ("independent", "mirrored")])
def test_open_actions_are_open_in_the_game(team, features):
    env, rng = make_vec_env("soccer", team, 8, features=features, seed=0, time_limit=3), np.random.default_rng(0)
    env.reset()
    game, step, closed = env.unwrapped.game, env.unwrapped.game.step, []

    def checked_step(actions):
        mask = env.unwrapped.batch.latest["home"].mask
        assert np.take_along_axis(mask, actions[..., None], axis=2).all()
        closed.append(not mask.all())
        return step(actions)

    game.step = checked_step
    for _ in range(20):
        masks = get_action_masks(env)
        env.step((rng.random(masks.shape) * masks).argmax(axis=1))
    assert any(closed)


def test_a_models_seed_decides_the_episodes():
    def first(seed):
        return PPO("MlpPolicy", make_vec_env("free-kick", worlds=2), seed=seed).get_env().reset()

    assert np.array_equal(first(1), first(1)) and not np.array_equal(first(1), first(2))


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("keepaway", {"team": "independent"}, "cannot hold independent players who take turns"),
        ("keepaway", {"discrete": False}, "has discrete actions"),
        ("keepaway", {"features": "egocentric"}, "'raw' or 'scaled'"),
        ("free-kick", {"team": "jiont"}, "did you mean 'joint'"),
        ("free-kick", {"worlds": 0}, "worlds must be from 1"),
        ("free-kick", {"seed": -1}, "seeds must be whole numbers"),
        ("free-kick", {"render_mode": "ansi"}, "unknown render_mode"),
        ("soccer", {"home": 3}, "use an independent one"),
    ],
)
def test_refusals(game, options, message):
    with pytest.raises(RobosoccerError, match=message):
        make_vec_env(game, **options)


@pytest.mark.parametrize(
    ("discrete", "actions", "message"),
    [
        (False, np.zeros((2, 5)), r"shape \(2, 10\)"),
        (False, np.full((2, 10), np.nan), "NaN"),
        (True, [0, -1], "from 0 to 120"),
        (True, [0, np.nan], "from 0 to 120"),
    ],
)
def test_bad_actions(discrete, actions, message):
    env = make_vec_env("free-kick", worlds=2, discrete=discrete)
    env.reset()
    with pytest.raises(RobosoccerError, match=message):
        env.step(actions)


def test_stock_ppo_learns_to_keep_the_ball(tmp_path):
    env = make_vec_env("classic-keepaway", features="scaled")
    model = PPO("MlpPolicy", env, n_steps=32, batch_size=256, n_epochs=4, learning_rate=2e-3, seed=0).learn(60_000)
    learned = robosoccer.evaluate(export_policy(model, tmp_path / "ppo.safetensors"), episodes=300)
    assert learned.interval[0] > 1.3 * robosoccer.evaluate("classic-keepaway/random", episodes=300).interval[1]


def test_another_process_makes_the_environment_by_its_id():
    def make():  # pickled by value, as in a notebook, so the id alone must import the package
        import gymnasium

        return gymnasium.make("robosoccer:robosoccer/ClassicKeepaway-v0")

    env = SubprocVecEnv([make], start_method="spawn")
    env.seed(3)
    assert np.array_equal(env.reset()[0], make().reset(seed=3)[0])
    env.close()
