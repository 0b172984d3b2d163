"""Learners by their settings."""

from robosoccer.learning.learners.learner import Learner
from robosoccer.learning.learners.settings import DDPGSettings, DQNSettings, LearnerSettings, SACSettings


def make_learner(settings: LearnerSettings, observation_size: int, action_size: int, seed: int) -> Learner:
    """A fresh learner. `action_size` counts the numbers in an action or, for DQN, the actions to choose from.

    `seed` is any integer from 0 up, and decides the first weights and every later draw.
    """
    if isinstance(settings, DQNSettings):
        from robosoccer.learning.learners.dqn import DQNLearner

        return DQNLearner(settings, observation_size, action_size, seed)
    if isinstance(settings, DDPGSettings):
        from robosoccer.learning.learners.ddpg import DDPGLearner

        return DDPGLearner(settings, observation_size, action_size, seed)
    from robosoccer.learning.learners.sac import SACLearner

    assert isinstance(settings, SACSettings)
    return SACLearner(settings, observation_size, action_size, seed)
