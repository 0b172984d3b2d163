import numpy as np
import pytest

from robosoccer.learning.learners.mlp.network import new_network
from robosoccer.learning.learners.mlp.optimizers import adam, all_finite, rmsprop


@pytest.mark.parametrize("centred", [False, True])
def test_rmsprop_follows_the_papers_formulas(centred):
    network, rng = new_network([3, 16]), np.random.default_rng(0)
    theta, g, h = np.zeros((3, 64))
    for _ in range(30):
        # Some gradients are so small that the place of epsilon matters.
        network.gradient[:] = rng.normal(0.5, 1.0, 64) * np.logspace(-6, 1, 64)
        gradient = network.gradient.astype(np.float64)
        g = 0.9 * g + 0.1 * gradient**2
        h = 0.9 * h + 0.1 * gradient
        theta -= 1e-4 / np.sqrt(g - centred * h**2 + 1e-6) * gradient
        rmsprop(network, 1e-4, 0.9, 1e-6, centred)
    np.testing.assert_allclose(network.weights, theta, rtol=1e-4)


def test_a_steady_gradient_does_not_break_deepminds_rmsprop():
    network = new_network([9, 100])
    network.gradient[:] = np.random.default_rng(0).normal(0, 100, len(network.gradient))
    for _ in range(300):
        rmsprop(network, 1e-4, 0.9, 1e-6, True)
    assert np.isfinite(network.weights).all()


@pytest.mark.parametrize("step", [lambda net: adam(net, 1e-3, 1), lambda net: rmsprop(net, 1e-3, 0.9, 1e-6, True)])
def test_the_moments_of_a_dead_unit_reach_zero_without_turning_denormal(step):
    network = new_network([1, 1])
    network.mean[:] = network.square[:] = 2e-30
    for _ in range(1000):
        step(network)
    assert not network.mean.any() and not network.square.any()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_one_bad_number_is_found_anywhere(bad):
    for place in (0, 100, 202):
        numbers = np.full(203, 3e38, np.float32)
        assert all_finite(numbers)
        numbers[place] = bad
        assert not all_finite(numbers)
