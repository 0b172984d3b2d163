"""How a side is scored. A metric is plain data, so runs store it and reports read it without the game's code."""

from pydantic import Field

from robosoccer.core.settings import Settings


class Metric(Settings):
    """The sum of `of` over all episodes, for each episode or for each `per`. Higher is better.

    Both list tallies of an episode: an outcome such as `goal`, which is 1 if it ended so; `duration_s`, `passes` or
    `falls`; or one of the task's own `Spec.counts`.
    """

    name: str = Field(min_length=1, max_length=60)
    of: tuple[str, ...] = Field(min_length=1)
    per: tuple[str, ...] = ()
    unit: str = ""
    success: float | None = None
    """The score from which a run counts as successful, if there is one."""
    otherwise: float = 0.0
    """The score when `per` adds up to nothing."""

    def text(self, score: float, digits: int = 2) -> str:
        return f"{score:.{digits}f} {self.unit}".rstrip()

    @property
    def label(self) -> str:
        """For an axis or a column."""
        return f"{self.name} ({self.unit})" if self.unit else self.name


GOAL_RATE = Metric(name="goal rate", of=("goal",), success=0.8)
STOP_RATE = Metric(name="stop rate", of=("lost", "out", "timeout"), success=0.8)
POSSESSION = Metric(name="possession", of=("duration_s",), unit="s")
TURNOVER_RATE = Metric(name="turnovers", of=("taken", "out"), per=("duration_s",), unit="a second")
GOAL_SHARE = Metric(name="goal share", of=("goals_for",), per=("goals_for", "goals_against"), otherwise=0.5)
METRICS = {metric.name: metric for metric in (GOAL_RATE, STOP_RATE, POSSESSION, TURNOVER_RATE, GOAL_SHARE)}
