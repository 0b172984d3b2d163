"""Policies as variants, and as the opponents of scorings."""

import csv
from pathlib import Path

import pytest
import tomli_w

import robosoccer
from robosoccer.cli.main import main
from robosoccer.core.errors import RobosoccerError
from robosoccer.experiments.design import read_design
from robosoccer.games.registry import game_settings

PLANAR = {"engine": "planar", "episodes": 20}
QUICK = {"steps": 300, "worlds": 8, "validate_every": 150, "validation_episodes": 2, "test_episodes": 0}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("paper").mkdir()


def saved(name, path, trained=None, **game):
    policy = robosoccer.load_policy(name)
    policy.game = game_settings(policy.game.model_dump() | game)
    policy.provenance = {"config": {"game": trained or {}}}
    policy.save(Path(path))
    return path


def summary(out):
    with Path(out, "summary.csv").open(newline="", encoding="utf-8") as lines:
        return {(row["variant"], row["scoring"]): row for row in csv.DictReader(lines)}


def test_ppo_trains_on_either_side_and_every_attack_meets_every_defence(capsys):
    defence = {"preset": "free-kick/mappo", "game": {"against": "free-kick/shoot"}, "train": QUICK}
    defence |= {"variants": [{"name": "D", "learner": {"layers": [8]}}], "scorings": [PLANAR]}
    robosoccer.experiment(defence, "paper/defence", seeds=1)
    assert "Stop rate" in robosoccer.report("paper/defence").read_text(encoding="utf-8")

    attacks = {"shoot": "free-kick/shoot", "mine": Path(saved("free-kick/joint", "paper/Mine.safetensors")).name}
    defences = ["free-kick/defence-basic", "defence/runs/d/seed-0"]
    design = {"seeds": 1, "variants": [{"name": name, "policy": policy} for name, policy in attacks.items()]}
    Path("paper/all.toml").write_text(tomli_w.dumps(design | {"scorings": [PLANAR | {"against": defences}]}))
    assert main(["experiment", "paper/all.toml", "--out", "out"]) == 0
    rows, lines = summary("out"), capsys.readouterr().out.splitlines()
    assert len(rows) == 4 and lines[1].split() == ["Variant", "Runs", *defences]
    for name, against in zip(defences, [defences[0], f"paper/{defences[1]}"], strict=True):
        alone = robosoccer.evaluate("paper/Mine.safetensors", against=against, **PLANAR)
        found = [float(rows["mine", name][key]) for key in ("mean", "low", "high")]
        assert found == pytest.approx([alone.score, *alone.interval])
        assert "{:.2f} ({:.2f} to {:.2f})".format(*found) in lines[3]


def test_policies_from_elsewhere_are_a_run_each_and_a_changed_file_is_played_again(capsys):
    files = [saved(f"free-kick/{name}", f"{name}.safetensors") for name in ("joint", "independent")]
    design = {"variants": [{"name": "theirs", "policy": files}], "scorings": [PLANAR]}
    scores = [robosoccer.evaluate(file, seed=20 * seed, **PLANAR).score for seed, file in enumerate(files)]
    assert robosoccer.experiment(design, "out").values("theirs", "planar") == scores
    assert [(row["runs"], row["note"]) for row in summary("out").values()] == [("2", "")]
    policy = robosoccer.load_policy(files[1])
    for weight, _ in (layers[-1] for layers in policy.weights.models):
        weight[:] = 0
    policy.save(Path(files[1]))
    broken = robosoccer.evaluate(files[1], seed=20, **PLANAR).score
    assert broken < 0.5 < scores[1]
    assert robosoccer.experiment(design, "out").values("theirs", "planar") == [scores[0], broken]
    assert "the policy's weights" in capsys.readouterr().err


def test_runs_that_tie_without_a_goal_claim_nothing():
    design = {"game": {"time_limit": 1}, "variants": [{"name": "a", "policy": "soccer/idle"}], "scorings": [PLANAR]}
    robosoccer.experiment(design, "out", seeds=2)
    assert [(row["mean"], row["low"], row["high"]) for row in summary("out").values()] == [("0.5", "0", "1")]


def test_a_baseline_plays_the_game_of_a_policy_file():
    variants = [{"name": "shoot", "policy": "free-kick/shoot"}]
    variants.append({"name": "mine", "policy": saved("free-kick/joint", "mine.safetensors", defender=False)})
    variants.append({"name": "joint", "policy": "free-kick/joint"})
    found = robosoccer.experiment({"variants": variants, "scorings": [PLANAR]}, "out", seeds=1)
    assert not any(variant.game["defender"] for variant in found.record.variants)
    assert [row["trained_with"] for row in summary("out").values()] == ["", "", "defender true"]


@pytest.mark.parametrize("key", ["opponents", "task"])
def test_a_policy_with_its_own_game_is_refused_until_one_is_named(key):
    design = {"variants": [{"name": "a", "policy": saved("free-kick/joint", "a.safetensors", {key: "mine:own"})}]}
    with pytest.raises(RobosoccerError, match=f"--game.{key} mine:own"):
        read_design(design, None, None, {})
    [variant] = read_design(design, None, None, {f"game.{key}": ""}).record.variants
    assert variant.trained_with == {key: "mine:own"}


def test_a_scorings_opponent_takes_the_place_of_the_users_own():
    design = {"preset": "free-kick/joint", "game": {"opponents": "mine:own"}, "variants": [{"name": "a"}]}
    record = read_design(design | {"scorings": [{"against": "free-kick/defence-basic"}]}, None, None, {}).record
    played = record.scorings[0].settings(game_settings(record.variants[0].game))
    assert (played.against, played.opponents) == ("free-kick/defence-basic", "")


@pytest.mark.parametrize(
    ("variant", "scoring", "cause"),
    [
        ({"preset": "free-kick/joint"}, {"against": "free-kick/shoot"}, "plays the attack"),
        ({"preset": "free-kick/joint"}, {"against": "soccer/idle"}, "not for free-kick"),
        ({"preset": "free-kick/joint"}, {"against": "gone.safetensors"}, "no policy file"),
        ({"preset": "free-kick/joint"}, {"against": "a", "game": {"against": "b"}}, "given twice"),
        ({"preset": "soccer/self-play", "learner": {"encoder": []}}, {"game": {"home": 3}}, "another game.home"),
        ({"policy": "gone.safetensors"}, {}, "no policy file"),
        ({"policy": ["free-kick/joint", "free-kick/joint"]}, {}, "two are the same"),
        ({"policy": ["free-kick/joint", "free-kick/defence-basic"]}, {}, "different games"),
        ({"policy": "keepaway/homogeneous"}, {"game": {"keepers": 4, "size": 6}}, "keepaway/homogeneous is"),
    ],
)
def test_who_cannot_play_is_refused_before_anything_trains(refused, variant, scoring, cause):
    Path("e.toml").write_text(tomli_w.dumps({"variants": [{"name": "a"} | variant], "scorings": [scoring]}))
    assert cause in refused("experiment", "e.toml", "--out", "out") and not Path("out").exists()
