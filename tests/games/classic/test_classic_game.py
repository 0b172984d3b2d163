import runpy
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.games.game import Outcome
from robosoccer.games.play import play
from robosoccer.policies.catalog import load_policy

GAME = "classic-keepaway"


def step(game, action):
    return game.step(np.full((1, game.spec.players), action))


def film(game):
    frames = []
    game.on_frame = lambda: frames.append(game.snapshot(0))
    return frames


@pytest.mark.parametrize(
    ("keepers", "takers", "size", "policy", "mean", "taken"),
    [
        (3, 2, 20, "hold", 2.98, 0.44),
        (3, 2, 20, "random", 5.60, 0.88),
        (3, 2, 20, "hand-coded", 15.64, 0.43),
        (3, 2, 20, "reference", 22.1, 0.47),
        (4, 3, 25, "random", 5.03, 0.87),
        (4, 3, 25, "hand-coded", 7.69, 0.48),
    ],
)
def test_episodes_last_and_end_as_on_the_real_server(keepers, takers, size, policy, mean, taken):
    game = make_game(GAME, worlds=128, keepers=keepers, takers=takers, size=size)
    episodes = play(game, load_policy(f"classic-keepaway/{policy}"), range(2000))
    assert np.mean([episode.duration_s for episode in episodes]) == approx(mean, rel=0.07)
    assert np.mean([episode.outcome == "taken" for episode in episodes]) == approx(taken, abs=0.12)


@pytest.mark.parametrize("policy", ["random", "hand-coded"])
def test_an_episode_depends_on_neither_batch_nor_history_nor_filming(policy):
    seeds = list(range(12))
    fresh = [play(make_game(GAME), load_policy(f"classic-keepaway/{policy}"), [seed])[0] for seed in seeds]
    assert len({episode.duration_s for episode in fresh}) > 6
    used = make_game(GAME, worlds=5)
    used.reset(range(5), range(100, 105))
    used.step(np.ones((5, 3), int))
    assert play(used, load_policy(f"classic-keepaway/{policy}"), seeds[::-1])[::-1] == fresh
    film(used)
    assert play(used, load_policy(f"classic-keepaway/{policy}"), seeds) == fresh


def test_a_hold_lasts_one_cycle_and_earns_it_for_those_who_have_decided(stage):
    game, turn = stage([0, 5, 9j], [-9 - 9j], ball=0.8)
    assert turn.deciding.tolist() == [[True, False, False]]
    assert turn.observation[0, 0, :4] == approx([0, 5, 9, 12.2])
    turn = step(game, 0)
    assert turn.deciding.tolist() == [[True, False, False]]
    assert turn.reward[0] == approx([0.1, 0, 0])
    assert (turn.team_reward[0], turn.terms[0, 0], turn.elapsed[0], turn.time[0]) == approx([0.1] * 4)


@pytest.mark.parametrize(("action", "receiver"), [(1, 2), (2, 1)])
def test_a_pass_goes_to_the_teammate_of_that_rank(stage, action, receiver):
    game, _ = stage([0, 9, 6j], [-9 - 9j], ball=0.5)
    turn = step(game, action)
    assert turn.deciding[0].argmax() == receiver
    assert turn.reward[0] == approx([turn.elapsed[0], 0, 0])
    assert step(game, 0).passes[0] == 1
    assert game.snapshot(0).kicks.tolist() == [1, 0, 0, 0]


def test_a_pass_is_repeated_without_asking_and_the_repeat_earns_nothing(stage):
    game, _ = stage([-7, 8], [-9 + 9j], ball=-8)  # behind the passer, who must tee it up first
    frames = film(game)
    turn = step(game, 1)
    assert [frame.activities[0] for frame in frames[:3]] == ["pass", "pass", "get open"]
    assert turn.deciding.tolist() == [[False, True]]
    assert turn.reward[0, 0] == approx(turn.elapsed[0] - 0.1)


def test_two_keepers_with_the_ball_decide_one_after_the_other_in_one_cycle(stage):
    game, turn = stage([-0.8, 0.9, 9j], [-9 - 9j], ball=0)
    assert turn.deciding.tolist() == [[True, False, False]]
    turn = step(game, 0)
    assert turn.deciding.tolist() == [[False, True, False]]
    assert (turn.elapsed[0], turn.time[0], turn.reward.sum()) == (0, 0, 0)
    assert step(game, 0).reward[0, :2].min() > 0


def test_a_keeper_holds_unasked_until_it_knows_where_everyone_is(stage):
    _, turn = stage([0, 5], [45], ball=0.8, size=100)
    assert turn.time[0] >= 0.5
    assert turn.observation[0, 0, 2] < 42


def test_an_episode_can_end_before_anyone_decides(stage):
    _, turn = stage([-9, -9j], [0.5], ball=0)
    assert (turn.outcome[0], turn.deciding.any(), turn.time[0]) == (Outcome.TAKEN, False, approx(0.5))
    assert turn.observation[0].any(axis=1).all()
    assert (turn.elapsed[0], turn.reward.sum()) == (0, 0)


def test_two_takers_chase_and_the_third_marks(stage):
    game, _ = stage([0, 9, 9j], [-5, -6j, -9 - 9j], ball=0.8)
    step(game, 0)
    assert game.snapshot(0).activities == ("hold", "get open", "get open", "intercept", "intercept", "mark")


def test_a_taker_leaves_the_ball_to_a_teammate_who_has_it(stage):
    game, _ = stage([-9, -9j], [0.5, 3], ball=0)
    assert game.snapshot(0).activities[2:] == ("hold", "watch")


def test_each_keeper_earns_the_cycles_since_it_last_acted():
    game, policy = make_game(GAME), load_policy("classic-keepaway/random")
    policy.join(game)
    frames, repeats = film(game), 0
    for seed in range(25):
        frames.clear()
        turn, earned, decided = game.reset([0], [seed]), np.zeros(3), {}
        policy.reset(np.array([0]), np.array([seed]))
        while True:
            now, over = len(frames) - 1, turn.outcome[0] != Outcome.PLAYING
            for keeper in [k for k in decided if over or turn.deciding[0, k]]:
                passing = sum(frame.activities[keeper] == "pass" for frame in frames[decided[keeper] + 2 :])
                assert earned[keeper] == approx(0.1 * (now - decided[keeper] - passing))
                earned[keeper], repeats = 0, repeats + passing
            if over:
                break
            decided[turn.deciding[0].argmax()] = now
            turn = game.step(policy.act(turn))
            earned += turn.reward[0]
        assert not earned.any()
        assert [frame.time for frame in frames] == approx(0.1 * np.arange(round(10 * turn.time[0]) + 1))
    assert repeats > 20


def test_a_taker_reported_at_five_metres_falls_on_either_side_of_five():
    game, seen = make_game(GAME, worlds=400), []
    turn = game.reset(range(400), range(400))
    while turn.deciding.any():
        seen.extend(turn.observation[turn.deciding][:, 3])
        turn = game.step(np.zeros((400, 3), int))
    fives = np.array(seen)[np.isclose(seen, 5)]
    assert 0 < np.mean(fives > 5) < 0.25


def test_the_time_limit_cuts_an_episode_short():
    episodes = play(make_game(GAME, time_limit=1.5), load_policy("classic-keepaway/hand-coded"), range(3))
    assert {(episode.outcome, episode.duration_s) for episode in episodes} == {("timeout", 1.5)}


@pytest.mark.parametrize(("keepers", "takers", "size"), [(2, 1, 8), (5, 4, 30), (11, 11, 9.4), (11, 11, 100)])
def test_any_allowed_teams_play_on_any_allowed_field(keepers, takers, size):
    game = make_game(GAME, worlds=4, keepers=keepers, takers=takers, size=size)
    episodes = play(game, load_policy("classic-keepaway/random"), range(12))
    assert {episode.outcome for episode in episodes} <= {"taken", "out"}
    assert game.state.observations.shape == (4, keepers, 4 * keepers + 2 * takers - 3)
    assert np.isfinite(game.state.observations).all()
    assert np.isfinite(game.state.scenes["position"]).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"keepers": 1}, "game.keepers: .* 2"),
        ({"takers": 0}, "game.takers: .* 1"),
        ({"keepers": 12}, "game.keepers: .* 11"),
        ({"size": 4.5}, "4.5 m is too small for 3 v 2; size must be at least 8$"),
        ({"size": 9, "keepers": 11, "takers": 11}, "too small for 11 v 11; size must be at least 9.4$"),
        ({"size": 101}, "game.size: .* 100"),
        ({"time_limit": 0}, "game.time_limit"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(RobosoccerError, match=message):
        make_game(GAME, **settings)


def test_the_fidelity_script_prints_its_tables_and_fails_on_a_miss(capsys):
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "classic_fidelity.py"))
    assert script["main"](["--episodes", "2", "--details"]) == 1  # two episodes cannot match every share of endings
    printed = capsys.readouterr().out
    assert "| 15.64 ± 11.07 (781) |" in printed
    assert "| Decisions per episode |" in printed
