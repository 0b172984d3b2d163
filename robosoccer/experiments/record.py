"""What an experiment is, as its folder records it: its variants, how they are scored, and what a paper found."""

from typing import Annotated, Any

from pydantic import Field

from robosoccer.core.settings import Settings
from robosoccer.games.metrics import Metric
from robosoccer.games.registry import game_settings, with_changes
from robosoccer.games.settings import GameSettings

UNNAMED = Metric(name="score", of=("not recorded",))  # of a user's task, which 0.1.0 did not record

Name = Annotated[str, Field(min_length=1, max_length=200)]


class Published(Settings):
    """A paper's figure."""

    score: float | None = None
    sd: float | None = Field(None, ge=0)
    runs: int | None = Field(None, ge=1)
    successes: int | None = Field(None, ge=0)
    note: str = ""

    def __str__(self) -> str:
        parts = []
        if self.score is not None:
            parts.append(f"{self.score}" + ("" if self.sd is None else f" ± {self.sd}"))
        if self.successes is not None:
            parts.append(f"{self.successes} of {self.runs or 'its'} runs successful")
        elif self.runs:
            parts.append(f"{self.runs} runs")
        return "; ".join(filter(None, [*parts, self.note]))


class Reference(Published):
    """A published result that no variant repeats."""

    name: Name


class Scoring(Settings):
    """One way to score every finished run."""

    name: str = Field("", max_length=200)
    """The default is the engine's."""
    engine: str = ""
    """The default is the game's: bullet for the NAO games."""
    episodes: int = Field(100, ge=1, le=100_000)
    game: dict[str, Any] = Field(default_factory=dict)
    """Changes to the game that the run was trained on."""
    coordination: bool = False
    """Also measure what the receiver does around the pass."""

    def settings(self, trained_on: GameSettings) -> GameSettings:
        table = trained_on.model_dump()
        rivals = {"against": "opponents", "opponents": "against"}  # naming either sends the other away
        table |= {other: "" for key, other in rivals.items() if self.game.get(key) and other in table}
        return game_settings(with_changes(table, self.game))


class Variant(Settings):
    """A variant as the experiment's folder records it."""

    name: Name
    game: dict[str, Any]
    policy: str = ""
    """The built-in name or the path of a policy that is scored without training."""
    policies: tuple[str, ...] = ()
    """One for each run, if they were trained elsewhere. `policy` is the first."""
    trained_with: dict[str, Any] = Field(default_factory=dict)
    """The settings of that policy's own training that differ from `game`."""
    first_seed: int = Field(0, ge=0)
    paper: Published | None = None
    folder: str = ""
    """What its folder is named after, if not `name`."""

    def runs(self, seeds: int) -> int:
        """How many it has in an experiment of that many `seeds`."""
        return len(self.policies) or seeds

    def at(self, seed: int) -> "Variant":
        """With that seed's `policy`."""
        policy = dict(enumerate(self.policies, self.first_seed)).get(seed, "")
        return self.model_copy(update={"policy": policy}) if self.policies else self


class ExperimentRecord(Settings):
    """experiment.json."""

    title: str
    description: str = ""
    source: str = ""
    """The paper that the published figures come from."""
    command: str = ""
    seeds: int
    metric: Metric = UNNAMED
    variants: tuple[Variant, ...] = Field(min_length=1)
    scorings: tuple[Scoring, ...] = Field(min_length=1)
    references: tuple[Reference, ...] = ()
