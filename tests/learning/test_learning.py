"""The whole path learns: wiring, collector, learner, policy file."""

import re
from pathlib import Path

import pytest

from robosoccer.cli.main import main
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play, scores
from robosoccer.learning.config import load_config
from robosoccer.learning.trainer import train
from robosoccer.policies.catalog import load_policy
from tests.learning.tiny_runs import SIZES, results, stop


def test_a_short_run_keeps_the_ball_longer_than_random_and_untrained_keepers(tmp_path):
    game, possession = make_game("classic-keepaway", worlds=64), {}
    for name, steps in (("untrained", 1), ("trained", 25_000)):
        sizes = {"steps": steps, "validate_every": steps, "validation_episodes": 1, "test_episodes": 0}
        train(load_config("classic-keepaway/heterogeneous-paper", {"train": sizes}), tmp_path / name)
    for name in ("classic-keepaway/random", tmp_path / "untrained", tmp_path / "trained"):
        possession[name] = scores(play(game, load_policy(name), range(200)), game.spec).mean()
    assert possession.pop(tmp_path / "trained") > 1.25 * max(possession.values())


@pytest.fixture(scope="module", params=[("joint", 150_000), ("mappo", 300_000)], ids=["ddpg", "ppo"])
def short_run(request, tmp_path_factory):
    preset, steps = request.param
    sizes = {"steps": steps, "worlds": 128, "validate_every": steps // 3, "validation_episodes": 200}
    config = load_config(f"free-kick/{preset}", {"game.defender": False, "train": sizes})
    return train(config, tmp_path_factory.mktemp("run"))


def test_a_short_run_learns_to_score_past_the_keeper(short_run):
    game = make_game("free-kick", "planar", 200, defender=False)
    random, trained = (
        [episode.outcome for episode in play(game, load_policy(name), range(200))].count("goal")
        for name in ("free-kick/random", short_run.folder)
    )
    assert random < 30 and trained > 100


def assert_fine_tunes_gently(config, policy, out):
    sizes = {"validate_every": config.train.steps // 4, "validation_episodes": 200, "keep": "last", "final_rate": 1}
    first, *later = train(load_config(config, {"train": sizes}), out, init=policy).rows
    assert min(row.validation_score for row in later) > 0.85 * first.validation_score
    assert (load_policy(out).arrays["0.0.weight"] != load_policy(policy).arrays["0.0.weight"]).any()


def test_fine_tuning_moves_a_runs_team_and_keeps_its_skill(short_run, tmp_path):
    config = load_config(
        short_run.config, {"train.steps": short_run.config.train.steps // 2, "learner.critic_warmup": 60}
    )
    assert_fine_tunes_gently(config, short_run.folder, tmp_path)


@pytest.mark.parametrize(
    ("preset", "policy", "changes"),
    [
        ("free-kick/joint", "free-kick/joint", {"train.steps": 100_000}),
        ("free-kick/independent", "free-kick/independent", {"train.steps": 60_000, "learner.algorithm": "td3"}),
        (
            "free-kick/joint",
            "free-kick/joint",
            {"train.steps": 6000, "learner": {"algorithm": "sac", "critic_warmup": 200}},
        ),
        ("keepaway/homogeneous", "keepaway/homogeneous", {"train.steps": 60_000}),
    ],
    ids=["ddpg", "td3", "sac", "dqn"],
)
def test_fine_tuning_moves_a_built_in_team_and_keeps_its_skill(tmp_path, preset, policy, changes):
    assert_fine_tunes_gently(load_config(preset, changes), policy, tmp_path)


def test_the_manuals_own_algorithm_learns_and_resumes_exactly(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/learners.md").read_text(encoding="utf-8")
    code, command = re.search(r"```python\n(# online_q\.py\n.*?)```\s*```sh\nrobosoccer (.*?)\n", page, re.S).groups()
    (tmp_path / "online_q.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert main([*command.split(), "--out", "whole", "--train.validation_episodes", "20"]) == 0
    game = make_game("classic-keepaway", worlds=64)
    random, trained = (
        scores(play(game, load_policy(name), range(200)), game.spec).mean()
        for name in ("classic-keepaway/random", "whole")
    )
    assert trained > 1.25 * random

    config = load_config("whole/config.toml", {"train": SIZES})
    train(config, "short")
    with pytest.raises(KeyboardInterrupt, match=r"--learner\.algorithm online_q:OnlineQ"):
        train(config, "stopped", on_validation=stop)
    assert main(["train", "--resume", "stopped"]) == 2
    assert main(["train", "--resume", "stopped", "--learner.algorithm", "online_q:OnlineQ"]) == 0
    assert results(tmp_path / "stopped") == results(tmp_path / "short")
