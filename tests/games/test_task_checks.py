import numpy as np
import pytest

from robosoccer import RobosoccerError
from robosoccer.core.state import Placement
from robosoccer.games.task_checks import check_placement

START = Placement(np.zeros((3, 1, 3)), np.ones((3, 2)))


@pytest.mark.parametrize("velocity", [None, np.ones((3, 2))])
def test_a_start_may_have_a_still_ball_or_a_rolling_one(velocity):
    check_placement(START._replace(ball_velocity=velocity), 3, 1)


@pytest.mark.parametrize(
    ("velocity", "cause"), [(np.ones(2), "ball_velocity must have shape"), (np.full((3, 2), np.nan), "NaN")]
)
def test_a_start_whose_ball_has_no_proper_velocity_is_refused(velocity, cause):
    with pytest.raises(RobosoccerError, match=cause):
        check_placement(START._replace(ball_velocity=velocity), 3, 1)
