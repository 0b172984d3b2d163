import pickle
import shutil
import subprocess

import numpy as np
import psutil
import pytest

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.envs.spaces import observation_space
from robosoccer.games.play import play

GAMES = ["free-kick", "keepaway", "classic-keepaway", "soccer"]


def test_sizes_and_default_engines(team_env):
    free_kick, keepaway, classic, soccer = map(team_env, GAMES)
    assert soccer.action_space.shape == (2,) and soccer.game.engine_name == "bullet"
    assert (free_kick.observation_space.shape, free_kick.action_space.shape) == ((18,), (10,))
    for env in (keepaway, classic):
        assert (env.observation_space.shape, env.action_space.n) == ((13,), 3)
    assert [env.game.engine_name for env in (free_kick, keepaway, classic)] == ["bullet", "bullet", "classic"]


def test_settings_are_keywords_and_survive_pickling(team_env, player_env):
    env = pickle.loads(pickle.dumps(team_env("classic-keepaway", keepers=4, takers=3, size=25)))
    assert (env.reset(seed=0)[0].shape, env.action_space.n) == ((19,), 4)
    players = pickle.loads(pickle.dumps(player_env("keepaway", engine="planar", keepers=2)))
    assert players.possible_agents == ["keeper_0", "keeper_1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"defendr": False}, "did you mean 'defender'"),
        ({"engine": "classic"}, "only on bullet or planar"),
        ({"render_mode": "ansi"}, "unknown render_mode"),
        ({"name": "keepaway"}, "environment for free-kick"),
        ({"side": "both", "against": "free-kick/defence-basic"}, "has its players already"),
        ({"side": "left"}, "choose from attack, defence"),
    ],
)
def test_bad_keywords_are_named(player_env, options, message):
    with pytest.raises(RobosoccerError, match=message):
        player_env("free-kick", **options)


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("free-kick", {"pitch_length": 12, "pitch_width": 8}),
        ("keepaway", {"size": 9, "sensor_noise": 0.2}),
        ("classic-keepaway", {"size": 40}),
        ("soccer", {"pitch_length": 9, "pitch_width": 6}),
    ],
)
def test_spaces_do_not_depend_on_the_field(team_env, game, settings):
    assert team_env(game, **settings).observation_space == team_env(game).observation_space


def test_options_are_refused(team_env, player_env):
    for env in (team_env("classic-keepaway"), player_env("classic-keepaway"), player_env("free-kick", engine="planar")):
        with pytest.raises(RobosoccerError, match="reset takes no options"):
            env.reset(seed=0, options={"size": 30})


def test_an_ending_survives_being_merged_with_the_next_reset(team_env, player_env):
    team, players = (make("free-kick", engine="planar", time_limit=1) for make in (team_env, player_env))
    team.reset(seed=1), players.reset(seed=1)
    end = team.step(np.zeros(10))[-1]
    start = team.reset(seed=2)[1]
    assert end["outcome"] == "timeout" and {**end, **start} == end | {"seed": 2}
    end = players.step(dict.fromkeys(players.agents, np.zeros(5)))[-1]["attacker_0"]
    start = players.reset(seed=2)[1]["attacker_0"]
    assert end["outcome"] == "timeout" and {**end, **start} == end
    assert (start["seed"], start.get("outcome"), start.get("goals", 7), "time" in start) == (2, "playing", 7, True)


def test_against_and_side_choose_the_team(team_env, player_env):
    defence = team_env("free-kick", engine="planar", against="free-kick/scripted")
    assert (defence.reset(seed=0)[0].shape, defence.action_space.shape) == ((19,), (10,))
    while (info := defence.step(np.zeros(10))[-1])["outcome"] == "playing":
        pass
    assert info["passes"] and info["is_success"] == (info["outcome"] != "goal")
    for options, agents in [
        ({"game": "free-kick", "side": "defence", "defender": False}, "defender_0"),
        ({"game": "free-kick", "side": "both"}, "attacker_0 attacker_1 defender_0 defender_1"),
        ({"game": "soccer", "home": 1}, "home_0 away_0 away_1"),
        ({"game": "soccer", "against": "soccer/idle"}, "home_0 home_1"),
        ({"game": "soccer", "side": "away", "away": 3}, "away_0 away_1 away_2"),
    ]:
        assert list(player_env(**options, engine="planar").reset(seed=0)[0]) == agents.split()
    with pytest.raises(RobosoccerError, match="plays one side"):
        team_env("soccer", side="both")


def test_environments_do_not_share_a_loaded_opponent(team_env):
    opponent = robosoccer.load_policy("free-kick/random")
    first, second = (team_env("free-kick", engine="planar", against=opponent) for _ in range(2))
    first.reset(seed=0), second.reset(seed=0)
    assert np.array_equal(first.step(np.zeros(10))[0], second.step(np.zeros(10))[0])


def test_soccer_gives_masks_and_goals_where_frameworks_look(team_env, player_env):
    team, players = team_env("soccer", engine="planar"), player_env("soccer", engine="planar", side="home")
    batch = robosoccer.make_batch("soccer", "planar", side="home")
    step, (_, info), (_, infos) = batch.reset(3)["home"], team.reset(seed=3), players.reset(seed=3)
    assert not step.mask.all()
    for _ in range(20):
        assert np.array_equal(info["action_mask"], step.mask[0])
        assert np.array_equal(team.action_masks(), step.mask.ravel())
        assert np.array_equal([infos[agent]["action_mask"] for agent in players.agents], step.mask[0])
        assert np.array_equal(players.state(), step.state[0])
        action = team.action_space.sample(info["action_mask"])
        step, info = batch.step({"home": action[None]})["home"], team.step(action)[-1]
        infos = players.step(dict(zip(players.agents, action, strict=True)))[-1]
    assert info["goals_against"] == infos["home_1"]["goals_against"] == step.turn.counts[0, 1]


def test_a_seed_gives_the_episode_that_evaluate_plays(team_env, player_env):
    from robosoccer.games.game import Turn

    episode = robosoccer.evaluate("free-kick/scripted", engine="planar", episodes=1, seed=7).episodes[0]
    team, players = team_env("free-kick", engine="planar"), player_env("free-kick", engine="planar")
    policy = robosoccer.load_policy("free-kick/scripted")
    policy.join(players.game)
    (seen, info), (views, _) = team.reset(seed=7), players.reset(seed=7)
    while players.agents:
        assert np.array_equal(seen, views["attacker_0"]) and np.array_equal(seen[:2], players.state()[:2])
        actions = policy.act(Turn(np.array([list(views.values())]), *[None] * (len(Turn._fields) - 1)))[0]
        seen, *_, info = team.step(actions.ravel())
        views, *_ = players.step(dict(zip(players.agents, actions, strict=True)))
    assert (info["seed"], info["outcome"], info["passes"]) == (7, episode.outcome, episode.passes)
    assert info["time"] == pytest.approx(episode.duration_s)
    assert team.reset()[1]["seed"] > 2**32


def test_the_team_agent_sees_what_the_keeper_on_the_ball_sees(team_env, player_env):
    team, players, holders = team_env("classic-keepaway"), player_env("classic-keepaway"), set()
    for seed in range(3):
        seen, info = team.reset(seed=seed)
        players.reset(seed=seed)
        while info["outcome"] == "playing":
            assert np.array_equal(seen, players.last()[0])
            holders.add(players.agent_selection)
            seen, *_, info = team.step(1)
            players.step(1)
    assert len(holders) == 3


def test_episodes_that_end_before_a_decision_are_skipped(team_env):
    env = team_env("classic-keepaway")
    reset, seeds = env.game.reset, []

    def ends_at_once(times):
        def maybe_ended(world, seed):
            seeds.append(seed.item())
            turn = reset(world, seed)
            return turn._replace(outcome=turn.outcome + (len(seeds) <= times))

        env.game.reset = maybe_ended

    ends_at_once(2)
    assert env.reset(seed=5)[1]["seed"] == seeds[2] and seeds[0] == 5 and len(set(seeds)) == 3
    ends_at_once(10**6)
    with pytest.raises(RobosoccerError, match="ended before any player could decide"):
        env.reset()


@pytest.mark.parametrize("game", GAMES)
def test_observations_stay_in_their_space(game):
    settings = {"time_limit": 10, "starts": "random"} if game == "soccer" else {}
    batch = robosoccer.make_game(game, None if game == "classic-keepaway" else "planar", 50, **settings)
    policy, space, step, seen = robosoccer.load_policy(f"{game}/random"), observation_space(batch.spec), batch.step, []
    batch.step = lambda actions: seen.append(turn := step(actions)) or turn
    play(batch, policy, range(200))
    rows = np.concatenate([turn.observation.reshape(-1, *space.shape) for turn in seen])
    assert (rows >= space.low).all() and (rows <= space.high).all()


@pytest.mark.parametrize(
    ("game", "action", "message"),
    [
        ("free-kick", np.zeros(5), r"shape \(10,\), got shape \(5,\)"),
        ("free-kick", np.zeros((2, 5)), r"shape \(10,\)"),
        ("free-kick", [[0.0], [0.0, 1.0]], "different lengths"),
        ("free-kick", [np.nan] + [0.0] * 9, "NaN"),
        ("free-kick", None, "got None"),
        ("keepaway", [0, 1], "a single number"),
        ("keepaway", 3, "from 0 to 2"),
        ("keepaway", 0.5, "whole numbers"),
        ("keepaway", np.nan, "NaN"),
        ("keepaway", None, "finite numbers"),
        ("keepaway", "hold", "finite numbers"),
    ],
)
def test_a_bad_action_is_refused_and_changes_nothing(team_env, game, action, message):
    env, good = team_env(game, engine="planar"), np.full(10, 0.5) if game == "free-kick" else 1
    env.reset(seed=0)
    expected = env.step(good)[0]
    env.reset(seed=0)
    with pytest.raises(RobosoccerError, match=message):
        env.step(action)
    assert np.array_equal(env.step(good)[0], expected)


def test_players_are_named_in_errors(player_env):
    env = player_env("free-kick", engine="planar")
    env.reset(seed=0)
    with pytest.raises(RobosoccerError, match=r"keys \['attacker_0', 'attacker_1'\], got \['attacker_0'\]"):
        env.step({"attacker_0": np.zeros(5)})
    with pytest.raises(RobosoccerError, match="attacker_1's action must have shape"):
        env.step({"attacker_0": np.zeros(5), "attacker_1": np.zeros(4)})
    with pytest.raises(RobosoccerError, match="NaN"):
        env.step({"attacker_0": np.zeros(5), "attacker_1": np.full(5, np.nan)})


def test_nothing_works_before_a_reset_or_after_closing(team_env, player_env):
    env, keepers = team_env("free-kick", render_mode="rgb_array"), player_env("classic-keepaway")
    for call in (lambda: env.step(np.zeros(10)), env.render, keepers.agent_iter, lambda: keepers.step(0)):
        with pytest.raises(RobosoccerError, match="call reset first"):
            call()
    env.reset()
    env.close()
    with pytest.raises(RobosoccerError, match="call reset first"):
        env.step(np.zeros(10))


def test_two_environments_do_not_disturb_each_other(team_env):
    actions = np.random.default_rng(0).uniform(-1, 1, (3, 10))
    first, other = team_env("free-kick"), team_env("keepaway")
    first.reset(seed=1)
    alone = [first.step(action)[0] for action in actions]
    other.reset(seed=2)
    first.reset(seed=1)
    for action, expected in zip(actions, alone, strict=True):
        other.step(1)
        other.close()  # which frees a PyBullet client's number for the next to take
        other.reset()
        assert np.array_equal(first.step(action)[0], expected)


def test_memory_is_flat_over_resets_on_bullet(team_env):
    env = team_env("free-kick")

    def megabytes_after(resets):
        for _ in range(resets):
            env.reset()
        return psutil.Process().memory_info().rss / 1e6

    before = megabytes_after(20)
    assert megabytes_after(100) - before < 5  # one leaked client is 30


@pytest.mark.parametrize(("game", "engine"), [("free-kick", "bullet"), ("classic-keepaway", "classic")])
def test_rgb_frames_follow_the_game(team_env, game, engine):
    env = team_env(game, engine=engine, render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(np.full(10, 0.5) if game == "free-kick" else 1)
    assert before.shape == (360, 640, 3) and before.dtype == np.uint8
    assert before.std() > 10 and (env.render() != before).any()


def test_without_a_display_human_mode_says_so_and_plays_on(team_env):
    env = team_env("classic-keepaway", render_mode="human")
    with pytest.warns(UserWarning, match="there is no display"):
        env.reset(seed=0)
    assert env.step(0)[1] > 0


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
@pytest.mark.filterwarnings("error:cannot open a window")
def test_human_mode_opens_a_window_and_plays_the_same_episode(team_env, monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
            shown, plain = team_env("classic-keepaway", render_mode="human"), team_env("classic-keepaway")
            others = set(psutil.Process().children())
            assert np.array_equal(shown.reset(seed=0)[0], plain.reset(seed=0)[0])
            assert np.array_equal(shown.step(0)[0], plain.step(0)[0]) and shown.render() is None
            [window] = set(psutil.Process().children()) - others
            shown.close()
            assert not window.is_running()
        finally:
            server.terminate()
