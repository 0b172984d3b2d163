"""The whole path learns: wiring, collector, learner, policy file."""

from robosoccer.games.catalog import make_game
from robosoccer.games.play import play, scores
from robosoccer.learning.config import load_config
from robosoccer.learning.trainer import train
from robosoccer.policies.catalog import load_policy


def test_a_short_run_keeps_the_ball_longer_than_random_and_untrained_keepers(tmp_path):
    game, possession = make_game("classic-keepaway", worlds=64), {}
    for name, steps in (("untrained", 1), ("trained", 25_000)):
        sizes = {"steps": steps, "validate_every": steps, "validation_episodes": 1, "test_episodes": 0}
        train(load_config("classic-keepaway/heterogeneous-paper", {"train": sizes}), tmp_path / name)
    for name in ("classic-keepaway/random", tmp_path / "untrained", tmp_path / "trained"):
        possession[name] = scores(play(game, load_policy(name), range(200)), game.spec).mean()
    assert possession.pop(tmp_path / "trained") > 1.25 * max(possession.values())


def test_a_short_run_earns_more_at_the_free_kick_than_random_play(tmp_path):
    changes = {
        "learner": {"layers": [32, 32], "batch": 64},
        "explore": {"warmup": 4000},
        "train": {"steps": 40_000, "updates_per_decision": 0.125, "validate_every": 4000, "validation_episodes": 1},
    }
    rows = train(load_config("free-kick/independent", changes), tmp_path).rows
    random, trained = (sum(row.terms.values()) - row.terms["goal"] for row in (rows[0], rows[-1]))
    assert rows[0].updates == 0
    assert trained > random + 1.0  # metres gained on the ball and with it
