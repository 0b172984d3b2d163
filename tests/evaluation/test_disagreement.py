import pytest

from robosoccer.cli.main import main
from robosoccer.engines.planar import engine
from robosoccer.engines.planar.calibration import stored_calibration
from robosoccer.evaluation.disagreement import compare_engines
from robosoccer.policies.catalog import load_policy


def gaps():
    policy = load_policy("free-kick/scripted")
    return {gap.situation: gap for gap in compare_engines(policy, policy.game, range(2)).gaps}


def test_the_report_is_quiet_for_the_fitted_twin_and_points_at_a_wrong_one(monkeypatch):
    fitted = gaps()
    assert fitted["walking: position"].to_bullet[0] < 0.03
    assert fitted["free roll: where it stops"].to_bullet[0] < 0.01

    sticky = stored_calibration().model_copy(update={"ball_slowing": 0.6})
    monkeypatch.setattr(engine, "stored_calibration", lambda: sticky)
    wrong = gaps()
    assert wrong["free roll: where it stops"].to_bullet[0] > 0.1
    assert wrong["walking: position"].to_bullet == pytest.approx(fitted["walking: position"].to_bullet, abs=0.01)


def test_calibrate_can_report_without_refitting(capsys):
    before = stored_calibration()
    assert main(["calibrate", "--report-only", "--episodes", "1"]) == 0
    assert "walking: heading" in capsys.readouterr().out
    assert stored_calibration() == before


def test_calibrate_refuses_a_game_with_one_engine_before_it_fits(capsys):
    assert main(["calibrate", "--policy", "classic-keepaway/hold"]) == 2
    assert "does not run on planar" in capsys.readouterr().err
