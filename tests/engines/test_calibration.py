import shutil

import pytest

from robosoccer.engines.fitting.fit import fit_planar
from robosoccer.engines.planar import calibration
from robosoccer.engines.planar.calibration import physics_hash, stored_calibration


def test_the_stored_fit_is_for_todays_robot_and_physics():
    assert stored_calibration().physics == physics_hash(), "stale: run `robosoccer calibrate`"


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("_SOLVER_ITERATIONS = 15", "_SOLVER_ITERATIONS = 16", True),
        ("spinningFriction", "contactDamping", True),
        ("# Two separate", "# Some separate", False),
        ("\nclass ", '\n"""Words."""\nclass ', False),
    ],
)
def test_the_hash_follows_the_physics_and_not_the_comments(tmp_path, monkeypatch, old, new, stale):
    today = physics_hash()
    for folder in ("core", "engines"):
        shutil.copytree(calibration._PACKAGE / folder, tmp_path / folder)
    world = tmp_path / "engines" / "bullet" / "world.py"
    assert old in world.read_text()
    world.write_text(world.read_text().replace(old, new))
    monkeypatch.setattr(calibration, "_PACKAGE", tmp_path)
    assert (physics_hash() != today) == stale


def test_a_small_fresh_fit_comes_out_near_the_stored_one():
    fresh, stored = fit_planar(share=0.1), stored_calibration()
    assert fresh.ball_slowing == pytest.approx(stored.ball_slowing, rel=0.03)
    assert fresh.kick_speeds == pytest.approx(stored.kick_speeds, rel=0.12)
    assert fresh.slip_spread == pytest.approx(stored.slip_spread, rel=0.5)
    assert fresh.foot_push == pytest.approx(stored.foot_push, abs=0.3)
    assert fresh.contact_distance == pytest.approx(stored.contact_distance, abs=0.05)
