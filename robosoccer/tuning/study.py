"""A study as its folder records it (docs/formats/study.md). Reading one needs neither Optuna nor its storage."""

from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

from pydantic import Field

from robosoccer.core.records import read_record
from robosoccer.core.settings import Settings
from robosoccer.games.metrics import Metric
from robosoccer.games.provenance import Provenance, first_release
from robosoccer.games.registry import side_entry
from robosoccer.jobs.folders import Row
from robosoccer.learning.config import load_config

RECORD = "study.json"
BEST = "best.toml"


class TuneSettings(Settings):
    """The `[tune]` table."""

    seed: int = Field(0, ge=0, le=2**32 - 1)
    """Decides the sampler's draws."""
    seeds: int = Field(1, ge=1, le=100)
    """Runs in a trial, whose value is their mean score."""
    episodes: int = Field(200, ge=1, le=10_000)
    """Episodes that score a run."""
    engine: str = ""
    """Where they are played; the default is the engine that validates the run."""
    random_trials: int = Field(10, ge=0, le=100_000)
    """Trials drawn at random before TPE takes over."""
    prune_after: float = Field(0.5, ge=0.0, le=1.0)
    """Share of its budget that every run gets; 1 turns pruning off."""
    prune_trials: int = Field(5, ge=1, le=100_000)
    """Trials that must be complete before any is pruned."""
    finalists: int = Field(3, ge=1, le=100)
    """How many of the best trials are trained again on fresh seeds."""
    final_seeds: int = Field(3, ge=1, le=100)
    """Runs for each of them."""


class Trial(Settings):
    number: int
    state: Literal["complete", "pruned", "fail", "running", "waiting"]
    value: float | None
    """The mean score if complete; the best validation so far if pruned."""
    params: dict[str, Any]
    curve: dict[int, float]
    """The best validation so far, by percent of the trial's budget."""
    note: str = ""
    """Why it failed."""
    capped: float | None = None
    """The share of its scoring episodes that a time cap cut short."""


class Finalist(Settings):
    number: int
    scores: tuple[float, ...] = Field(min_length=1)
    """One for each fresh seed."""
    capped: float | None = None

    @property
    def score(self) -> float:
        return fmean(self.scores)


class StudyRecord(Settings):
    name: str
    """The study's name in Optuna's storage."""
    command: str
    config: dict[str, Any]
    search: dict[str, Any]
    tune: TuneSettings
    trials: tuple[Trial, ...] = ()
    importances: dict[str, float] = Field(default_factory=dict)
    finalists: tuple[Finalist, ...] = ()
    """Best first."""
    used_up: bool = False
    """Whether every point of the space has been tried."""
    best_file: str = Field(BEST, pattern=r"^best(-\d+)?\.toml$")
    """Another than best.toml, if the user has edited that."""
    metric: Metric | None = None
    provenance: Provenance | None = None
    """What trains the config. Version 1 has none; read `Study.provenance`."""
    others: tuple[Provenance, ...] = ()
    """What validates and scores it, and the same for each searched choice of game, engine or algorithm."""


class Study(NamedTuple):
    folder: Path
    record: StudyRecord

    @property
    def finished(self) -> list[Trial]:
        """The trials that count towards the budget."""
        return [trial for trial in self.record.trials if trial.state in ("complete", "pruned")]

    @property
    def best(self) -> Trial | None:
        """The finalist that did best on fresh seeds; None until they have been played."""
        return self.trial(self.record.finalists[0].number) if self.record.finalists else None

    @property
    def best_path(self) -> Path:
        return self.folder / self.record.best_file

    @property
    def provenance(self) -> Provenance:
        config = load_config(self.record.config)
        return self.record.provenance or first_release(config.game, config.train.engine, config.plugins)

    @property
    def metric(self) -> Metric | None:
        """What its values are. None for a user's task in a study from 0.1.0, which did not say."""
        config = load_config(self.record.config)
        return self.record.metric or (None if "game.task" in config.plugins else side_entry(config.game).metric)

    def trial(self, number: int) -> Trial | None:
        return next((trial for trial in self.record.trials if trial.number == number), None)

    def rows(self) -> list[Row]:
        """One for each trial, as in trials.csv."""
        fresh = {finalist.number: finalist.score for finalist in self.record.finalists}
        return [
            {"trial": trial.number, "state": trial.state, "value": trial.value, "fresh_score": fresh.get(trial.number)}
            | {key: trial.params.get(key) for key in self.record.search}
            | {"note": trial.note}
            | ({"capped": trial.capped} if trial.capped else {})
            for trial in self.record.trials
        ]

    def __str__(self) -> str:
        states: list[str] = [trial.state for trial in self.record.trials]
        lines = [
            "Trials: {} complete, {} pruned, {} failed.".format(*map(states.count, ("complete", "pruned", "fail")))
        ]
        if self.record.used_up:
            lines.append("Every point of the search space has been tried.")
        if best := self.best:
            winner = self.record.finalists[0]
            fresh = f"{winner.score:.3f} on fresh seeds ({', '.join(f'{score:.3f}' for score in winner.scores)})"
            lines.append(f"Best: trial {best.number}, with {best.value:.3f} in the search and {fresh}.")
            if best.capped or winner.capped:
                lines.append(f"The time cap cut {best.capped or 0:.0%} and {winner.capped or 0:.0%} of those episodes.")
            lines += [f"  {key} = {shown(value)}" for key, value in best.params.items()]
        return "\n".join(lines)


def shown(value: Any) -> str:
    """A setting's value for reading."""
    return f"{value:.4g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


def read_study(folder: str | Path) -> Study:
    return Study(Path(folder), read_record(Path(folder, RECORD), "study", StudyRecord))
