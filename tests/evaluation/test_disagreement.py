import pytest

from robosoccer.cli.main import main
from robosoccer.engines.fitting import fit
from robosoccer.engines.planar.calibration import CALIBRATION_FILE, stored_calibration
from robosoccer.evaluation.disagreement import compare_engines
from robosoccer.policies.catalog import load_policy

STICKY = stored_calibration().model_copy(update={"ball_slowing": 0.6})


def gaps(name, episodes, **settings):
    policy = load_policy(name)
    report = compare_engines(policy, policy.game.model_copy(update=settings), range(episodes))
    return {gap.situation: gap for gap in report.gaps}


def test_the_report_is_quiet_for_the_fitted_twin_and_points_at_a_wrong_one(tmp_path):
    fitted = gaps("free-kick/scripted", 2)
    assert fitted["walking: position"].to_bullet[0] < 0.03
    assert fitted["free roll: where it stops"].to_bullet[0] < 0.01

    (tmp_path / "fit.json").write_text(STICKY.as_text())
    wrong = gaps("free-kick/scripted", 2, calibration=str(tmp_path / "fit.json"))
    assert wrong["free roll: where it stops"].to_bullet[0] > 0.1
    assert wrong["walking: position"].to_bullet == pytest.approx(fitted["walking: position"].to_bullet, abs=0.01)


def test_calibrate_can_report_without_refitting(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.fit").write_text(STICKY.model_copy(update={"physics": STICKY.physics | {"dive": 9.0}}).as_text())
    assert main(["calibrate", "--report-only", "--calibration", "old.fit", "--episodes", "1", "--trials", "1"]) == 0
    out = capsys.readouterr().out
    assert "walking: heading" in out and "dive, get-up" in out and "has changed since, in its dive\n" in out
    assert not list(tmp_path.glob("*.json"))


def test_calibrate_writes_where_it_is_told_and_spares_other_files(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fit, "fit_planar", lambda on_trial: STICKY)
    installed = CALIBRATION_FILE.read_bytes()
    assert main(["calibrate", "--episodes", "1", "--out", "fit.json"]) == 0
    assert "--game.calibration fit.json" in capsys.readouterr().out
    assert stored_calibration("fit.json") == STICKY and CALIBRATION_FILE.read_bytes() == installed

    (tmp_path / "mine.json").write_text("mine")
    for out in ("mine.json", "nowhere/fit.json"):
        assert main(["calibrate", "--out", out]) == 2
        assert out in capsys.readouterr().err
    assert (tmp_path / "mine.json").read_text() == "mine"


def test_calibrate_refuses_a_game_with_one_engine_before_it_fits(capsys):
    assert main(["calibrate", "--policy", "classic-keepaway/hold"]) == 2
    assert "does not run on planar" in capsys.readouterr().err
