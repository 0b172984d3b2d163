import numpy as np
import pytest

from robosoccer.learning.learners.make import make_learner
from robosoccer.learning.learners.settings import learner_settings

OBSERVATION_SIZE, ACTION_SIZE = 7, 3


@pytest.fixture
def new_learner():
    """Builds a small learner whose sizes are no multiples of a vector, a tile or a block."""

    def build(algorithm, seed=1, sizes=(OBSERVATION_SIZE, ACTION_SIZE), **settings):
        table = {"algorithm": algorithm, "layers": [37, 18], "batch": 70, "memory": 300} | settings
        return make_learner(learner_settings(table), *sizes, seed)

    return build


@pytest.fixture
def feed():
    """Gives a learner `count` random transitions, and returns them."""

    def remember(learner, count, seed=0):
        rng, model = np.random.default_rng(seed), learner.model
        inputs, next_inputs = rng.normal(size=(2, count, *model.observation_space.shape)).astype(np.float32)
        if model.settings.discrete:
            actions = rng.integers(model.action_space.n, size=count)
        else:
            actions = rng.uniform(-1, 1, (count, *model.action_space.shape)).astype(np.float32)
        transitions = inputs, actions, rng.normal(size=count).astype(np.float32), next_inputs, rng.random(count) < 0.2
        learner.remember(*transitions)
        return transitions

    return remember
