import numpy as np
import pytest

from robosoccer.games.catalog import make_game
from robosoccer.games.classic import cycle
from robosoccer.games.classic.state import BALL, BELIEF, DISC
from robosoccer.games.keepaway.choices import SCRIPTED


@pytest.fixture
def scene():
    """Builds a true scene from the players' positions and the ball's. Everyone is at rest, facing +x."""

    def build(*positions, dtype=DISC):
        discs = np.zeros(len(positions), dtype)
        discs["position"], discs["heading"] = positions, 1
        return discs

    return build


@pytest.fixture
def believed(scene):
    """Builds beliefs in which everything is known."""

    def build(*positions):
        beliefs = scene(*positions, dtype=BELIEF)
        beliefs["known"] = True
        return beliefs

    return build


@pytest.fixture
def stage(monkeypatch):
    """Starts a one-world game from given places, with no blind cycles. Returns the game and its first turn."""

    def start(keepers, takers, ball, ball_velocity=0j, seed=0, **settings):
        def begin(state, worlds):
            cycle.begin(state, worlds)
            state.scenes["position"][0] = [*keepers, *takers, ball]
            state.scenes["heading"] = 1
            state.scenes["velocity"][0, BALL] = ball_velocity
            state.beliefs[...] = 0
            state.players[...] = 0
            state.players["blind_phase"], state.players["move"] = -1, SCRIPTED
            cycle.look_around(state, 0)

        monkeypatch.setattr("robosoccer.games.classic.game.begin", begin)
        game = make_game("classic-keepaway", keepers=len(keepers), takers=len(takers), **settings)
        return game, game.reset([0], [seed])

    return start
