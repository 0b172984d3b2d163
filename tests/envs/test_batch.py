import numpy as np
import pytest

import robosoccer
from robosoccer import RobosoccerError, make_batch
from robosoccer.games.play import finished_episode


def random_actions(batch, rng):
    return {
        side: rng.integers(spec.action_size, size=(batch.worlds, spec.players))
        if spec.discrete
        else rng.uniform(-1, 1, (batch.worlds, spec.players, spec.action_size))
        for side, spec in batch.specs.items()
    }


@pytest.mark.parametrize(
    ("game", "options", "sides"),
    [
        ("free-kick", {}, ("attack", "defence")),
        ("free-kick", {"side": "attack"}, ("attack",)),
        ("free-kick", {"against": "free-kick/defence-basic"}, ("attack",)),
        ("free-kick", {"against": "free-kick/joint"}, ("defence",)),
        ("soccer", {"side": "Both", "home": 3, "away": 1}, ("home", "away")),
        ("soccer", {"against": "soccer/chasers", "side": "away"}, ("away",)),
        ("keepaway", {}, ("keepers",)),
        ("classic-keepaway", {"engine": None}, ("keepers",)),
    ],
)
def test_sides_and_shapes(game, options, sides):
    batch = make_batch(game, **{"engine": "planar", "worlds": 3} | options)
    batch.reset(0)
    steps = batch.step(random_actions(batch, np.random.default_rng(0)))
    assert tuple(steps) == batch.sides == sides
    for side, step in steps.items():
        spec = batch.specs[side]
        assert step.observation.shape == (3, spec.players, spec.observation_size)
        assert step.reward.shape == step.deciding.shape == (3, spec.players)
        assert step.team_reward.shape == step.terminated.shape == step.truncated.shape == (3,)
        assert step.mask.shape == (3, spec.players, spec.action_size) if spec.discrete else step.mask is None
        assert step.seed.tolist() == [0, 1, 2] and len(step.state) == 3


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("keepaway", {"side": "both"}, "has its players already"),
        ("keepaway", {"side": "takers"}, "unless game.control is all"),
        ("soccer", {"side": "both", "against": "soccer/idle"}, "has its players already"),
        ("soccer", {"seed": 1}, "unknown setting 'seed'"),
    ],
)
def test_refusals(game, options, message):
    with pytest.raises(RobosoccerError, match=message):
        make_batch(game, "planar", **options)


@pytest.mark.parametrize(
    ("game", "teams", "settings"),
    [
        ("free-kick", {"attack": "free-kick/joint", "defence": "free-kick/defence-basic"}, {}),
        ("soccer", {"home": "soccer/chasers", "away": "soccer/roles"}, {"time_limit": 30}),
    ],
)
def test_two_policies_play_the_episodes_of_evaluate(game, teams, settings):
    batch = make_batch(game, "planar", 6, **settings)
    policies = {side: robosoccer.load_policy(name) for side, name in teams.items()}
    for side, policy in policies.items():
        policy.join(batch.games[side])
        policy.reset(np.arange(6), 10 + np.arange(6))
    steps, (first, second) = batch.reset(10), teams
    while steps[first].deciding.any():
        steps = batch.step({side: policy.act(steps[side].turn) for side, policy in policies.items()})
    played = robosoccer.evaluate(
        teams[first], engine="planar", episodes=6, seed=10, game=settings | {"against": teams[second]}
    )
    assert [finished_episode(steps[first].final, batch.specs[first], i, 10 + i) for i in range(6)] == list(
        played.episodes
    )
    assert (steps[second].truncated if game == "soccer" else steps[second].terminated).all()


def test_each_side_sees_the_truth_from_its_own_end():
    batch = make_batch("soccer", "planar", 2, home=1, away=2)
    home, away = batch.reset(0).values()
    truth = batch.game.state
    assert np.allclose(home.state[:, :2], truth.poses[:, 0, :2]) and np.allclose(home.state[:, -6:-4], truth.ball)
    assert np.allclose(away.state[:, :2], -truth.poses[:, 1, :2]) and np.allclose(away.state[:, -6:-4], -truth.ball)


@pytest.mark.parametrize(
    ("game", "engine"), [("free-kick", "planar"), ("soccer", "planar"), ("classic-keepaway", "classic")]
)
def test_an_automatic_reset_keeps_the_end_and_begins_the_next_episode(game, engine):
    batch, rng = make_batch(game, engine, 3, autoreset=True, time_limit=3), np.random.default_rng(0)
    alone, ends = make_batch(game, engine, time_limit=3), 0
    batch.reset(4), alone.reset(5)
    for _ in range(40):
        actions = random_actions(batch, rng)
        steps, expected = batch.step(actions), alone.step({side: own[1:2] for side, own in actions.items()})
        for name in ("final_observation", "final_state", "final_seed", "reward", "terminated", "truncated"):
            assert all(np.array_equal(getattr(steps[s], name)[1], getattr(expected[s], name)[0]) for s in steps), name
        if (first := steps[batch.sides[0]]).final.outcome[1]:
            expected, ends = alone.reset(first.seed[1]), ends + 1
            assert first.seed[1] != first.final_seed[1]
        for name in ("observation", "state", "deciding"):
            assert all(np.array_equal(getattr(steps[s], name)[1], getattr(expected[s], name)[0]) for s in steps), name
    assert ends >= 2


def test_some_worlds_can_be_reset():
    batch = make_batch("classic-keepaway", worlds=3)
    before = batch.reset([7, 7, 9])["keepers"]
    after = batch.reset(20, worlds=np.array([False, True, False]))["keepers"]
    assert (before.seed.tolist(), after.seed.tolist()) == ([7, 7, 9], [7, 21, 9])
    assert (before.state != after.state).any(axis=1).tolist() == [False, True, False]
    assert batch.reset(worlds=[2])["keepers"].seed[2] > 2**32


@pytest.mark.parametrize(
    "arguments", [{"seed": -1}, {"seed": 0.5}, {"seed": 2**63 - 1}, {"seed": [1]}, {"worlds": [2]}, {"worlds": "a"}]
)
def test_bad_resets(arguments):
    with pytest.raises(RobosoccerError, match=r"seed|worlds"):
        make_batch("classic-keepaway", worlds=2).reset(**arguments)


@pytest.mark.parametrize("against", [None, "free-kick/random"])
def test_a_mistake_changes_nothing(against):
    batch = make_batch("free-kick", "planar", 2, against=against)
    good = random_actions(batch, np.random.default_rng(0))
    with pytest.raises(RobosoccerError, match="call reset first"):
        batch.step(good)
    batch.reset(0)
    expected = batch.step(good)["defence"].state
    batch.reset(0)
    for bad in ({"attack": good["defence"]}, good["defence"], good | {"defence": good["defence"] * np.nan}):
        with pytest.raises(RobosoccerError, match=r"a dict with the keys|NaN"):
            batch.step(bad)
    assert np.array_equal(batch.step(good)["defence"].state, expected)
