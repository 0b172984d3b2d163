"""DQN, DDPG, TD3 and SAC as an `Algorithm`: which model acts, remembers and learns, how often, and how it explores."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.games.game import MAX_SEED
from robosoccer.learning.algorithm import (
    Algorithm,
    Arrays,
    Decisions,
    Losses,
    Rollout,
    Setup,
    prefixed,
    require_layers,
    under,
)
from robosoccer.learning.learners.make import make_learner
from robosoccer.learning.learners.settings import LearnerSettings
from robosoccer.learning.n_step import NStepReturns
from robosoccer.learning.sections import ExploreSettings
from robosoccer.policies.network import Weights
from robosoccer.policies.wiring import Outputs, Wiring

_SETTLING = 0.04  # of `learner.ramp`
_LAST_RADIUS = 0.6  # how far actions in [-1, 1] may be from the first policy's at the end of `learner.ramp`


def annealed(settings: ExploreSettings, episodes: float) -> tuple[float, float]:
    """Epsilon and the temperature after this many `episodes`."""
    done = min(max(episodes, 0) / settings.anneal_episodes, 1.0) if settings.anneal_episodes else 0.0
    return (
        (1.0 - done) * settings.epsilon + done * settings.final_epsilon,
        (1.0 - done) * settings.temperature + done * settings.final_temperature,
    )


def softly_chosen(values: Floats, temperature: float, rng: np.random.Generator) -> Ints:
    """[n] choices, drawn from the softmax of `values` [n, choices] over `temperature`."""
    return (values + rng.gumbel(0.0, temperature, values.shape)).argmax(axis=1)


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


class OffPolicy(Algorithm):
    """`learners` has a Stable-Baselines3 model for each of the wiring's networks."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config, wiring, train = setup.config, setup.wiring, setup.config.train
        assert isinstance(config.learner, LearnerSettings)
        self._settings = config.learner.model_copy(update={"gamma": config.learner.gamma**train.n_step})
        seeds = setup.rng.integers(MAX_SEED, size=wiring.models).tolist()
        self.learners = [make_learner(self._settings, wiring.input_size, wiring.output_size, seed) for seed in seeds]
        self._returns = NStepReturns(wiring, train.worlds * wiring.agents, train.n_step, config.learner.gamma)
        # When several agents decide at once and share a model, their transitions are one decision between them.
        together = 1 if wiring.turn_based else wiring.agents // wiring.models
        self._updates_per_transition = 0.0 if train.updates_per_episode else train.updates_per_decision / together
        self._owed = [0.0] * wiring.models  # fractions of an update
        # A small memory is fed in portions with updates in between, or most of a batch would pass through unseen.
        self._portion = max(config.learner.memory // 2, 1)
        most = train.episodes // 10 if train.episodes else math.inf
        self._warmup_episodes = min(config.explore.warmup_episodes, most)
        self._warm = self._fine_tuning = False

    def _annealed(self) -> tuple[float, float]:
        return annealed(self.setup.config.explore, self.setup.counters.episodes - self._warmup_episodes)

    @property
    def epsilon(self) -> float:
        return self._annealed()[0]

    def _warmed_up(self) -> bool:
        """A warm-up takes a tenth of the budget at most."""
        counters, config = self.setup.counters, self.setup.config
        if config.train.steps and counters.steps >= config.train.steps // 10:
            return True
        return counters.steps >= config.explore.warmup and counters.episodes >= self._warmup_episodes

    def act(self, decisions: Decisions) -> Outputs:
        wiring, rng, (epsilon, temperature) = self.setup.wiring, decisions.rng, self._annealed()
        outputs = wiring.blank_outputs(len(decisions.agents))
        for learner, rows in zip(self.learners, wiring.by_model(decisions.agents), strict=True):
            if len(inputs := decisions.inputs[rows]):
                outputs[rows] = (
                    softly_chosen(learner.values(inputs), temperature, rng) if temperature else learner.act(inputs)
                )
        self._warm = self._warmed_up()
        epsilon = epsilon if self._warm or self._fine_tuning else 1.0
        return explored(outputs, wiring, epsilon, self.setup.config.explore.noise, rng)

    def learn(self, rollouts: Sequence[Rollout], rate_share: float) -> Losses:
        ((wiring, transitions),), train, done = rollouts, self.setup.config.train, []
        for_episodes = 0.0
        if train.updates_per_episode:
            ended = np.unique(transitions.agents[transitions.last] // wiring.agents)
            for_episodes = len(ended) * train.updates_per_episode
        if train.n_step > 1:
            transitions = self._returns.join(transitions)
        scaled = transitions._replace(rewards=transitions.rewards * train.reward_scale)
        # Adam's steps are full-sized however little the new memory and critic know, and would undo a trained network.
        ramp = self._settings.ramp if self._fine_tuning else 0
        for model, rows in enumerate(wiring.by_model(scaled.agents)):
            learner, own = self.learners[model], scaled.select(rows)
            if train.final_rate < 1 or ramp:
                learner.scale_rates(rate_share, min(learner.updates / ramp, 1.0) if ramp else 1.0)
            for first in range(0, len(own.agents), self._portion):
                portion = own.select(slice(first, first + self._portion))
                learner.remember(
                    portion.inputs, portion.outputs, portion.rewards, portion.next_inputs, portion.terminal
                )
                done += self._update(model, len(portion.agents) * self._updates_per_transition)
            done += self._update(model, for_episodes)
            # A young critic's gradients are wrong in one direction for long, so even the smallest steps add up to harm.
            if learner.updates < ramp and len(own.agents) and not wiring.choices:
                learner.stay_near_loaded(own.inputs, _LAST_RADIUS * learner.updates / ramp)
        return done

    def _update(self, model: int, due: float) -> Losses:
        """Take the whole updates that a model is owed, once `due` more are."""
        learner = self.learners[model]
        if not (self._warm and learner.stored):
            return []
        updates, self._owed[model] = divmod(self._owed[model] + due, 1.0)
        return [(int(updates), learner.learn(int(updates)))] if updates else []

    def weights(self) -> Weights:
        # A loaded DQN's choices suffer while its values settle on the new memory, and recover afterwards.
        settling = self._fine_tuning and self.learners[0].updates < _SETTLING * self._settings.ramp
        if settling and self.setup.wiring.choices:
            return self._loaded
        return Weights([learner.layers() for learner in self.learners])

    def start_from(self, weights: Weights) -> None:
        if weights.activation != "relu" or weights.encoders or weights.masked or weights.squash != "tanh":
            raise RobosoccerError(f"its networks are not of the kind that {self._settings.algorithm} learns")
        require_layers(weights, self._settings.layers)
        for model, learner in enumerate(self.learners):
            learner.load_layers(weights.models[model % len(weights.models)])
        self._loaded = Weights([learner.layers() for learner in self.learners])
        self._fine_tuning = True

    def drop_episodes(self) -> None:
        self._returns.drop_episodes()

    def state(self) -> Arrays:
        arrays = {"team/owed": np.array(self._owed)} | prefixed("chains", self._returns.state())
        for model, learner in enumerate(self.learners):
            arrays |= prefixed(f"team/{model}", learner.state())
        return arrays

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        self._owed = state["team/owed"].tolist()
        self._returns.restore(under("chains", state))
        for model, learner in enumerate(self.learners):
            learner.restore(under(f"team/{model}", state))
