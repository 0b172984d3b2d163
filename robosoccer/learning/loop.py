"""A run in memory: its games, its algorithm and its results so far. It touches no files."""

import inspect
import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from copy import deepcopy
from pkgutil import resolve_name
from typing import Any

import numpy as np

from robosoccer.core.errors import RobosoccerError, blamed
from robosoccer.core.plugins import load_plugin
from robosoccer.core.settings import plain_key
from robosoccer.games.play import Episode
from robosoccer.games.registry import settings_table
from robosoccer.learning.algorithm import Algorithm, Setup
from robosoccer.learning.collector import SCORING_TERM, Endings
from robosoccer.learning.config import Config
from robosoccer.learning.counters import Counters
from robosoccer.learning.divergence import Diverged
from robosoccer.learning.groups import Group
from robosoccer.learning.learners.settings import PluginSettings, PPOSettings
from robosoccer.learning.memory_limit import require_room, too_large
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.pool import Pool
from robosoccer.learning.run_folder import versions
from robosoccer.learning.validation import TEST_SEEDS, VALIDATION_SEEDS, Judge
from robosoccer.policies.catalog import load_policy
from robosoccer.policies.learned import LearnedPolicy
from robosoccer.policies.network import Weights
from robosoccer.policies.wiring import Wiring, features_for, wire

_VALIDATIONS = 20  # in a run that does not say how often


def _algorithm_class(config: Config) -> Any:
    learner = config.learner
    if not isinstance(learner, PluginSettings):
        built_in = "ppo.algorithm:PPO" if isinstance(learner, PPOSettings) else "off_policy:OffPolicy"
        return resolve_name(f"robosoccer.learning.{built_in}")
    if not learner.algorithm:
        raise RobosoccerError("name the run's own algorithm again, with --learner.algorithm module:Name")
    plugin = load_plugin(learner.algorithm)
    if not (inspect.isclass(plugin) and issubclass(plugin, Algorithm)):
        raise RobosoccerError(f"{learner.algorithm!r} is not a subclass of robosoccer.learning.algorithm.Algorithm")
    needed = ("act", "learn", "weights", "state", "restore")
    if missing := [name for name in needed if getattr(plugin, name) is getattr(Algorithm, name)]:
        raise RobosoccerError(f"learner.algorithm {learner.algorithm!r} lacks {', '.join(missing)}")
    try:
        inspect.signature(plugin).bind("setup", **(learner.model_extra or {}))
    except TypeError as error:
        raise RobosoccerError(f"learner: {learner.algorithm} {error}") from None
    return plugin


def _adopted(init: LearnedPolicy, wiring: Wiring) -> Wiring:
    """The wiring that `init`'s networks expect, if the team can take them over. A shared one can start several."""
    theirs, team = init.wiring, wiring.team
    kinds = ("ddpg, td3 or sac, or ppo without macros", "dqn, or ppo with macros")
    # Where players take turns, a joint network without history gets and gives what a shared one does.
    either_wrapper = wiring.turn_based and team.meta_state == 1
    for setting, stored, asked in (
        ("team.wrapper", team.wrapper if either_wrapper else theirs.team.wrapper, team.wrapper),
        ("team.features", theirs.team.features, team.features),
        ("team.meta_state", theirs.team.meta_state, team.meta_state),
    ):
        if stored != asked:
            raise RobosoccerError(f"it needs {setting} {stored}, not {asked}")
    if (theirs.choices > 0) != (wiring.choices > 0):
        raise RobosoccerError(f"it needs learner.algorithm {kinds[theirs.choices > 0]}")
    if theirs.models > wiring.models:
        raise RobosoccerError("it needs team.shared false, not true")
    return wiring.model_copy(update={"macros": theirs.macros, "field_size": theirs.field_size})


class Training:
    """Call `advance` until it is `over`, with a `validation` whenever one is due. `stack` closes what it opens."""

    def __init__(self, config: Config, init: LearnedPolicy | None, stack: ExitStack) -> None:
        self.config, self.init, train = config, init, config.train
        self._judge = Judge(config, stack)
        self._teacher = load_policy(train.teacher) if train.teacher else None
        self._taught_against = {plain_key(load_policy(name).name) for name in train.teacher_against}
        game = self._judge.games[0]
        self.spec = game.spec
        has_goals = SCORING_TERM in self.spec.reward_terms
        if train.shaping_ends and not has_goals:
            raise RobosoccerError(
                f"train.shaping_ends needs a reward term named {SCORING_TERM}, and this game has none"
            )
        self._ramps_goals = has_goals and not init  # a policy that scores already would only unlearn that
        self.wiring = wire(game, config.team, config.learner.picks(game.spec.discrete))
        self.counters = Counters()
        self.rng = np.random.default_rng(train.seed)
        threads = min(train.threads, train.groups)
        self._map: Any = stack.enter_context(ThreadPoolExecutor(threads)).map if threads > 1 else map
        algorithm = _algorithm_class(config)
        require_room(config, self.wiring)
        if init:
            init.join(game)
            with blamed(f"cannot start from {init.name}"):
                self.wiring = _adopted(init, self.wiring)
        features, state_size = features_for(config.game, config.team), game.global_state().shape[1]
        setup = Setup(config, self.wiring, features, state_size, self.rng, self.counters, self._map)
        self.groups = [Group(rng) for rng in (self.rng.spawn(train.groups) if train.groups > 1 else [self.rng])]
        try:
            self.algorithm: Algorithm = algorithm(setup, **(config.learner.model_extra or {}))
            self.pool = Pool(config, self.wiring, self.rng)
            for index, group in enumerate(self.groups):
                stack.callback(group.close)
                self.open_group(index)
        except MemoryError:
            raise too_large(config, self.wiring) from None
        if init:
            with blamed(f"cannot start from {init.name}"):
                self.algorithm.start_from(init.weights)
        self.rows: list[MetricsRow] = []
        self.kept_index, self.kept_score = -1, -math.inf  # the validation whose weights are the run's policy
        self.kept = self.algorithm.weights()
        self._check_pool()
        self._versions = versions()

    def _check_pool(self) -> None:
        """Find out now, not in the round that draws it, if some variant or opponent cannot be played."""
        policy = LearnedPolicy(self.config.game, self.wiring, **self.kept._asdict(), name="the learner")
        for game in self.pool.every_game():
            with closing(game):
                policy.join(game)

    def open_group(self, group: int) -> None:
        game = self.pool.game(group)
        own = wire(game, self.config.team, self.wiring.choices > 0)
        wiring = own.model_copy(update={"macros": self.wiring.macros, "field_size": self.wiring.field_size})
        opponent = self.pool.rounds[group].opponent or settings_table(self.config.game)["against"]
        known = not self._taught_against or plain_key(opponent) in self._taught_against
        teacher = deepcopy(self._teacher) if self._teaching and known else None
        self.groups[group].open(game, wiring, self.algorithm.needs_state, teacher)
        self.groups[group].collector.team_reward = self.config.train.team_reward

    @property
    def _teaching(self) -> bool:
        return self.config.train.teaching(self.counters.steps, self.counters.episodes) > 0

    def advance(self) -> None:
        """Play the algorithm's horizon in every world, and let it learn from that."""
        counters, train, algorithm = self.counters, self.config.train, self.algorithm
        scoring, shaping = train.reward_weights(self.spent / self.budget)
        for index, group in enumerate(self.groups):
            group.collector.scoring, group.collector.shaping = scoring if self._ramps_goals else 1.0, shaping
            group.collector.teacher = group.collector.teacher if self._teaching else None
            self._count(index, group.start_episodes(self._episodes_left))
        decisions, left = algorithm.horizon, self._episodes_left
        if train.steps:
            decisions = min(decisions, math.ceil((train.steps - counters.steps) / train.worlds))
        # All groups finish before the counters move, since an algorithm may read those while it acts.
        results = list(self._map(lambda group: group.play(algorithm, decisions, left), self.groups))
        for index, played in enumerate(results):
            counters.steps += played.steps
            self._count(index, played.endings)
        if rollouts := [played.rollout for played in results if played.rollout]:
            rate_share = 1 - (1 - train.final_rate) * min(self.spent / self.budget, 1)
            for updates, losses in algorithm.learn(rollouts, rate_share):
                counters.add_updates(updates, losses)
        if self.config.pool.varies:
            self._change_opponents()

    def _count(self, group: int, endings: list[Endings]) -> None:
        for episodes, terms in endings:
            if episodes:
                self.counters.add_episodes(episodes, terms, self.spec)
                if self.config.pool.varies:
                    self.pool.note(group, episodes, self.spec.metric)

    def _change_opponents(self) -> None:
        if self.pool.version_due(self.counters.steps):
            self.pool.add_version(self.counters.steps, self._finite_weights())
        for index, group in enumerate(self.groups):
            if self.pool.move_on(index, group.collector.game.worlds):
                self.open_group(index)
                self.algorithm.drop_episodes()

    @property
    def _episodes_left(self) -> int | None:
        return self.config.train.episodes - self.counters.episodes if self.config.train.episodes else None

    @property
    def spent(self) -> int:
        """How much of the `budget` is used."""
        return self.counters.steps if self.config.train.steps else self.counters.episodes

    @property
    def budget(self) -> int:
        return self.config.train.steps or self.config.train.episodes

    @property
    def over(self) -> bool:
        return self.spent >= self.budget

    @property
    def validation_due(self) -> bool:
        if self.init and not self.rows:  # so that keeping the best never ends below the policy it began with
            return True
        train, counters = self.config.train, self.counters
        steps, episodes = (self.rows[-1].steps, self.rows[-1].episodes) if self.rows else (0, 0)
        if self.over:
            return (steps, episodes) != (counters.steps, counters.episodes)
        if every := train.validate_every:
            return counters.steps // every > steps // every
        if every := train.validate_every_episodes:
            return counters.episodes // every > episodes // every
        last = steps if train.steps else episodes
        return self.spent * _VALIDATIONS // self.budget > last * _VALIDATIONS // self.budget

    def _finite_weights(self) -> Weights:
        weights = self.algorithm.weights()
        if not all(np.isfinite(array).all() for array in weights.arrays.values()):
            raise Diverged("a weight is no longer finite")
        return weights.with_arrays(weights.arrays)  # a copy, whatever a user's algorithm returns

    def validate(self, weights: Weights) -> tuple[float, list[Episode]]:
        policy = LearnedPolicy(self.config.game, self.wiring, **weights._asdict())
        return self._judge.score(policy, VALIDATION_SEEDS, self.config.train.validation_episodes)

    def validation(self) -> tuple[Weights, float, list[Episode]]:
        """The present weights, their score and their episodes. This changes nothing, so it can be interrupted."""
        weights = self._finite_weights()
        return weights, *self.validate(weights)

    def add_row(self, weights: Weights, score: float, episodes: list[Episode]) -> MetricsRow:
        """Record a `validation`. Of equal scores, the later one has trained longer."""
        self.rows.append(self.counters.close_row(episodes, score, self.algorithm.epsilon))
        if self.config.train.keep == "last" or score >= self.kept_score:
            self.kept_index, self.kept_score, self.kept = len(self.rows) - 1, score, weights
        return self.rows[-1]

    def policy(self) -> LearnedPolicy:
        row, config = self.rows[self.kept_index], self.config.to_table()
        del config["train"]["threads"]  # so that the file is the same for any number
        provenance = {name: getattr(row, name) for name in ("steps", "updates", "episodes")}
        provenance |= {"validation_score": self.kept_score, "config": config, "versions": self._versions}
        if self.init:
            provenance["init"] = self.init.provenance
        return LearnedPolicy(self.config.game, self.wiring, **self.kept._asdict(), provenance=provenance)

    def test_score(self) -> float | None:
        """The kept policy's score on seeds that played no part in choosing it."""
        count = self.config.train.test_episodes
        return self._judge.score(self.policy(), TEST_SEEDS, count)[0] if count else None
