import gymnasium
import pytest

import robosoccer  # noqa: F401

IDS = {"free-kick": "FreeKick", "keepaway": "Keepaway", "classic-keepaway": "ClassicKeepaway"}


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
    from robosoccer.envs import classic_keepaway_v0, free_kick_v0, keepaway_v0

    makers = dict(zip(IDS, (free_kick_v0.parallel_env, keepaway_v0.env, classic_keepaway_v0.env), strict=True))
    return lambda game, **options: makers[game](**options)
