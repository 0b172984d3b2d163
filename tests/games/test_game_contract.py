"""What every game must do, on every engine."""

from contextlib import closing

import numpy as np
import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play
from robosoccer.games.registry import GAMES
from robosoccer.policies.catalog import load_policy

EVERY_GAME = [(name, engine) for name, entry in GAMES.items() for engine in entry.settings.engines]


def trace(game, policy, world, seed, steps=6):
    """The first observations of one episode, with the other worlds playing on beside it."""
    policy.join(game)
    seeds = np.where(np.arange(game.worlds) == world, seed, 99)
    turn = game.reset(np.arange(game.worlds), seeds)
    policy.reset(np.arange(game.worlds), seeds)
    seen = []
    while len(seen) < steps and turn.deciding[world].any():
        seen.append(turn.observation[world][turn.deciding[world]].tobytes())
        turn = game.step(policy.act(turn))
    return seen


@pytest.mark.parametrize(
    ("name", "engine", "changes"),
    [(*pair, {}) for pair in EVERY_GAME]
    + [(*pair, {"control": "all"}) for pair in EVERY_GAME if "keepaway" in pair[0]],
)
def test_an_episode_depends_on_its_seed_alone(name, engine, changes):
    policy, steps = load_policy(f"{name}/random"), 4 if engine == "bullet" else 30
    with closing(make_game(name, engine, **changes)) as alone, closing(make_game(name, engine, 2, **changes)) as pair:
        expected = trace(alone, policy, 0, 5, steps)
        assert trace(alone, policy, 0, 6, 2) != expected[:2]
        alone.on_frame = lambda: alone.snapshot(0)
        assert trace(alone, policy, 0, 5, steps) == expected
        assert trace(pair, policy, 1, 5, steps) == expected


@pytest.mark.parametrize(("name", "engine"), [pair for pair in EVERY_GAME if pair[1] != "bullet"])
def test_misuse_is_refused_in_words(name, engine):
    game, policy = make_game(name, engine, time_limit=5), load_policy(f"{name}/random")
    play(game, policy, [0])
    with pytest.raises(RobosoccerError, match="call reset first"):
        game.step(np.zeros((1, game.spec.players)))
    for worlds, seeds in [([1], [0]), ([0], [-1]), ([0], [0.5]), ([0], [1, 2])]:
        with pytest.raises(RobosoccerError, match=r"worlds must|seeds must|one seed for each"):
            game.reset(worlds, seeds)
    actions = policy.act(game.reset([0], [1]))
    with pytest.raises(RobosoccerError, match="must have shape"):
        game.step(actions[0])
    with pytest.raises(RobosoccerError, match="NaN"):
        game.step(actions * np.nan)
