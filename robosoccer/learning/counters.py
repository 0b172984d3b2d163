"""A run's counters, and the sums behind its next row of metrics."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from robosoccer.core.arrays import Floats
from robosoccer.games.game import ENDINGS, Spec
from robosoccer.games.play import Episode, metric_parts
from robosoccer.learning.metrics import MetricsRow


@dataclass
class Counters:
    """Plain numbers only, so that a checkpoint can hold it as JSON."""

    steps: int = 0
    updates: int = 0
    episodes: int = 0
    recent_score: float = 0.0  # over about the last 200 training episodes, for the progress bar
    # Since the last row:
    new_episodes: int = 0
    new_updates: int = 0
    score_sum: float = 0.0
    score_weight: float = 0.0  # what the metric divides that by
    term_sums: dict[str, float] = field(default_factory=dict)
    loss_sums: dict[str, float] = field(default_factory=dict)

    def add_episodes(self, episodes: Sequence[Episode], terms: Floats, spec: Spec) -> None:
        if not (count := len(episodes)):
            return
        total, weight = (float(part.sum()) for part in metric_parts(episodes, spec.metric))
        self.score_weight += weight
        self.episodes += count
        self.new_episodes += count
        self.score_sum += total
        if weight:
            self.recent_score += (total / weight - self.recent_score) * min(count / min(self.episodes, 200), 1.0)
        for name, value in zip(spec.reward_terms, terms.sum(axis=0).tolist(), strict=True):
            self.term_sums[name] = self.term_sums.get(name, 0.0) + value

    def add_updates(self, count: int, losses: Mapping[str, float]) -> None:
        self.updates += count
        self.new_updates += count
        for name, mean in losses.items():
            self.loss_sums[name] = self.loss_sums.get(name, 0.0) + count * float(mean)

    def close_row(self, validation: Sequence[Episode], score: float, epsilon: float) -> MetricsRow:
        """The row for these `validation` episodes, with this `score`. The sums then start again."""
        endings = Counter(episode.outcome for episode in validation)
        row = MetricsRow(
            steps=self.steps,
            updates=self.updates,
            episodes=self.episodes,
            training_score=self.score_sum / self.score_weight if self.score_weight else None,
            validation_score=score,
            epsilon=epsilon,
            outcomes={name: endings[name] / len(validation) for name in ENDINGS},
            terms={name: total / self.new_episodes for name, total in self.term_sums.items()},
            losses={name: total / self.new_updates for name, total in self.loss_sums.items()},
        )
        self.new_episodes = self.new_updates = 0
        self.score_sum = self.score_weight = 0.0
        self.term_sums, self.loss_sums = {}, {}
        return row
