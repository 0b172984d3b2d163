"""PPO's mathematics: drawing actions, advantages, and the loss."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.kernel import kernel
from robosoccer.learning.learners.settings import PPOSettings

_CLOSED = -1e9  # the logit of a masked choice; with infinity its share of the entropy would be NaN
_LOG_ROOT_TAU = 0.5 * math.log(math.tau)


@kernel
def draw_choices(logits: Floats, masks: Bools, draws: Floats, log_probs: Floats) -> Ints:
    """[n] a choice for each of `logits` [n, choices] among the open ones, by uniform `draws` [n]. Fills `log_probs`."""
    choices, shares = np.zeros(len(logits), np.int64), np.empty(logits.shape[1], np.float32)
    for row in range(len(logits)):
        top, total = np.float32(-np.inf), np.float32(0.0)
        for j in range(len(shares)):
            top = max(top, logits[row, j] if masks[row, j] else top)
        for j in range(len(shares)):
            shares[j] = np.exp(logits[row, j] - top) if masks[row, j] else 0.0
            total += shares[j]
        left = draws[row] * total
        for j in range(len(shares)):
            if shares[j] > 0 and left >= 0:
                choices[row] = j
            left -= shares[j]
        log_probs[row] = logits[row, choices[row]] - top - np.log(total)
    return choices


def draw_numbers(means: Floats, log_spreads: Floats, rng: np.random.Generator, log_probs: Floats) -> Floats:
    """Normal draws round `means` [n, size]. The game clips them; the loss must see them as they were drawn."""
    noise = rng.standard_normal(means.shape, np.float32)
    log_probs[:] = -(0.5 * noise**2 + log_spreads + _LOG_ROOT_TAU).sum(axis=1)
    return means + noise * np.exp(log_spreads)


def judge_choices(logits: Tensor, masks: Tensor | None, *choices: Tensor) -> tuple[Tensor, ...]:
    """All [n]: the entropies, then the log probabilities of each of the `choices`."""
    logs = (logits if masks is None else logits + (masks.view(torch.uint8) - 1.0) * -_CLOSED).log_softmax(dim=1)
    return -(logs.softmax(dim=1) * logs).sum(dim=1), *logs.gather(1, torch.stack(choices, dim=1)).unbind(dim=1)


def judge_numbers(means: Tensor, log_spreads: Tensor, numbers: Tensor, *advice: Tensor) -> tuple[Tensor, ...]:
    """Likewise. `advice` is judged at a spread of 1, so that copying it moves the means and leaves the spreads."""
    noise = (numbers - means) / log_spreads.exp()
    entropy = (log_spreads + 0.5 + _LOG_ROOT_TAU).sum()
    log_probs = -(0.5 * noise**2 + log_spreads + _LOG_ROOT_TAU).sum(dim=1)
    return entropy.expand(len(means)), log_probs, *(-0.5 * (one - means).square().sum(dim=1) for one in advice)


@kernel
def successors(agents: Ints, last: Bools) -> Ints:
    """[n] the transition that follows each in its agent's episode, or -1 if there is none among these."""
    found, coming = np.empty(len(agents), np.int64), np.full(agents.max() + 1, -1)
    for row in range(len(agents) - 1, -1, -1):
        found[row] = -1 if last[row] else coming[agents[row]]
        coming[agents[row]] = row
    return found


@kernel
def advantages(rewards: Floats, values: Floats, beyond: Floats, after: Ints, gamma: float, gae_lambda: float) -> Floats:
    """Generalised advantage estimates (Schulman et al. 2016), all [n].

    Where a transition has no successor in `after`, `beyond` is the value of what it led to: 0 after a true ending.
    """
    found = np.empty(len(rewards), np.float32)
    for row in range(len(rewards) - 1, -1, -1):
        future = beyond[row] if after[row] < 0 else values[after[row]] + gae_lambda * found[after[row]]
        found[row] = rewards[row] + gamma * future - values[row]
    return found


class Judged(NamedTuple):
    """A batch of decisions under the present weights."""

    values: Tensor  # [m]; a central critic has one for a whole team
    entropies: Tensor  # [n]
    log_probs: Tensor  # [n]
    advised: Tensor | None = None  # [n] the log probabilities of a teacher's choices


def loss(
    now: Judged, old_log_probs: Tensor, gains: Tensor, returns: Tensor, settings: PPOSettings, teaching: float
) -> tuple[Tensor, dict[str, float]]:
    """The mean loss, given the normalised advantages `gains` [n] and the `returns` [m], and its parts by name."""
    log_ratios = now.log_probs - old_log_probs
    ratios = log_ratios.exp()
    policy = -torch.min(gains * ratios, gains * ratios.clamp(1 - settings.clip, 1 + settings.clip)).mean()
    value, entropy = torch.nn.functional.mse_loss(now.values, returns), now.entropies.mean()
    total = policy + settings.value_weight * value - settings.entropy * entropy
    if now.advised is not None:  # the floor leaves out advice that the masks had closed
        total = total - settings.imitation * teaching * now.advised.clamp(min=-50.0).mean()
    divergence = (ratios.detach() - 1 - log_ratios.detach()).mean()
    parts = {"loss": total, "policy_loss": policy, "value_loss": value, "entropy": entropy, "kl": divergence}
    return total, {name: part.item() for name, part in parts.items()}
