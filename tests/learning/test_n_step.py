import numpy as np
import pytest

from robosoccer.games.catalog import make_game
from robosoccer.learning.algorithm import Transitions
from robosoccer.learning.n_step import NStepReturns
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import wire


def joined(*steps):
    """Feed steps of (agent, number, reward, ending) to chains of 3 with gamma 0.5. A decision's input is its number."""
    game = make_game("classic-keepaway")
    chains, found = NStepReturns(wire(game, TeamSettings(), True), 3, 3, 0.5), []
    for agent, number, reward, ending in steps:
        inputs = np.full((1, 13), number, np.float32)
        parts = [agent], inputs, [number % 3], [reward], inputs + 1, [ending == "taken"], [ending != ""]
        done = chains.join(Transitions(*map(np.array, parts)))
        assert (done.outputs == done.inputs[:, 0] % 3).all()
        found += zip(done.agents, done.inputs[:, 0], done.rewards, done.next_inputs[:, 0], done.terminal, strict=True)
    return sorted(found)


def test_interleaved_agents_keep_their_own_discounted_sums():
    steps = [(0, 0, 1, ""), (1, 10, 100, ""), (0, 1, 2, ""), (0, 2, 4, ""), (0, 3, 8, "taken"), (1, 11, 200, "taken")]
    assert joined(*steps) == [
        (0, 0, 1 + 1 + 1, 3, False),
        (0, 1, 2 + 2 + 2, 4, True),
        (0, 2, 4 + 4, 4, True),
        (0, 3, 8, 4, True),
        (1, 10, 100 + 100, 12, True),
        (1, 11, 200, 12, True),
    ]


@pytest.mark.parametrize(
    ("ending", "first_episode"), [("cap", []), ("taken", [(0, 0, 2, 2, True), (0, 1, 2, 2, True)])]
)
def test_no_chain_reaches_into_the_next_episode(ending, first_episode):
    steps = [(0, 0, 1, ""), (0, 1, 2, ending), (0, 20, 4, ""), (0, 21, 8, ""), (0, 22, 16, "cap")]
    assert joined(*steps) == [*first_episode, (0, 20, 12, 23, False)]
