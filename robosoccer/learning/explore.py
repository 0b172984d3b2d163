"""Straying from the greedy action while training."""

import numpy as np

from robosoccer.learning.config import ExploreSettings
from robosoccer.policies.wiring import Outputs, Wiring


def epsilon_after(settings: ExploreSettings, episodes: int) -> float:
    if not settings.anneal_episodes:
        return settings.epsilon
    done = min(episodes / settings.anneal_episodes, 1.0)
    return (1.0 - done) * settings.epsilon + done * settings.final_epsilon


def explored(greedy: Outputs, wiring: Wiring, epsilon: float, noise: float, rng: np.random.Generator) -> Outputs:
    """`greedy` with Gaussian `noise`, and each robot's part replaced by a uniform draw with chance `epsilon`."""
    parts = wiring.split(greedy).copy()
    strays = rng.random(parts.shape[:2]) < epsilon
    count = np.count_nonzero(strays)
    if wiring.choices:
        parts[strays] = rng.integers(wiring.choices, size=count)
    else:
        parts += rng.normal(0.0, noise, parts.shape)
        parts[strays] = rng.uniform(-1.0, 1.0, (count, wiring.action_size))
        parts.clip(-1.0, 1.0, out=parts)
    return wiring.merge(parts)
