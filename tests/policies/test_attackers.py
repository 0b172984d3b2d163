import pytest

from robosoccer.games.catalog import make_game
from robosoccer.games.play import play, scores
from robosoccer.policies.catalog import load_policy


@pytest.mark.parametrize(("name", "low", "high"), [("random", 0, 0.1), ("shoot", 0, 0.1), ("scripted", 0.8, 1)])
def test_only_a_pass_beats_the_defence(name, low, high):
    game = make_game("free-kick", "planar", 64)
    assert low <= scores(play(game, load_policy(f"free-kick/{name}"), range(500)), game.spec).mean() <= high


def test_articulated_robots_pass_and_score():
    episodes = play(make_game("free-kick"), load_policy("free-kick/scripted"), range(8))
    assert sum(episode.outcome == "goal" and episode.passes > 0 for episode in episodes) >= 5
