"""Learners by their settings."""

import numpy as np

from robosoccer.learning.learners.ddpg import CompiledDDPG, CompiledTD3
from robosoccer.learning.learners.dqn import CompiledDQN
from robosoccer.learning.learners.learner import Learner
from robosoccer.learning.learners.sac import SeededSAC
from robosoccer.learning.learners.settings import LearnerSettings
from robosoccer.learning.learners.torch_side import torch_seeded

_MODELS: dict[str, type] = {"ddpg": CompiledDDPG, "td3": CompiledTD3, "sac": SeededSAC, "dqn": CompiledDQN}


def make_learner(settings: LearnerSettings, observation_size: int, action_size: int, seed: int) -> Learner:
    """A fresh learner. `action_size` counts the numbers in an action or, for DQN, the actions to choose from.

    `seed` is any integer from 0 up, and decides the first weights and every later draw.
    """
    # torch keeps only a seed's low 32 bits, so the high ones are mixed into them.
    with torch_seeded(int(np.random.SeedSequence(seed).generate_state(1)[0])):
        return Learner(_MODELS[settings.algorithm](settings, observation_size, action_size))
