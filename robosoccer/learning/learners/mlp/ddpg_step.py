"""Compiled DDPG and TD3 updates. `_train_with_torch` in ddpg.py is the same mathematics in a few lines."""

import numpy as np

from robosoccer.core.arrays import Floats, Ints, Record, Records
from robosoccer.core.kernel import kernel
from robosoccer.core.streams import normal
from robosoccer.learning.learners.mlp.network import (
    BLOCK,
    INPUTS,
    Mlp,
    backward,
    forward,
    input_gradients,
    load_inputs,
    output_gradients,
    start_gradient,
)
from robosoccer.learning.learners.mlp.optimizers import adam, polyak_update, vectorized
from robosoccer.learning.learners.mlp.replay import REWARD, TERMINAL, Replay, draw

# The settings of the same names. DDPG is TD3 with one critic, no delay and no noise.
DDPG_RULE = np.dtype(
    [
        ("gamma", np.float64),
        ("tau", np.float64),
        ("actor_rate", np.float64),
        ("critic_rate", np.float64),
        ("action_penalty", np.float64),
        ("target_noise", np.float64),
        ("target_noise_clip", np.float64),
        ("policy_delay", np.int64),
        ("critics", np.int64),
        ("critic_floor", np.float64),  # 0 for a ReLU output, minus infinity for a linear one
    ]
)
ACTOR_STEPS, WARMUP_LEFT = range(2)  # entries of `counts`


@vectorized
def tanh(numbers: Floats) -> None:
    """tanh of float32 `numbers` [n] in place, to within 1e-6. Unlike libm's, this continued fraction vectorises."""
    one, limit = np.float32(1.0), np.float32(9.0)
    for i in range(len(numbers)):
        x = min(max(numbers[i], -limit), limit)
        below, above = np.float32(29.0), one
        for odd in range(27, 0, -2):
            below, above = np.float32(odd) * below + x * x * above, below
        numbers[i] = min(max(x * above / below, -one), one)


@kernel
def smoothing_noise(streams: Ints, deviation: float, limit: float, noise: Floats) -> None:
    """Fill `noise` [batch, action_size] for TD3's target actions."""
    for row in range(len(noise)):
        for i in range(noise.shape[1]):
            noise[row, i] = min(max(deviation * normal(streams, 0), -limit), limit)


@kernel
def _actions(outputs: Floats) -> Floats:
    actions = np.empty((len(outputs), outputs.shape[1]), np.float32)
    for row in range(len(actions)):
        for i in range(actions.shape[1]):
            actions[row, i] = outputs[row, i]
    tanh(actions.reshape(actions.size))
    return actions


@kernel
def _load_actions(units: Floats, size: int, actions: Floats) -> None:
    """Make `actions` [rows, action_size] a critic's inputs after the `size` of the observation."""
    for row in range(len(actions)):
        inputs = units[row, INPUTS + size :]
        for i in range(actions.shape[1]):
            inputs[i] = actions[row, i]


@kernel
def _returns(actor: Mlp, critics: tuple[Mlp, Mlp], rule: Record, table: Floats, picks: Ints, noise: Floats) -> Floats:
    """[rows], what the target networks say that the critics should give for a block of `picks` [rows]."""
    rows, size, first = len(picks), actor.layers[0].inputs, critics[0].layers[0].inputs
    load_inputs(actor.units, table, picks, first, size)
    actions = _actions(forward(actor.layers, actor.target, actor.units[:rows]))
    if rule.target_noise:
        for row in range(rows):
            for i in range(actions.shape[1]):
                actions[row, i] = min(max(actions[row, i] + noise[row, i], -1.0), 1.0)
    returns = np.empty(rows, np.float32)
    for index in range(rule.critics):
        critic = critics[index]
        load_inputs(critic.units, table, picks, first, size)
        _load_actions(critic.units, size, actions)
        values = forward(critic.layers, critic.target, critic.units[:rows])
        for row, pick in enumerate(picks):
            future = rule.gamma * (1.0 - table[pick, TERMINAL]) * max(values[row, 0], rule.critic_floor)
            if index == 0 or table[pick, REWARD] + future < returns[row]:
                returns[row] = table[pick, REWARD] + future
    return returns


@kernel
def _add_critic_block(
    critic: Mlp, rule: Record, table: Floats, picks: Ints, returns: Floats, batch: int, totals: Floats
) -> None:
    """Add a block's part of the mean squared error to the gradient, and its sums to `totals`."""
    load_inputs(critic.units, table, picks, 0, critic.layers[0].inputs)
    values, gradients = forward(critic.layers, critic.weights, critic.units[: len(picks)]), output_gradients(critic)
    for row in range(len(picks)):
        active = not values[row, 0] <= rule.critic_floor
        value = values[row, 0] if active else rule.critic_floor
        error = np.float32(value - returns[row])
        gradients[row, 0] = 2.0 * error / batch if active else 0.0
        totals[0] += error * error
        totals[1] += value
        totals[2] += active
    backward(critic, len(picks), True)


@kernel
def _add_actor_block(actor: Mlp, critic: Mlp, rule: Record, table: Floats, picks: Ints, batch: int) -> None:
    """Add a block's part of the actor's loss, the penalty minus the mean Q, to its gradient."""
    rows, size, action_size = len(picks), actor.layers[0].inputs, actor.layers[-1].outputs
    load_inputs(actor.units, table, picks, 0, size)
    load_inputs(critic.units, table, picks, 0, size)
    outputs = forward(actor.layers, actor.weights, actor.units[:rows])
    actions = _actions(outputs)
    _load_actions(critic.units, size, actions)
    values, gradients = forward(critic.layers, critic.weights, critic.units[:rows]), output_gradients(critic)
    for row in range(rows):
        gradients[row, 0] = -1.0 / batch if values[row, 0] > rule.critic_floor else 0.0
    backward(critic, rows, False)

    action_gradients, gradients = input_gradients(critic, rows, action_size), output_gradients(actor)
    penalty = np.float32(2.0 * rule.action_penalty / (batch * action_size))
    for row in range(rows):
        for i in range(action_size):
            through_tanh = np.float32(1.0) - actions[row, i] * actions[row, i]
            gradients[row, i] = action_gradients[row, i] * through_tanh + penalty * outputs[row, i]
    backward(actor, rows, True)


@kernel
def train_ddpg(
    actor: Mlp,
    critics: tuple[Mlp, Mlp],
    rules: Records,
    replay: Replay,
    counts: Ints,
    stored: int,
    batch: int,
    done: int,
    updates: int,
) -> tuple[float, float, float]:
    """Make `updates` after the `done` ones, by `rules` [1]; DDPG ignores the second of the `critics`.

    Returns the critics' mean squared error, their mean Q, and the share of their outputs above the floor.
    """
    rule, table, totals = rules[0], replay.table, np.zeros(3)
    picks, noise = np.empty(batch, np.int64), np.empty((batch, actor.layers[-1].outputs), np.float32)
    for step in range(done + 1, done + updates + 1):
        draw(replay.streams, stored, picks)
        if rule.target_noise:
            smoothing_noise(replay.streams, rule.target_noise, rule.target_noise_clip, noise)
        for index in range(rule.critics):
            start_gradient(critics[index])
        for start in range(0, batch, BLOCK):
            block = picks[start : start + BLOCK]
            returns = _returns(actor, critics, rule, table, block, noise[start : start + BLOCK])
            for index in range(rule.critics):
                _add_critic_block(critics[index], rule, table, block, returns, batch, totals)
        for index in range(rule.critics):
            adam(critics[index], rule.critic_rate, step)

        if step % rule.policy_delay == 0:
            if counts[WARMUP_LEFT] == 0:
                start_gradient(critics[0])
                start_gradient(actor)
                for start in range(0, batch, BLOCK):
                    _add_actor_block(actor, critics[0], rule, table, picks[start : start + BLOCK], batch)
                counts[ACTOR_STEPS] += 1
                adam(actor, rule.actor_rate, counts[ACTOR_STEPS])
                polyak_update(actor, rule.tau)
            for index in range(rule.critics):
                polyak_update(critics[index], rule.tau)
        counts[WARMUP_LEFT] = max(counts[WARMUP_LEFT] - 1, 0)
    count = updates * batch * rule.critics
    return totals[0] / count, totals[1] / count, totals[2] / count
