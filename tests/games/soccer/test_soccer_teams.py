"""Whole matches between the scripted teams."""

import numpy as np
import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play, score
from robosoccer.games.soccer.placing import BALL_ROOM, ROOM
from robosoccer.policies.catalog import load_policy


def matches(team, against, count, worlds=None, **settings):
    game = make_game("soccer", "planar", worlds or count, against=f"soccer/{against}", **settings)
    episodes = play(game, load_policy(f"soccer/{team}"), range(count))
    return episodes, score(episodes, game.spec.metric)


@pytest.mark.parametrize(
    ("team", "against", "least", "settings"),
    [
        ("roles", "chasers", 0.7, {}),
        ("roles", "chasers", 0.6, {"side": "away", "home": 4, "away": 4}),
        ("counter", "chasers", 0.55, {}),
        ("chasers", "random", 0.9, {"side": "away"}),
        ("roles", "idle", 0.95, {"home": 1, "away": 3}),
    ],
)
def test_the_better_team_wins(team, against, least, settings):
    episodes, share = matches(team, against, 100, **settings)
    assert share >= least
    assert {(episode.outcome, episode.duration_s) for episode in episodes} == {("timeout", 120)}
    assert np.mean([episode.counts["goals_for"] for episode in episodes]) > 0.5


def test_a_team_draws_with_itself():
    assert matches("chasers", "chasers", 600)[1] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("team", ["random", "roles"])
def test_a_match_depends_on_its_seed_alone(team):
    settings = {"starts": "random", "time_limit": 40, "home": 3}
    assert matches(team, "chasers", 7, 2, **settings) == matches(team, "chasers", 7, **settings)


@pytest.mark.parametrize("starts", ["kick-off", "random"])
def test_ten_robots_start_clear_of_each_other_on_the_smallest_pitch(starts):
    game = make_game("soccer", "planar", 500, home=5, away=5, pitch_length=4, pitch_width=3, starts=starts)
    game.reset(np.arange(500), np.arange(500))
    robots, balls = game.state.robots["position"], game.state.balls["position"]
    assert (abs(robots[:, :, None] - robots[:, None]) + np.eye(10)).min() > ROOM - 0.05
    assert abs(robots - balls[:, None]).min() > BALL_ROOM - 0.05
    assert (balls.std() > 1) == (starts == "random")


@pytest.mark.parametrize(
    "settings", [{"home": 0}, {"away": 6}, {"time_limit": 0.7}, {"pitch_width": 2}, {"starts": "x"}]
)
def test_bad_settings_are_refused_by_name(settings):
    with pytest.raises(RobosoccerError, match=next(iter(settings))):
        make_game("soccer", "planar", **settings)
