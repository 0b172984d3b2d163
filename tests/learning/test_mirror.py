import numpy as np
import pytest

from robosoccer.games.catalog import make_game
from robosoccer.learning.collector import Transitions
from robosoccer.learning.mirror import Mirror
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import Seats, wire

SIDEWAYS = [1, 2, 4, 5, 7, 9, 11, 12]  # every y and heading in the state


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("features", ["raw", "egocentric"])
@pytest.mark.parametrize("wrapper", ["independent", "joint"])
def test_a_mirrored_transition_is_what_the_mirrored_pitch_would_give(wrapper, features, discrete):
    rng, game = np.random.default_rng(0), make_game("free-kick", "planar", 64)
    wiring = wire(game, TeamSettings(wrapper=wrapper, features=features, meta_state=2), discrete)
    seats, other_seats = Seats(wiring, game), Seats(wiring, game)
    turn, everyone = game.reset(np.arange(64), np.arange(64)), np.arange(seats.count)
    inputs, other_inputs = [], []
    for _ in range(2):
        states = rng.normal(0.0, 1.0, turn.observation.shape).astype(np.float32)
        inputs.append(seats.observe(turn._replace(observation=states.copy()), everyone))
        states[..., SIDEWAYS] *= -1
        other_inputs.append(other_seats.observe(turn._replace(observation=states), everyone))
    shape = (seats.count, wiring.output_size)
    outputs = rng.integers(shape[1], size=shape[0]) if discrete else rng.uniform(-1, 1, shape)

    seen = Mirror(wiring)(Transitions(everyone, inputs[0], outputs, everyone, inputs[1], everyone > 9))
    np.testing.assert_allclose([seen.inputs, seen.next_inputs], other_inputs, atol=1e-6)
    assert (seats.actions(everyone, seen.outputs) == seats.actions(everyone, outputs) * [1, 1, 1, -1, -1]).all()
