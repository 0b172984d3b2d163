"""Whole episodes on the planar engine, where many are cheap."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robosoccer.core.errors import RobosoccerError
from robosoccer.evaluation.statistics import mean_interval
from robosoccer.games.catalog import make_game
from robosoccer.games.keepaway.settings import ROOM_PER_PLAYER, SMALLEST_FIELD, KeepawaySettings
from robosoccer.games.keepaway.starts import draw_starts
from robosoccer.games.play import play, scores
from robosoccer.policies.catalog import load_policy


def episodes(policy, count, **settings):
    game = make_game("keepaway", "planar", count, **settings)
    return play(game, load_policy(f"keepaway/{policy}"), range(count)), game.spec


def test_hand_coded_beats_random_which_beats_hold():
    hold, random, hand_coded = (
        mean_interval(scores(*episodes(name, 100))) for name in ("hold", "random", "hand-coded")
    )
    assert hold[1] < random[0]
    assert random[1] < hand_coded[0]
    assert hand_coded[1] < 100  # or there is little left to learn


@pytest.mark.parametrize(
    "settings", [{}, {"takers": 1}, {"takers": 1, "opponent_speed": 0.08}, {"keepers": 6, "takers": 5, "size": 4.1}]
)
def test_holding_always_loses_the_ball(settings):
    played, _ = episodes("hold", 40, time_limit=90, **settings)
    assert "timeout" not in {episode.outcome for episode in played}


def test_four_against_three_play():
    played, spec = episodes("hand-coded", 40, keepers=4, takers=3, size=5.5)
    assert (spec.observation_size, spec.action_size) == (19, 4)
    assert np.mean([episode.passes for episode in played]) > 1


def test_one_keeper_decides_at_a_time_and_rewards_add_up_to_the_duration():
    game, rng = make_game("keepaway", "planar", 30), np.random.default_rng(0)
    turn, earned = game.reset(range(30), range(30)), np.zeros((30, 3))
    assert set(turn.deciding.argmax(axis=1)) == {0, 1, 2}
    while turn.deciding.any():
        assert (turn.deciding.sum(axis=1) == (turn.outcome == 0)).all()
        turn = game.step(rng.integers(3, size=(30, 3)))
        earned += turn.reward
    assert earned == pytest.approx(np.repeat(turn.time[:, None], 3, axis=1))


def test_sensor_noise_has_the_stated_size_and_looking_again_changes_nothing():
    exact, noisy = (make_game("keepaway", "planar", 400, takers=1, sensor_noise=noise) for noise in (0, 0.05))
    truth, seen = (game.reset(range(400), range(400)).observation for game in (exact, noisy))
    to_taker = 3
    assert np.std(seen[:, 0, to_taker] / truth[:, 0, to_taker]) == pytest.approx(0.05, rel=0.15)
    assert np.array_equal(seen[..., 0], truth[..., 0])
    assert np.array_equal(noisy.task.observe(noisy.state), seen)


@given(keepers=st.integers(2, 11), takers=st.integers(1, 11), spare=st.sampled_from([0, 1, 40]))
def test_every_allowed_field_has_room_for_its_players(keepers, takers, spare):
    size = max(SMALLEST_FIELD, math.sqrt(ROOM_PER_PLAYER * (keepers + takers))) + 1e-9 + spare
    start = draw_starts(KeepawaySettings(keepers=keepers, takers=takers, size=size), np.arange(20))
    places = start.poses[..., :2]
    gaps = np.linalg.norm(places[:, :, None] - places[:, None], axis=-1) + np.eye(keepers + takers)
    to_ball = np.linalg.norm(places - start.ball[:, None], axis=-1)
    assert gaps.min() > 0.5
    assert np.abs(places).max() < size / 2 + 0.1
    assert to_ball[:, keepers:].min() > 1
    assert to_ball[:, :keepers].min(axis=1) == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"keepers": 1}, "game.keepers: .* 2"),
        ({"takers": 0}, "game.takers: .* 1"),
        ({"size": 2}, "too small for 3 v 2; size must be at least 2.8"),
        ({"size": 51}, "game.size: .* 50"),
        ({"opponent_speed": 0.3}, "game.opponent_speed: .* 0.25"),
        ({"sensor_noise": -1}, "game.sensor_noise"),
    ],
)
def test_impossible_settings_get_one_line(settings, message):
    with pytest.raises(RobosoccerError, match=message) as refusal:
        make_game("keepaway", "planar", **settings)
    assert "\n" not in str(refusal.value)
