"""A study never pools trials that unlike code or physics played."""

import json
import sys

import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.engines.planar.calibration import stored_calibration
from robosoccer.games import provenance
from robosoccer.games.registry import game_settings
from robosoccer.tuning.search import tune
from robosoccer.tuning.study import read_study

SPACE = {"learner.gamma": {"low": 0.5, "high": 1.0}}


@pytest.fixture
def write_plugin(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(body):
        (tmp_path / "study_opponents.py").write_text(f"def play(state, command):\n    {body}\n")
        sys.modules.pop("study_opponents", None)

    yield write
    sys.modules.pop("study_opponents", None)


@pytest.fixture(autouse=True)
def untrained(pretend):
    pretend(lambda config: config.learner.gamma)


def test_a_study_records_its_metric_and_simulator(tiny, tmp_path, monkeypatch):
    tune(tiny, tmp_path, space=SPACE, trials=1)
    study = read_study(tmp_path)
    assert (study.record.metric.name, study.record.provenance.engine) == ("possession", "classic")
    monkeypatch.setattr(provenance, "_probe", lambda *_: (1.0,))
    with pytest.raises(RobosoccerError, match="the classic simulator changed"):
        tune(tiny, tmp_path, space=SPACE, trials=2)
    assert read_study(tmp_path) == study


@pytest.mark.parametrize("searched", [False, True])
def test_an_edited_plugin_is_refused(tmp_path, write_plugin, searched):
    name = "study_opponents:play"
    options = {"space": SPACE | {"game.opponents": ["", name]} if searched else SPACE}
    options["overrides"] = {} if searched else {"game.opponents": name}
    write_plugin("pass")
    for trials in (1, 2):
        tune("free-kick/joint", tmp_path / "study", trials=trials, **options)
    write_plugin("command.walk[:, 2:] = 0.0")
    with pytest.raises(RobosoccerError, match=r"the source of game\.opponents changed"):
        tune("free-kick/joint", tmp_path / "study", trials=3, **options)


def test_a_calibration_that_changes_meanwhile_stops_the_study_and_fails_no_trial(tmp_path, pretend):
    file, fit = tmp_path / "fit.json", stored_calibration()
    file.write_text(fit.as_text())
    changed = fit.model_copy(update={"ball_slowing": 1.1 * fit.ball_slowing}).as_text()
    pretend(lambda config: file.write_text(changed))
    for _ in range(2):  # while it runs, and when it is continued
        with pytest.raises(RobosoccerError, match="the calibration changed"):
            tune(
                "free-kick/joint", tmp_path / "study", space=SPACE, trials=2, overrides={"game.calibration": str(file)}
            )
    assert [trial.state for trial in read_study(tmp_path / "study").record.trials] == ["complete", "waiting"]


def test_a_study_without_a_record_counts_as_the_first_releases(tiny, tmp_path, monkeypatch):
    tune(tiny, tmp_path, space=SPACE, trials=1)
    record = json.loads((tmp_path / "study.json").read_text())
    first = {key: value for key, value in record.items() if key not in ("provenance", "others", "metric")}
    (tmp_path / "study.json").write_text(json.dumps(first | {"version": 1}))
    (tmp_path / ".robosoccer").unlink()
    assert read_study(tmp_path).metric.name == "possession"
    with pytest.raises(RobosoccerError, match="the classic simulator changed"):
        tune(tiny, tmp_path, space=SPACE, trials=2)
    then = provenance.first_release(game_settings({"name": "classic-keepaway"}), "classic")
    monkeypatch.setattr(provenance, "_probe", lambda *_: then.simulator)
    assert tune(tiny, tmp_path, space=SPACE, trials=2).best_path == tmp_path / "best.toml"
    assert not (tmp_path / "trials-2.csv").exists()
