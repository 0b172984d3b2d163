"""The `[explore]`, `[pool]` and `[train]` tables of a config. Importing this loads neither torch nor numba."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.settings import Settings
from robosoccer.games.game import MAX_SEED
from robosoccer.games.scenes import with_whole_scene
from robosoccer.games.settings import Source

# Setting one of a pair replaces the other.
EITHER_OR = (("steps", "episodes"), ("validate_every", "validate_every_episodes"))

_FIRST_GOAL = 0.15  # of its weight, in a ramp. With none, some teams pass to and fro and never find the goal again

_Share = Annotated[float, Field(ge=0.0, le=1.0)]
_Count = Annotated[int, Field(ge=0, le=10**12)]


def _split_at_commas(names: Any) -> Any:
    """As typed in a flag, `a,b` is two names, unless a file has that one."""
    one = names[0] if isinstance(names, list | tuple) and len(names) == 1 else None
    if isinstance(one, str) and "," in one and not os.path.exists(user_path(one)):  # noqa: PTH110, as Path's can raise
        return [name.strip() for name in one.split(",")]
    return names


_Teams = Annotated[tuple[Source, ...], BeforeValidator(_split_at_commas), Field(max_length=100)]


class ExploreSettings(Settings):
    """The `[explore]` table."""

    epsilon: _Share = 0.1
    """Chance that a robot takes a uniformly random action, drawn for each robot at each decision."""
    final_epsilon: _Share = 0.01
    """Where epsilon ends up, if `anneal_episodes` is set."""
    temperature: float = Field(0.0, ge=0.0, le=1e6)
    """DQN draws actions with odds of exp(Q / temperature), so it mostly tries those that it thinks nearly as good."""
    final_temperature: float = Field(0.0, ge=0.0, le=1e6)
    """Where the temperature ends up, if `anneal_episodes` is set."""
    anneal_episodes: _Count = 0
    """Episodes over which epsilon and the temperature move in a straight line to their final values; 0 keeps them."""
    noise: float = Field(0.0, ge=0.0, le=2.0)
    """Standard deviation of Gaussian noise on continuous actions, whose range is -1 to 1."""
    warmup: _Count = 0
    """Decisions before the first update, played at random unless starting from a policy; at most `steps` / 10."""
    warmup_episodes: _Count = 0
    """Episodes that must also have ended by then; at most `episodes` / 10. Epsilon begins to move after them."""


class PoolSettings(Settings):
    """The `[pool]` table: whom the learner meets, if not only `game.against`."""

    opponents: _Teams = ()
    """Fixed teams: built-in names, run folders or policy files."""
    mirror_groups: int = Field(0, ge=0)
    """Groups in which the learner plays both sides, and learns from both."""
    past_versions: int = Field(0, ge=0, le=1000)
    """How many of its own earlier versions are kept as opponents."""
    version_every: _Count = 1_000_000
    """Decisions between two of those."""
    variants: tuple[dict[str, Any], ...] = Field((), max_length=100)
    """Changes to `[game]` for training alone, such as random starts. Each round draws one table."""

    @field_validator("variants")
    @classmethod
    def _with_whole_scenes(cls, variants: tuple[dict[str, Any], ...]) -> tuple[dict[str, Any], ...]:
        return tuple(map(with_whole_scene, variants))

    @property
    def varies(self) -> bool:
        return bool(self.opponents or self.mirror_groups or self.past_versions or len(self.variants) > 1)


class TrainSettings(Settings):
    """The `[train]` table."""

    seed: int = Field(0, ge=0, le=MAX_SEED)
    """Decides the first weights, the training episodes and all exploration."""
    steps: _Count = 0
    """The budget in decisions. One step of the free kick is one decision, by both attackers."""
    episodes: _Count = 0
    """The budget in episodes, instead of `steps`."""
    engine: str = ""
    """`planar` or `bullet`; the default is the game's fastest."""
    worlds: int = Field(64, ge=1)
    """Episodes played side by side."""
    groups: int = Field(1, ge=1, le=256)
    """Parts that the worlds are played in, each with its own opponent and its own share of every gradient."""
    threads: int = Field(1, ge=1, le=256)
    """Cores that the groups are spread over. It has no effect on the result."""
    shaping_ends: _Share = 0.0
    """The share of the budget by which all reward terms but `goal` have faded out; 0 keeps them."""
    goal_ramp: _Share = 0.0
    """The share of the budget over which the `goal` term grows, so that passing is learned before shooting."""
    teacher: Source = ""
    """A team whose actions PPO is at first also rewarded for copying."""
    teacher_against: _Teams = ()
    """The opponents that the teacher knows how to play, and teaches against; the default is all."""
    teacher_ends: float = Field(0.2, gt=0.0, le=1.0)
    """The share of the budget by which that has faded out."""
    updates_per_decision: float = Field(1.0, gt=0.0, le=1000.0)
    """Gradient steps that a model takes for each decision it has a part in; fractions add up."""
    updates_per_episode: float = Field(0.0, ge=0.0, le=100_000.0)
    """Gradient steps that it takes at the end of each episode, instead of `updates_per_decision`."""
    team_reward: bool = False
    """Independent players learn from the team's reward, as a joint learner does, and not from their own."""
    reward_scale: float = Field(1.0, gt=0.0, le=1e6)
    """Multiplies the rewards that learners see."""
    n_step: int = Field(1, ge=1, le=100)
    """Decisions whose rewards are added up into one remembered transition."""
    final_rate: _Share = 1.0
    """The share of the learning rates that is left at the end of the budget. They fall to it in a straight line."""
    validate_every: _Count = 0
    """Decisions between validations. Without this or the next, a run validates 20 times."""
    validate_every_episodes: _Count = 0
    """Episodes between validations, instead of `validate_every`."""
    validation_episodes: int = Field(200, ge=1, le=1_000_000)
    """Episodes in a validation, played without exploration on the same seeds each time."""
    validation_against: _Teams = ()
    """Fixed opponents to validate against, each for that many episodes; the default is the game's."""
    validation_engine: str = ""
    """The engine for validation and the final test; the default is `engine`."""
    test_episodes: int = Field(0, ge=0, le=1_000_000)
    """Episodes that the kept policy plays at the end, on fresh seeds."""
    keep: Literal["best", "last"] = "best"
    """Which weights go into policy.safetensors: the best on validation, or the latest."""
    checkpoint_seconds: float = Field(30.0, ge=0.0)
    """Wall time between checkpoints. It has no effect on the result."""

    @model_validator(mode="after")
    def _one_of_each_pair(self) -> Self:
        for first, second in EITHER_OR:
            if getattr(self, first) and getattr(self, second):
                raise RobosoccerError(f"set {first} or {second}, not both")
        if not self.steps and not self.episodes:
            raise RobosoccerError("the run has no budget: set steps or episodes to 1 or more")
        return self

    def reward_weights(self, spent: float) -> tuple[float, float]:
        """How much the `goal` term counts, and how much the others do, once this share of the budget is `spent`."""
        grown = min(spent / self.goal_ramp, 1.0) ** 2 if self.goal_ramp else 1.0
        scoring = 1.0 - (1.0 - _FIRST_GOAL) * (1.0 - grown)
        return scoring, max(1 - spent / self.shaping_ends, 0.0) if self.shaping_ends else 1.0

    def teaching(self, steps: int, episodes: int) -> float:
        """How much the teacher still counts after this much play, from 1 to 0."""
        spent = steps / self.steps if self.steps else episodes / self.episodes
        return max(1 - spent / self.teacher_ends, 0.0) ** 2 if self.teacher else 0.0
