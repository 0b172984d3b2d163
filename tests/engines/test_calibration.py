import json

import numpy as np
import pytest

import robosoccer
from robosoccer.core.errors import RobosoccerError
from robosoccer.engines.bullet import simulation
from robosoccer.engines.fitting.comparison import compare_drills
from robosoccer.engines.fitting.fingerprint import differences, fingerprint
from robosoccer.engines.fitting.fit import fit_planar
from robosoccer.engines.motions import Clip, Lie
from robosoccer.engines.planar.calibration import stored_calibration
from robosoccer.games.play import play


def test_the_stored_fit_is_for_todays_robot_and_physics():
    assert differences(stored_calibration().physics, fingerprint()) == [], "stale: see docs/robot.md"


def test_the_fingerprint_names_what_other_physics_changes(monkeypatch):
    monkeypatch.setitem(simulation._BALL_SURFACE, "rollingFriction", 1.2 * simulation._BALL_SURFACE["rollingFriction"])
    changed = differences(stored_calibration().physics, fingerprint())
    assert "roll" in changed and "walk" not in changed


def test_a_small_fresh_fit_comes_out_near_the_stored_one(monkeypatch):
    monkeypatch.setattr("robosoccer.engines.fitting.fit._EVALUATIONS", 3)
    fresh, stored = fit_planar(share=0.05), stored_calibration()
    assert fresh.ball_slowing == pytest.approx(stored.ball_slowing, rel=0.03)
    assert fresh.kick[0] == pytest.approx(stored.kick[0], rel=0.15)
    assert fresh.foot_push == pytest.approx(stored.foot_push, abs=0.4)
    assert fresh.half_depth == pytest.approx(stored.half_depth, abs=0.04)
    assert fresh.clip_endings[Clip.GET_UP_BACK][Lie.FEET] > 0.8
    assert np.abs(np.subtract(fresh.clip_points, stored.clip_points)).mean() < 0.01


def test_the_drills_show_up_a_twin_whose_ball_bounces_too_much():
    wrong = stored_calibration().model_copy(update={"foot_rebound": 0.9, "body_rebound": 0.9})
    fitted, bouncy = ({gap.situation: gap for gap in compare_drills(fit, 6)} for fit in (stored_calibration(), wrong))
    assert (
        bouncy["rebound: where the ball stops"].to_bullet[0] > 2 * fitted["rebound: where the ball stops"].to_bullet[0]
    )
    assert fitted["dive, get-up: where it ends"].to_bullet[0] < 0.15


def test_a_game_plays_with_the_fit_that_it_names(tmp_path):
    (tmp_path / "fit.json").write_text(stored_calibration().model_copy(update={"ball_slowing": 3.0}).as_text())
    goals = []
    for file in ("", str(tmp_path / "fit.json")):
        game = robosoccer.make_game("free-kick", "planar", 8, calibration=file)
        goals.append(
            sum(one.outcome == "goal" for one in play(game, robosoccer.load_policy("free-kick/joint"), range(8)))
        )
    assert goals[0] > 5 and goals[1] < 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: json.dumps(table)[:500], "truncated or damaged"),
        (lambda table: json.dumps(table | {"clip_points": table["clip_points"][1:]}), "clip_points must have"),
        (lambda table: json.dumps(table | {"ball_slowing": 0}), "ball_slowing"),
        (lambda table: json.dumps(table | {"version": 99}), "version"),
    ],
)
def test_a_broken_fit_is_refused_with_its_cause(tmp_path, change, message):
    (tmp_path / "fit.json").write_text(change(json.loads(stored_calibration().as_text())))
    with pytest.raises(RobosoccerError, match=message):
        stored_calibration(str(tmp_path / "fit.json"))
