"""Each way that an episode can end, through both interfaces."""

import numpy as np
import pytest

from robosoccer import RobosoccerError
from robosoccer.core.state import Placement

STAND = np.array([1.0, -1.0, 0.0, 0.0, 0.0], np.float32)
POSES = np.array([[[1.0, 1.0, 0.0], [1.0, -1.0, 0.0], [3.0, 0.0, np.pi], [4.2, -0.6, np.pi]]])
BALLS = {  # position and velocity
    "goal": ((4.3, 0.5), (2.0, 0.0)),
    "out": ((2.0, 2.8), (0.0, 2.0)),
    "lost": ((2.5, 0.05), (1.0, 0.0)),
    "timeout": ((1.5, 2.0), (0.0, 0.0)),
}


def staged(env, outcome):
    ball, velocity = BALLS[outcome]
    start = env.game.task.start

    def start_there(worlds, seeds):
        start(worlds, seeds)
        return Placement(POSES, np.array([ball]), np.array([velocity]))

    env.game.task.start = start_there
    env.reset(seed=0)
    return env


@pytest.mark.parametrize("engine", ["bullet", "planar"])
@pytest.mark.parametrize("outcome", BALLS)
def test_every_free_kick_ending_terminates_because_the_clock_is_in_the_state(team_env, player_env, engine, outcome):
    team = staged(team_env("free-kick", engine=engine, time_limit=1), outcome)
    _, reward, terminated, truncated, info = team.step(np.tile(STAND, 2))
    assert (info["outcome"], terminated, truncated) == (outcome, True, False)
    assert info["is_success"] == (outcome == "goal") == (reward > 19)
    assert reward == pytest.approx(sum(info["reward_terms"].values()))
    with pytest.raises(RobosoccerError, match=rf"over \({outcome}\); call reset"):
        team.step(np.tile(STAND, 2))

    players = staged(player_env("free-kick", engine=engine, time_limit=1), outcome)
    actions = dict.fromkeys(players.agents, STAND)
    observations, _, terminations, truncations, infos = players.step(actions)
    assert terminations == dict.fromkeys(actions, True) and truncations == dict.fromkeys(actions, False)
    assert players.agents == [] and set(observations) == set(actions) and infos["attacker_1"]["outcome"] == outcome
    with pytest.raises(RobosoccerError, match="call reset"):
        players.step({})


def force(env, outcome):
    """Begin an episode that ends this way if the keepers hold."""
    env.reset(seed=0)
    game = env.game
    if outcome != "timeout" and game.engine_name != "classic":
        poses, edge = game.state.poses.copy(), game.spec.arena.length / 2
        ball = poses[:, -1, :2] + (0.2, 0.0) if outcome == "taken" else np.sign(game.state.ball) * (edge + 0.5)
        game.match.engine.place(np.array([0]), np.array([0]), Placement(poses, ball))
    elif outcome == "out":
        game.state.scenes["position"][0, -1] = 2 * game.spec.arena.length


@pytest.mark.parametrize("outcome", ["taken", "out", "timeout"])
@pytest.mark.parametrize(
    ("game", "engine"), [("keepaway", "bullet"), ("keepaway", "planar"), ("classic-keepaway", "classic")]
)
def test_only_the_time_limit_truncates_keepaway(team_env, player_env, game, engine, outcome):
    settings = {"engine": engine, "time_limit": 2.0} if outcome == "timeout" else {"engine": engine}
    expected = (outcome, outcome != "timeout", outcome == "timeout")

    force(team := team_env(game, **settings), outcome)
    terminated = truncated = False
    while not (terminated or truncated):
        observation, _, terminated, truncated, info = team.step(0)
    assert (info["outcome"], terminated, truncated) == expected
    assert observation in team.observation_space and observation.any()

    force(players := player_env(game, **settings), outcome)
    finished = []
    for agent in players.agent_iter():
        observation, _, terminated, truncated, info = players.last()
        if terminated or truncated:
            assert (info["outcome"], terminated, truncated) == expected and observation.any()
            with pytest.raises(RobosoccerError, match="is over"):
                players.step(0)
            finished.append(agent)
        players.step(None if terminated or truncated else 0)
    assert sorted(finished) == players.possible_agents
    with pytest.raises(RobosoccerError, match="is over"):
        players.step(None)


def test_a_keeper_gets_the_time_from_its_action_to_its_own_next_turn(player_env):
    env, rng, waits = player_env("keepaway", engine="planar"), np.random.default_rng(0), []
    for seed in range(10):
        env.reset(seed=seed)
        acted = {}
        for agent in env.agent_iter():
            _, reward, terminated, truncated, info = env.last()
            if agent in acted:
                assert reward == pytest.approx(info["time"] - acted[agent])
                waits.append(reward)
            acted[agent] = info["time"]
            env.step(None if terminated or truncated else rng.integers(3))
    assert max(waits) > 10.0  # longer than any one pass
