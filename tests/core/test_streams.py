import numpy as np
import pytest

from robosoccer.core.streams import Purpose, bell, new_streams, normal, roll, seed_streams


def seeded(seeds, purpose=Purpose.START):
    streams = new_streams(len(seeds))
    seed_streams(streams, np.arange(len(seeds)), np.array(seeds), purpose)
    return streams


def test_a_stream_depends_on_its_seed_and_purpose_and_not_on_its_world():
    draws = roll(seeded([7, 8, 7]), np.arange(3), 5)
    assert (draws[0] == draws[2]).all()
    assert not np.isin(draws[0], draws[1]).any()
    assert not np.isin(draws[0], roll(seeded([7], Purpose.PHYSICS), np.arange(1), 5)).any()


@pytest.mark.parametrize("draw", [normal, bell])
def test_first_draws_of_neighbouring_seeds_are_standard(draw):
    streams = seeded(range(5000))
    values = np.array([draw(streams, world) for world in range(5000)])
    assert (values.mean(), values.std()) == pytest.approx((0, 1), abs=0.04)
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.04
