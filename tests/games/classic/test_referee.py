import numpy as np
import pytest

from robosoccer.core.streams import new_streams
from robosoccer.games.classic.referee import judge, line_up
from robosoccer.games.classic.state import BALL, MATCH
from robosoccer.games.game import Outcome

# Balls for a keeper at -1 and a taker at +1.
KEEPER, TAKER, BOTH, NEITHER = -1.5, 1.5, 0, 5j


def new_match(keepers, size=20):
    matches = np.zeros(1, MATCH)
    matches["keepers"], matches["size"], matches["last_cycle"] = keepers, size, 1000
    return matches[0]


@pytest.mark.parametrize(
    ("balls", "outcome"),
    [
        ([TAKER] * 4 + [KEEPER], Outcome.TAKEN),
        ([TAKER, NEITHER, BOTH, NEITHER, TAKER, BOTH, NEITHER], Outcome.TAKEN),
        ([TAKER] * 3 + [KEEPER] + [TAKER] * 4, Outcome.PLAYING),
        ([TAKER] * 4 + [10j], Outcome.OUT),
        ([9.99 + 9.99j, -10], Outcome.OUT),
    ],
)
def test_the_episode_ends_in_the_last_cycle_and_no_sooner(scene, balls, outcome):
    match, calls = new_match(1), []
    for ball in balls:
        judge(match, scene(-1, 1, ball))
        calls.append(match["outcome"])
    assert calls == [Outcome.PLAYING] * (len(balls) - 1) + [outcome]


def test_keepers_take_turns_in_three_corners_and_the_centre(scene):
    streams, firsts = new_streams(1), set()
    for _ in range(40):
        discs = scene(*[0] * 7)
        line_up(new_match(4, size=30), discs, streams, 0)
        places = discs["position"]
        first = np.argmin(abs(places[:4] - places[BALL]))
        firsts.add(first)
        by_slot = np.concatenate([np.roll(places[:4], -first), places[4:BALL]])
        offsets = by_slot - 13.5 * np.array([-1 - 1j, 1 - 1j, 1 + 1j, 0, -1 + 1j, -1 + 1j])
        assert (np.maximum(abs(offsets.real), abs(offsets.imag)) <= [1.5, 1.5, 1.5, 1, 1.5, 1.5]).all()
        assert places[BALL] == -11 - 11j
    assert firsts == {0, 1, 2, 3}
