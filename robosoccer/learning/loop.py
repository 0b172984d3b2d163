"""A run in memory: the game, its learners and its results so far. It touches no files."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.catalog import make_game
from robosoccer.games.game import MAX_SEED
from robosoccer.games.play import Episode, play, scores
from robosoccer.learning.collector import Collector
from robosoccer.learning.config import Config
from robosoccer.learning.counters import Tally
from robosoccer.learning.explore import epsilon_after, explored
from robosoccer.learning.learners.learner import Diverged
from robosoccer.learning.learners.make import make_learner
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.n_step import NStepReturns
from robosoccer.learning.off_policy import Team, prefixed, under
from robosoccer.learning.run_folder import versions
from robosoccer.policies.learned import LearnedPolicy, named_layers, unnamed_layers
from robosoccer.policies.network import Layer
from robosoccer.policies.wiring import Agents, wire

# Episode seeds, far above those that `evaluate` reports on.
VALIDATION_SEEDS, TEST_SEEDS, TRAINING_SEEDS = 2**33, 2**34, 2**35

_VALIDATIONS = 20  # in a run that does not say how often
_MOST_EMPTY_EPISODES = 10_000


class Training:
    """Call `advance` until it is `over`, with a `validation` whenever one is due. `games` closes the games."""

    def __init__(self, config: Config, init: LearnedPolicy | None, games: ExitStack) -> None:
        self.config = config
        self.init = init
        train = config.train
        self.game = games.enter_context(closing(make_game(config.game, train.engine, train.worlds)))
        engine = train.validation_engine or train.engine
        worlds = 1 if engine == "bullet" else min(train.validation_episodes, 1024)
        self._validation_game = games.enter_context(closing(make_game(config.game, engine, worlds)))

        self.wiring = wire(self.game, config.team, config.learner.discrete)
        if init:
            self._adopt(init)
        agents = Agents(self.wiring, self.game)
        self.rng = np.random.default_rng(train.seed)
        sizes = self.wiring.input_size, self.wiring.output_size
        seeds = self.rng.integers(MAX_SEED, size=self.wiring.models).tolist()
        learner_settings = config.learner.model_copy(update={"gamma": config.learner.gamma**train.n_step})
        try:
            self.team = Team(agents, [make_learner(learner_settings, *sizes, seed) for seed in seeds], config)
        except MemoryError as error:
            raise RobosoccerError(f"lower learner.memory or team.meta_state: {error}") from None
        self.collector = Collector(self.game, agents)
        self._chains = NStepReturns(agents, train.n_step, config.learner.gamma)
        if init:
            for model, learner in enumerate(self.team.learners):
                learner.load_layers(init.models[model % len(init.models)])

        self.tally = Tally()
        self.rows: list[MetricsRow] = []
        self._kept: list[list[Layer]] = []  # the weights at `kept_row`
        self._warmup = min(config.explore.warmup, train.steps // 10) if train.steps else config.explore.warmup
        self._versions = versions()

    def advance(self) -> None:
        """One decision in every world, and the updates that they earn."""
        collector, tally, explore, train = self.collector, self.tally, self.config.explore, self.config.train
        self._start_episodes()
        if not collector.running.any():
            return
        warm = tally.steps >= self._warmup
        epsilon = epsilon_after(explore, tally.episodes) if warm or self.init else 1.0
        outputs = explored(self.team.act(collector.waiting), self.wiring, epsilon, explore.noise, self.rng)
        tally.steps += int(np.count_nonzero(collector.running))
        transitions, ended = collector.step(outputs)
        tally.add_episodes(ended, self.game.spec)
        if train.n_step > 1:
            transitions = self._chains.join(transitions, collector.ended(transitions.agents))
        if train.final_rate < 1:
            for learner in self.team.learners:
                learner.scale_rates(1 - (1 - train.final_rate) * min(self.spent / self.budget, 1))
        for updates, losses in self.team.learn(transitions, updating=warm):
            tally.add_updates(updates, losses)

    def _start_episodes(self) -> None:
        running, budget, before = self.collector.running, self.config.train.episodes, self.tally.episodes
        while len(idle := np.flatnonzero(~running)):
            if budget:  # episodes that have begun are played out, or long ones would be under-represented
                idle = idle[: budget - self.tally.episodes - np.count_nonzero(running)]
            if not len(idle):
                return
            seeds = self.rng.integers(TRAINING_SEEDS, MAX_SEED, len(idle))
            self.tally.add_episodes(self.collector.start(idle, seeds), self.game.spec)
            if self.tally.episodes - before > _MOST_EMPTY_EPISODES and not running.any():
                raise RobosoccerError("every episode ends before anyone decides, so there is nothing to learn from")

    @property
    def spent(self) -> int:
        """How much of the `budget` is used."""
        return self.tally.steps if self.config.train.steps else self.tally.episodes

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
        train, tally = self.config.train, self.tally
        steps, episodes = (self.rows[-1].steps, self.rows[-1].episodes) if self.rows else (0, 0)
        if self.over:
            return (steps, episodes) != (tally.steps, tally.episodes)
        if every := train.validate_every:
            return tally.steps // every > steps // every
        if every := train.validate_every_episodes:
            return tally.episodes // every > episodes // every
        last = steps if train.steps else episodes
        return self.spent * _VALIDATIONS // self.budget > last * _VALIDATIONS // self.budget

    def validation(self) -> tuple[list[list[Layer]], list[Episode]]:
        """The present weights and their validation episodes. This changes nothing, so it can be interrupted."""
        models = [learner.layers() for learner in self.team.learners]
        if not all(np.isfinite(array).all() for array in named_layers(models).values()):
            raise Diverged("a weight is no longer finite")
        seeds = range(VALIDATION_SEEDS, VALIDATION_SEEDS + self.config.train.validation_episodes)
        return models, play(self._validation_game, LearnedPolicy(self.config.game, self.wiring, models), seeds)

    def add_row(self, models: list[list[Layer]], episodes: list[Episode]) -> MetricsRow:
        """Record a `validation`."""
        row = self.tally.close_row(episodes, self.game.spec, epsilon_after(self.config.explore, self.tally.episodes))
        self.rows.append(row)
        if self.kept_row is row:
            self._kept = models
        return row

    @property
    def kept_row(self) -> MetricsRow:
        """The validation whose weights are the run's policy. Of equal scores, the later one has trained longer."""
        if self.config.train.keep == "last":
            return self.rows[-1]
        return max(reversed(self.rows), key=lambda row: row.validation_score)

    def policy(self) -> LearnedPolicy:
        row = self.kept_row
        provenance = {name: getattr(row, name) for name in ("steps", "updates", "episodes", "validation_score")}
        provenance |= {"config": self.config.to_table(), "versions": self._versions}
        if self.init:
            provenance["init"] = self.init.provenance
        return LearnedPolicy(self.config.game, self.wiring, self._kept, provenance=provenance)

    def test_score(self) -> float | None:
        """The kept policy's score on seeds that played no part in choosing it."""
        if not (count := self.config.train.test_episodes):
            return None
        episodes = play(self._validation_game, self.policy(), range(TEST_SEEDS, TEST_SEEDS + count))
        return float(scores(episodes, self.game.spec).mean())

    def _adopt(self, init: LearnedPolicy) -> None:
        """Check that the learners can take over `init`'s networks. A shared one can start each of several."""
        init.join(self.game)
        theirs, team = init.wiring, self.config.team
        kinds = ("ddpg, td3 or sac", "dqn")
        for setting, stored, asked in (
            ("team.wrapper", theirs.team.wrapper, team.wrapper),
            ("team.features", theirs.team.features, team.features),
            ("team.meta_state", theirs.team.meta_state, team.meta_state),
            ("learner.algorithm", kinds[theirs.choices > 0], kinds[self.config.learner.discrete]),
            ("learner.layers", [len(bias) for _, bias in init.models[0][:-1]], list(self.config.learner.layers)),
        ):
            if stored != asked:
                raise RobosoccerError(f"cannot start from {init.name}: it needs {setting} {stored}, not {asked}")
        if theirs.models > self.wiring.models:
            raise RobosoccerError(f"cannot start from {init.name}: it needs team.shared false, not true")
        if (init.activation, init.squash) != ("relu", "tanh"):
            raise RobosoccerError(f"cannot start from {init.name}: its activations are not those of these learners")
        self.wiring = theirs.model_copy(update={"team": team})  # its macros and scales are what its weights expect

    def state(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Everything that the rest of the run depends on: a table for JSON, and arrays."""
        table = {"tally": asdict(self.tally), "rows": self.rows, "rng": self.rng.bit_generator.state}
        arrays = prefixed("team", self.team.state()) | prefixed("collector", self.collector.state())
        return table, arrays | prefixed("chains", self._chains.state()) | prefixed("kept", named_layers(self._kept))

    def restore(self, table: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
        self.tally = Tally(**table["tally"])
        self.rows = [MetricsRow(*row) for row in table["rows"]]
        self.rng.bit_generator.state = table["rng"]
        self._kept = unnamed_layers(under("kept", arrays))
        self.team.restore(under("team", arrays))
        self._chains.restore(under("chains", arrays))
        self.collector.restore(under("collector", arrays))
