import numpy as np
import pytest

from robosoccer.core.state import Placement
from robosoccer.games.catalog import make_match
from robosoccer.games.soccer.layout import COUNTS, DECISION_TIME, Own, Skill
from robosoccer.games.soccer.settings import SoccerSettings

OUT_OF_THE_WAY = [(-1, 1.7, 0), (-1, -1.7, 0), (1, 1.7, np.pi), (1, -1.7, np.pi)]


class Staged:
    """A 2 v 2, told from one side: `ours` and `theirs` are poses, and all places are in that side's frame."""

    def __init__(self, engine, side, ball=None, velocity=0j, ours=(), theirs=(), seed=0, **settings):
        self.match, self.side, self.sign = make_match(SoccerSettings(**settings), engine, 1), side, 1 - 2 * side
        poses = np.array([*ours, *OUT_OF_THE_WAY[len(ours) : 2], *theirs, *OUT_OF_THE_WAY[2 + len(theirs) :]], float)
        poses = np.roll(poses * [self.sign, self.sign, 1] + [0, 0, side * np.pi], 2 * side, axis=0)
        begin = self.match.task.start

        def start(worlds, seeds):
            begin(worlds, seeds)
            return Placement(poses[None], *(np.array([[self.sign * complex(z)]]).view(float) for z in (ball, velocity)))

        if ball is not None:
            self.match.task.start = start
        self.match.reset([0], [seed])
        self.turn, self.earned = self.match.turn(side), np.zeros(3)

    def play(self, seconds, ours=(), theirs=(), until=lambda: False):
        both = [[[*skills, Skill.WATCH, Skill.WATCH][:2]] for skills in (ours, theirs)]
        for _ in range(round(seconds / DECISION_TIME)):
            self.match.step(both[:: self.sign])
            self.turn = self.match.turn(self.side)
            self.earned += self.turn.terms[0]
            if until():
                break
        return self

    @property
    def ball(self):
        return self.sign * self.match.state.balls["position"][0]

    @property
    def places(self):
        return np.roll(self.sign * self.match.state.robots["position"][0], 2 * self.side)

    @property
    def restart(self):
        """1 while this side has a free kick, and -1 while the other has."""
        return np.sign(self.turn.observation[0, 0, Own.RESTART])

    def count(self, name):
        return self.turn.counts[0, COUNTS.index(name)]


@pytest.fixture(params=[0, 1], ids=["home", "away"])
def stage(request):
    """On the planar engine, once for each side."""
    return lambda *given, **named: Staged("planar", request.param, *given, **named)


@pytest.fixture(params=[("planar", 0), ("bullet", 1)], ids=["planar", "bullet"])
def stage_on_both_engines(request):
    return lambda *given, **named: Staged(*request.param, *given, **named)


@pytest.fixture
def stage_home():
    return lambda *given, **named: Staged("planar", 0, *given, **named)
