"""What the collector sees of a learning algorithm. Importing this loads neither torch nor numba."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError

Layer: TypeAlias = tuple[Floats, Floats]  # float32 weight [outputs, inputs] and bias [outputs], as in torch


class Diverged(RobosoccerError):
    """A loss or a weight is no longer finite. The learner is of no further use."""

    @classmethod
    def by(cls, update: int) -> "Diverged":
        return cls(f"learning diverged by update {update}: a loss or weight is not finite; try a lower learning rate")


class Learner(Protocol):
    """One model with its replay memory and its own random stream; global generators play no part."""

    @property
    def model(self) -> Any:
        """The Stable-Baselines3 model, whose parameters the updates change in place."""

    @property
    def stored(self) -> int:
        """Transitions in the replay memory."""

    def act(self, inputs: Floats) -> Floats | Ints:
        """Greedy actions for `inputs` [n, observation_size]: float32 [n, action_size] in [-1, 1], or int64 choices [n].

        It draws no random numbers (SAC gives its mean action); exploring is up to the caller.
        """

    def remember(
        self, inputs: Floats, actions: Floats | Ints, rewards: Floats, next_inputs: Floats, terminal: Bools
    ) -> None:
        """Store n transitions, for any n. A transition cut short by a time cap is not `terminal`."""

    def learn(self, updates: int) -> dict[str, float]:
        """Take `updates` gradient steps and return their mean losses by name, or raise `Diverged`.

        The names are always the same for the same settings, and start with `loss` and `mean_q`. With no updates
        to make, or nothing stored, the result is empty.
        """

    def scale_rates(self, share: float) -> None:
        """Make the next updates with this share of the settings' learning rates."""

    def layers(self) -> list[Layer]:
        """A copy of the acting network: ReLU between layers, then tanh, or argmax for DQN."""

    def load_layers(self, layers: Sequence[Layer]) -> None:
        """Start from this acting network. An actor is then held still for `critic_warmup` updates."""

    def state(self) -> dict[str, NDArray[Any]]:
        """Copies of everything that later updates depend on, as plain contiguous arrays fit for safetensors."""

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Continue bit for bit from the `state` of a learner with the same settings and sizes."""
