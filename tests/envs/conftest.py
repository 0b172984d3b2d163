import gymnasium
import pytest

import robosoccer

IDS = {"free-kick": "FreeKick", "keepaway": "Keepaway", "classic-keepaway": "ClassicKeepaway", "soccer": "Soccer"}


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)


@pytest.fixture
def team_env():
    """Make a game's Gymnasium environment, without wrappers."""
    made = []

    def make(game, **options):
        made.append(gymnasium.make(f"robosoccer/{IDS[game]}-v0", **options).unwrapped)
        return made[-1]

    yield make
    for env in made:
        env.close()


@pytest.fixture
def player_env():
    """Make a game's PettingZoo environment."""

    def make(game, **options):
        module = getattr(robosoccer.envs, f"{game.replace('-', '_')}_v0")
        turn_based = game.endswith("keepaway") and "control" not in options
        return (module.env if turn_based else module.parallel_env)(**options)

    return make
