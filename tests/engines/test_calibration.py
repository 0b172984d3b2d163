import pytest

from robosoccer.engines.fitting.fingerprint import differences, fingerprint
from robosoccer.engines.fitting.fit import fit_planar
from robosoccer.engines.planar.calibration import stored_calibration


def test_the_stored_fit_is_for_todays_robot_and_physics():
    assert differences(stored_calibration().physics, fingerprint()) == [], "stale: see docs/robot.md"


def test_a_small_fresh_fit_comes_out_near_the_stored_one():
    fresh, stored = fit_planar(share=0.1), stored_calibration()
    assert fresh.ball_slowing == pytest.approx(stored.ball_slowing, rel=0.03)
    assert fresh.kick_speeds == pytest.approx(stored.kick_speeds, rel=0.12)
    assert fresh.slip_spread == pytest.approx(stored.slip_spread, rel=0.5)
    assert fresh.foot_push == pytest.approx(stored.foot_push, abs=0.3)
    assert fresh.contact_distance == pytest.approx(stored.contact_distance, abs=0.05)
