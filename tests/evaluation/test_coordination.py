import numpy as np
import pytest

from robosoccer.evaluation.coordination import PassWatcher
from robosoccer.games.game import Snapshot


def watch(watcher, *moments):
    """Each moment is the receiver's x, the ball's x, the last touch and the attackers' kicks, a second apart."""
    for time, (receiver, ball, touch, kicks) in enumerate(moments):
        poses = np.array([[0.0, 0, 0], [receiver, 0, 0], [9, 9, 0]])
        watcher.see(Snapshot(time, poses, np.array([ball, 0, 0.05]), touch, np.array([*kicks, 0]), ()))
    watcher.end_episode()


def test_a_receiver_that_sets_off_early_differs_from_one_that_reacts():
    watcher = PassWatcher()
    watch(watcher, (4, 0, -1, (0, 0)), (2.5, 0, 0, (1, 0)), (2.1, 2, 0, (1, 0)), (2.1, 2.2, 1, (1, 1)))
    watch(watcher, (4, 0, -1, (0, 0)), (4, 0, 0, (1, 0)), (3, 2, 0, (1, 0)), (2.1, 2, 0, (1, 0)), (2.1, 2, 1, (1, 0)))
    assert watcher.receptions == [(1.5, 0.5, 2), (0.0, 2.0, 3)]
    assert watcher.measures() == pytest.approx(
        {"receiver_advance_m": 0.75, "receiver_gap_m": 1.25, "receiver_wait_s": 2.5}
    )


def test_a_nudge_or_a_ball_off_an_opponent_is_no_pass():
    watcher = PassWatcher()
    watch(watcher, (4, 0, -1, (0, 0)), (3, 0, 0, (0, 0)), (2, 2, 1, (0, 0)))
    watch(watcher, (4, 0, -1, (0, 0)), (3, 0, 0, (1, 0)), (3, 1, 2, (1, 0)), (2, 2, 1, (1, 0)))
    assert watcher.measures() == {}
