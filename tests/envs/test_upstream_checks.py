"""Gymnasium's and PettingZoo's own checks. A warning from them counts as a failure."""

import warnings

import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from robosoccer.envs import free_kick_v0, keepaway_v0, soccer_v0

pytestmark = pytest.mark.filterwarnings("error", "ignore:cannot open a window")

NAO_ENGINES = ["bullet", "planar"]
KEEPAWAYS = [("keepaway", "bullet"), ("keepaway", "planar"), ("classic-keepaway", "classic")]


def limit(engine):
    """Short episodes on the slow engine, so that the checks reach their ends."""
    return {"engine": engine, "time_limit": 6} if engine == "bullet" else {"engine": engine}


@pytest.mark.parametrize(("game", "engine"), [("free-kick", "bullet"), ("free-kick", "planar"), *KEEPAWAYS])
def test_check_env(team_env, game, engine):
    check_env(team_env(game, engine=engine))


@pytest.mark.parametrize("engine", NAO_ENGINES)
def test_soccer(team_env, engine):
    options = {"engine": engine, "time_limit": 1.5 if engine == "bullet" else 20}
    check_env(team_env("soccer", **options))
    parallel_api_test(soccer_v0.parallel_env(**options))
    parallel_seed_test(lambda: soccer_v0.parallel_env(**options))
    api_test(soccer_v0.env(**options))
    seed_test(lambda: soccer_v0.env(**options))


@pytest.mark.parametrize(
    ("game", "options"), [("free-kick", {"side": "defence"}), ("soccer", {"home": 1, "away": 3, "time_limit": 10})]
)
def test_other_sides_and_sizes(team_env, player_env, game, options):
    check_env(team_env(game, engine="planar", **options))
    parallel_api_test(player_env(game, engine="planar", **options))


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("free-kick", {"features": "egocentric", "discrete": True}),
        ("keepaway", {"features": "scaled", "meta_state": 2}),
        ("soccer", {"features": "mirrored", "time_limit": 5, "home": 5}),
    ],
)
def test_with_features(team_env, player_env, game, options):
    warnings.filterwarnings("ignore", ".*(infinity|all zeros)")  # features have no bounds, and waiting keepers none yet
    check_env(team_env(game, engine="planar", **options))
    players = player_env(game, engine="planar", **options)
    (api_test if players.turn_based else parallel_api_test)(players)


def test_both_sides_of_the_free_kick():
    parallel_api_test(free_kick_v0.parallel_env(engine="planar", side="both"))
    with pytest.warns(UserWarning, match="different"):  # a defender sees other things than an attacker
        api_test(free_kick_v0.env(engine="planar", side="both"))
    seed_test(lambda: free_kick_v0.env(engine="planar", side="both"))


@pytest.mark.parametrize("engine", NAO_ENGINES)
def test_the_parallel_free_kick(engine):
    parallel_api_test(free_kick_v0.parallel_env(**limit(engine)))
    parallel_seed_test(lambda: free_kick_v0.parallel_env(**limit(engine)))


@pytest.mark.parametrize("engine", NAO_ENGINES)
def test_the_turn_based_free_kick(engine):
    api_test(free_kick_v0.env(**limit(engine)))
    seed_test(lambda: free_kick_v0.env(**limit(engine)))


@pytest.mark.parametrize(("game", "engine"), KEEPAWAYS)
def test_keepaway(player_env, game, engine):
    api_test(player_env(game, **limit(engine)))
    seed_test(lambda: player_env(game, **limit(engine)))


@pytest.mark.parametrize(("game", "engine"), KEEPAWAYS)
def test_keepaway_where_every_keeper_decides(team_env, player_env, game, engine):
    options = {"engine": engine, "time_limit": 2 if engine == "bullet" else 20, "control": "all"}
    check_env(team_env(game, **options))
    parallel_api_test(player_env(game, **options))
    parallel_seed_test(lambda: player_env(game, **options))


def test_keepers_and_takers_as_agents():
    parallel_api_test(keepaway_v0.parallel_env(engine="planar", side="both"))
    api_test(keepaway_v0.env(engine="planar", control="all"))
