"""Compiled optimisers: each is one pass over a network's parameters."""

import math

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.core.kernel import compiler
from robosoccer.learning.learners.mlp.network import Mlp

# Of fast mathematics, only fused multiply-adds: the rest would hide divergence by assuming finite numbers, or let
# the vector and scalar forms of a loop round differently.
vectorized = compiler(fastmath={"contract"})

ADAM_DECAYS, ADAM_EPSILON = (0.9, 0.999), 1e-8  # torch's defaults
_ZERO, _TINY = np.float32(0.0), np.float32(1e-30)


@vectorized
def _flushed(average: np.float32) -> np.float32:
    """The averages of a dead unit decay into denormal numbers, on which many CPUs are a hundred times slower."""
    return _ZERO if abs(average) < _TINY else average


@vectorized
def sgd(network: Mlp, rate: float) -> None:
    weights, gradient = network.weights, network.gradient
    for i in range(len(weights)):
        weights[i] -= np.float32(rate) * gradient[i]


@vectorized
def adam(network: Mlp, rate: float, step: int) -> None:
    """Adam's `step`, counted from 1."""
    weights, gradient, means, squares = network.weights, network.gradient, network.mean, network.square
    mean_gain, square_gain = np.float32(1.0 - ADAM_DECAYS[0]), np.float32(1.0 - ADAM_DECAYS[1])
    size = np.float32(rate / (1.0 - ADAM_DECAYS[0] ** float(step)))
    unbias = np.float32(1.0 / math.sqrt(1.0 - ADAM_DECAYS[1] ** float(step)))
    for i in range(len(weights)):
        mean = _flushed(means[i] + mean_gain * (gradient[i] - means[i]))
        square = _flushed(squares[i] + square_gain * (gradient[i] * gradient[i] - squares[i]))
        means[i], squares[i] = mean, square
        weights[i] -= size * mean / (np.sqrt(square) * unbias + np.float32(ADAM_EPSILON))


@vectorized
def rmsprop(network: Mlp, rate: float, decay: float, epsilon: float, centred: bool) -> None:
    """RMSProp as in Kurek and Jaśkowski (2016), with `epsilon` under the root. DeepMind's is the `centred` one."""
    weights, gradient, means, squares = network.weights, network.gradient, network.mean, network.square
    gain = np.float32(1.0 - decay)
    mean_gain = gain if centred else _ZERO
    for i in range(len(weights)):
        mean = _flushed(means[i] + mean_gain * (gradient[i] - means[i]))
        square = _flushed(squares[i] + gain * (gradient[i] * gradient[i] - squares[i]))
        means[i], squares[i] = mean, square
        variance = max(square - mean * mean, _ZERO)  # rounding can take it below 0 when the gradient is steady
        weights[i] -= np.float32(rate) * gradient[i] / np.sqrt(variance + np.float32(epsilon))


@vectorized
def polyak_update(network: Mlp, tau: float) -> None:
    """Move the target the share `tau` of the way to the weights."""
    weights, target = network.weights, network.target
    for i in range(len(weights)):
        target[i] += np.float32(tau) * (weights[i] - target[i])


@vectorized
def all_finite(numbers: Floats) -> bool:
    bad = 0
    for i in range(len(numbers)):
        bad += not abs(numbers[i]) < np.float32(np.inf)
    return bad == 0
