"""Compiled DQN updates. `_train_with_torch` in dqn.py is the same mathematics in a few lines."""

import numpy as np

from robosoccer.core.arrays import Floats, Ints, Record, Records
from robosoccer.core.kernel import kernel
from robosoccer.learning.learners.mlp.network import (
    BLOCK,
    Mlp,
    backward,
    forward,
    load_inputs,
    output_gradients,
    start_gradient,
)
from robosoccer.learning.learners.mlp.optimizers import adam, rmsprop, sgd
from robosoccer.learning.learners.mlp.replay import REWARD, TERMINAL, Replay, draw, draw_by_priority, prioritize

OPTIMIZERS = ("sgd", "adam", "rmsprop", "deepmind-rmsprop")
_SGD, _ADAM, _RMSPROP, _DEEPMIND_RMSPROP = range(len(OPTIMIZERS))

# The settings of the same names.
DQN_RULE = np.dtype(
    [
        ("gamma", np.float64),
        ("rate", np.float64),
        ("optimizer", np.int64),  # index in OPTIMIZERS
        ("rmsprop_decay", np.float64),
        ("rmsprop_epsilon", np.float64),
        ("freeze", np.int64),
        ("priority_exponent", np.float64),
        ("importance_exponent", np.float64),
        ("mean_loss", np.bool_),
        ("double", np.bool_),
        ("prioritized", np.bool_),
    ],
    align=True,
)


@kernel
def _choose(values: Floats, choices: Ints) -> None:
    for row in range(len(values)):
        best = 0
        for action in range(1, values.shape[1]):
            if values[row, action] > values[row, best]:
                best = action
        choices[row] = best


@kernel
def _add_block(network: Mlp, rule: Record, table: Floats, picks: Ints, importance: Floats, errors: Floats) -> float:
    """Add the gradient of a block of `picks` [rows], fill in their `errors`, and return the sum of their Q values."""
    layers, units, size = network.layers, network.units[: len(picks)], network.layers[0].inputs
    choices = np.empty(len(picks), np.int64)

    load_inputs(units, table, picks, size + 1, size)
    if rule.double:
        _choose(forward(layers, network.weights, units), choices)
    values = forward(layers, network.target if rule.freeze else network.weights, units)
    if not rule.double:
        _choose(values, choices)
    for row, pick in enumerate(picks):
        errors[row] = -table[pick, REWARD] - rule.gamma * (1.0 - table[pick, TERMINAL]) * values[row, choices[row]]

    load_inputs(units, table, picks, 0, size)
    values, gradients, total = forward(layers, network.weights, units), output_gradients(network), 0.0
    for row, pick in enumerate(picks):
        for action in range(values.shape[1]):
            gradients[row, action] = 0.0
        action = int(table[pick, size])
        total += values[row, action]
        errors[row] += values[row, action]
        gradients[row, action] = 2.0 * importance[row] * errors[row]
    backward(network, len(picks), True)
    return total


@kernel
def train_dqn(
    network: Mlp, rules: Records, replay: Replay, stored: int, batch: int, done: int, updates: int
) -> tuple[float, float]:
    """Make `updates` after the `done` ones, by `rules` [1]. Returns the mean weighted squared error and the mean Q."""
    rule, loss, value = rules[0], 0.0, 0.0
    picks, importance, errors = np.empty(batch, np.int64), np.empty(batch, np.float32), np.empty(batch, np.float32)
    importance[:] = 1.0
    for step in range(done + 1, done + updates + 1):
        if rule.prioritized:
            draw_by_priority(replay.streams, replay.tree, rule.importance_exponent, picks, importance)
        else:
            draw(replay.streams, stored, picks)
        start_gradient(network)
        for start in range(0, batch, BLOCK):
            end = start + BLOCK
            value += _add_block(network, rule, replay.table, picks[start:end], importance[start:end], errors[start:end])
        for i in range(len(network.gradient) if rule.mean_loss else 0):
            network.gradient[i] *= np.float32(1.0 / batch)
        for i in range(batch):
            loss += importance[i] * errors[i] * errors[i]

        if rule.optimizer == _SGD:
            sgd(network, rule.rate)
        elif rule.optimizer == _ADAM:
            adam(network, rule.rate, step)
        else:
            rmsprop(network, rule.rate, rule.rmsprop_decay, rule.rmsprop_epsilon, rule.optimizer == _DEEPMIND_RMSPROP)
        if rule.prioritized:
            prioritize(replay.tree, picks, errors, rule.priority_exponent)
        if rule.freeze and step % rule.freeze == 0:
            for i in range(len(network.weights)):
                network.target[i] = network.weights[i]
    return loss / (updates * batch), value / (updates * batch)
