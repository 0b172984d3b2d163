"""Soccer through the features that were not written for it."""

import robosoccer
from tests.learning.test_self_play import small
from tests.learning.tiny_runs import SIZES


def possession(state, turn):
    return turn.reward + 0.01


def test_dqn_learns_against_a_pool_and_its_team_exports_and_enters_a_league(tmp_path):
    config = {"game": {"name": "soccer", "time_limit": 3}, "team": {"features": "mirrored"}, "train": SIZES}
    config |= {"learner": {"algorithm": "dqn", "layers": [8]}, "pool": {"opponents": ["soccer/idle", "soccer/random"]}}
    run = robosoccer.train(config, tmp_path / "run", overrides={"train.n_step": 3})
    assert run.finished and run.rows[-1].updates > 0
    assert robosoccer.export_onnx(run.folder, tmp_path / "team.onnx").stat().st_size
    cup = robosoccer.league([run.folder, "soccer/idle"], tmp_path / "cup", episodes=1, engine="planar")
    assert len(cup.matches) == 2


def test_self_play_learns_from_a_users_reward(tmp_path):
    run = robosoccer.train(small(game={"reward": f"{__name__}:possession"}), tmp_path)
    assert run.finished and set(run.rows[-1].terms) == {"custom"}


def test_self_play_is_tuned_and_then_scored_at_other_sizes(tmp_path):
    quick = {"tune.episodes": 2, "tune.finalists": 1, "tune.final_seeds": 1}
    space = {"train.teacher": ["soccer/roles", ""]}
    study = robosoccer.tune(small(), tmp_path / "study", trials=2, steps=120, space=space, overrides=quick)
    scoring = {"engine": "planar", "episodes": 2, "game": {"home": 3}, "against": ["soccer/idle", "soccer/counter"]}
    variants = [{"name": "tuned"}, {"name": "roles", "policy": "soccer/roles"}]
    design = {"preset": str(study.best_path), "variants": variants, "scorings": [scoring]}
    found = robosoccer.experiment(design, tmp_path / "out", seeds=1)
    assert [len(result.scores) for result in found.results] == [2, 2]
    assert not any(found.notes.values())
