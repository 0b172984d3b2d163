"""The `[learner]` table. Importing this loads neither torch nor numba."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.settings import Settings, checked, plain_keys
from robosoccer.games.settings import Plugin

Width = Annotated[int, Field(ge=1, le=4096, strict=True)]
Layers = Annotated[tuple[Width, ...], Field(max_length=16)]
Rate = Annotated[float, Field(gt=0.0, le=1.0)]
Share = Annotated[float, Field(ge=0.0, le=1.0)]
Memory = Annotated[int, Field(ge=1, le=10_000_000)]
Batch = Annotated[int, Field(ge=1, le=65_536)]

LOADED_LOG_SPREAD = -2.0  # a policy file holds only the mean action; a spread of 0.14 keeps the actor close to it


class AlgorithmSettings(Settings):
    """The `[learner]` table of any algorithm."""

    algorithm: str

    def picks(self, game_is_discrete: bool) -> bool:
        """Whether its networks pick one of several actions, rather than give numbers in [-1, 1]."""
        return game_is_discrete


class LearnerSettings(AlgorithmSettings):
    """What the algorithms with a replay memory share."""

    discrete: ClassVar[bool] = False

    layers: Layers = (96, 72, 48)
    """Widths of the hidden ReLU layers of each network."""
    memory: Memory = 200_000
    """Transitions kept for replay; the oldest make room."""
    batch: Batch = 256
    """Transitions in one update, drawn with replacement."""
    gamma: Share = 0.95
    """Discount per decision."""
    ramp: int = Field(200_000, ge=0, le=1_000_000_000)
    """When starting from a policy: updates over which the acting network's learning rate and freedom rise from 0."""

    @model_validator(mode="after")
    def _batch_fits_memory(self) -> Self:
        if self.batch > self.memory:
            raise RobosoccerError(f"batch ({self.batch}) cannot be larger than memory ({self.memory})")
        return self

    def picks(self, game_is_discrete: bool) -> bool:
        return self.discrete


class ActorCriticSettings(LearnerSettings):
    """What DDPG, TD3 and SAC share. They use Adam."""

    tau: Rate = 0.01
    """Share of the way that the target networks move towards the learned ones at an update."""
    actor_rate: Rate = 6e-4
    """The actor's learning rate."""
    critic_rate: Rate = 6e-4
    """The critic's learning rate."""
    critic_warmup: int = Field(2000, ge=0, le=10_000_000)
    """When starting from a policy: updates that train only the new critic, before it may move the actor."""


class DDPGSettings(ActorCriticSettings):
    algorithm: Literal["ddpg"] = "ddpg"
    critic_output: Literal["linear", "relu"] = "linear"
    """`relu` is the free-kick paper's. It cannot express a negative return, and learns nothing where it gives 0."""
    action_penalty: float = Field(0.01, ge=0.0, le=100.0)
    """Weight of the mean square of the actor's output before tanh, which keeps the actor from saturating."""
    compiled: bool = True
    """Use the compiled gradient step; false runs the same mathematics through torch."""


class TD3Settings(DDPGSettings):
    algorithm: Literal["td3"] = "td3"  # type: ignore[assignment]
    policy_delay: int = Field(2, ge=1, le=1000)
    """Critic updates for each update of the actor and the targets."""
    target_noise: float = Field(0.2, ge=0.0, le=2.0)
    """Standard deviation of the noise on the target actor's actions."""
    target_noise_clip: float = Field(0.5, ge=0.0, le=2.0)
    """Largest size of that noise."""


class SACSettings(ActorCriticSettings):
    algorithm: Literal["sac"] = "sac"
    entropy: float = Field(0.1, gt=0.0, le=100.0)
    """Weight of the entropy bonus; its first value if it is learned."""
    learn_entropy: bool = True
    """Adjust that weight, at the critic's rate, towards an entropy of -1 for each action number."""


class DQNSettings(LearnerSettings):
    """The defaults are the final settings of Kurek and Jaśkowski (2016)."""

    discrete = True

    algorithm: Literal["dqn"] = "dqn"
    layers: Layers = (200, 30)
    """Widths of the hidden ReLU layers."""
    memory: Memory = 10_000
    """Transitions kept for replay; the oldest make room. A memory and a batch of 1 give online learning."""
    batch: Batch = 64
    """Transitions in one update, drawn with replacement."""
    loss: Literal["sum", "mean"] = "sum"
    """What is taken of their squared errors."""
    first_weights: Literal["he", "glorot"] = "he"
    """`he`: He uniform, biases 0. `glorot`: Glorot uniform in the hidden layers, and output biases of 0.1."""
    first_value: float = Field(0.0, ge=-1e9, le=1e9)
    """If not 0, every Q value starts at this, so that no random preferences have to be unlearned."""
    gamma: Share = 1.0
    """Discount per decision."""
    rate: Rate = 1e-4
    """The learning rate."""
    optimizer: Literal["sgd", "adam", "rmsprop", "deepmind-rmsprop"] = "deepmind-rmsprop"
    """How gradients become steps."""
    rmsprop_decay: float = Field(0.9, ge=0.0, lt=1.0)
    """Decay of both RMSProps' moving averages."""
    rmsprop_epsilon: float = Field(1e-6, ge=1e-20, le=1.0)
    """Added under both RMSProps' square root."""
    freeze: int = Field(0, ge=0, le=1_000_000_000)
    """Updates between copies to the frozen target network; 0 takes targets from the learned network itself."""
    double: bool = False
    """Double Q-learning: the learned network picks the next action and the frozen one values it. Needs `freeze`."""
    prioritized: bool = False
    """Replay transitions more often the larger their last error was."""
    priority_exponent: Share = 0.6
    """How strongly errors set priorities; 0 is uniform replay."""
    importance_exponent: Share = 0.5
    """How far importance weights undo the bias of prioritised replay; 1 is fully."""
    compiled: bool = True
    """Use the compiled gradient step; false runs the same mathematics through torch."""

    @model_validator(mode="after")
    def _double_has_two_networks(self) -> Self:
        if self.double and self.freeze < 2:
            raise RobosoccerError("double Q-learning needs a frozen second network: set freeze to 2 or more, say 1000")
        return self


class PPOSettings(AlgorithmSettings):
    algorithm: Literal["ppo"] = "ppo"
    layers: Layers = (96, 64)
    """Widths of the hidden ReLU layers of the actor and of the critic."""
    encoder: Layers = ()
    """Widths of the layers that read each other player, whose results are pooled. One policy then plays any number."""
    critic: Literal["own", "central"] = "own"
    """`own` (IPPO): a player's value from its view. `central` (MAPPO): the team's, from the true state too."""
    macros: bool = False
    """Pick from the game's list of macros, where its actions are continuous."""
    horizon: int = Field(32, ge=1, le=100_000)
    """Decisions in every world between two rounds of updates."""
    batch: Batch = 1024
    """Players' decisions in one update."""
    epochs: int = Field(3, ge=1, le=100)
    """Passes over what was played."""
    learning_rate: Rate = 1e-3
    """For the actor and the critic."""
    gamma: Share = 0.97
    """Discount per decision."""
    gae_lambda: Share = 0.9
    """How far advantages rest on the rewards that followed, rather than on the critic."""
    clip: float = Field(0.2, gt=0.0, le=10.0)
    """By how much an action's probability may change, as a share, before it stops counting."""
    entropy: float = Field(0.0, ge=0.0, le=10.0)
    """Weight of the entropy bonus."""
    imitation: float = Field(0.3, ge=0.0, le=100.0)
    """The first weight of the cross entropy with `train.teacher`'s choices."""
    value_weight: float = Field(0.5, gt=0.0, le=100.0)
    """Weight of the critic's squared error."""
    max_gradient: float = Field(0.5, gt=0.0)
    """The norm that the actors' gradient is cut to, and likewise the critics'."""
    log_spread: float = Field(-1.0, ge=-10.0, le=2.0)
    """The logarithm of the first standard deviation of continuous actions."""
    critic_warmup: int = Field(300, ge=0, le=10_000_000)
    """When starting from a policy: updates that train only the new critic."""
    compiled: bool = True
    """Multiply the layers with the compiled product; false leaves that to torch as well."""

    def picks(self, game_is_discrete: bool) -> bool:
        return game_is_discrete or self.macros


class PluginSettings(AlgorithmSettings):
    """For a user's own algorithm, which gets every further key as a keyword."""

    model_config = ConfigDict(extra="allow")
    algorithm: Plugin  # blank in a stored run

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, data: Any) -> Any:
        """Replaces the check of `Settings`, which would refuse those keys."""
        return data


ALGORITHMS: dict[str, type[AlgorithmSettings]] = {
    "ddpg": DDPGSettings,
    "td3": TD3Settings,
    "sac": SACSettings,
    "dqn": DQNSettings,
    "ppo": PPOSettings,
}


def settings_class(algorithm: Any) -> type[AlgorithmSettings] | None:
    return PluginSettings if algorithm == "" or ":" in str(algorithm) else ALGORITHMS.get(str(algorithm).lower())


def learner_settings(table: Mapping[str, Any]) -> Any:
    """The settings in a `[learner]` table, whose `algorithm` says which others it may have."""
    plain = plain_keys(table)
    if "algorithm" not in plain:
        raise RobosoccerError(f"learner.algorithm is missing; it is one of {', '.join(ALGORITHMS)}")
    if settings_class(plain["algorithm"]) is PluginSettings:
        return checked(PluginSettings, plain, "learner")
    name = str(plain["algorithm"]).lower()
    if name not in ALGORITHMS:
        raise unknown_name("algorithm", name, ALGORITHMS)
    for key in plain:
        owners = [other for other, model in ALGORITHMS.items() if key in model.model_fields]
        if owners and name not in owners:
            raise RobosoccerError(f"learner.{key} is not a setting of {name}, only of {', '.join(owners)}")
    return checked(ALGORITHMS[name], plain, "learner")
