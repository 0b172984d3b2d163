"""What DQN, DDPG, TD3 and SAC have in common."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.learning.divergence import Diverged
from robosoccer.learning.learners.memory import ReplayMemory
from robosoccer.learning.learners.mlp.network import Mlp, predict
from robosoccer.learning.learners.mlp.optimizers import all_finite
from robosoccer.learning.learners.torch_side import layer_views
from robosoccer.policies.network import Layer


def _shape_name(layers: Sequence[Layer]) -> str:
    return "-".join(str(size) for size in [*(weight.shape[-1] for weight, _ in layers), len(layers[-1][0])])


class Learner:
    """One of our SB3 models, with its replay memory and its own random stream; global generators play no part.

    Beyond SB3's interface, the `model` has `settings`, `networks` (the acting one first), `optimizers()` by name,
    `figures()` of its last `train`, `scale_rates`, `warm_up()` for a start from a policy, and `extra_state()`, views
    of the rest.
    """

    def __init__(self, model: Any) -> None:
        self.model = model
        self._memory: ReplayMemory = model.replay_buffer
        self._acting: Mlp = model.networks[0]
        self._discrete: bool = model.settings.discrete
        self._observation_size = int(self._acting.layers[0]["inputs"])
        self._action_size = int(self._acting.layers[-1]["outputs"])

    @property
    def stored(self) -> int:
        """Transitions in the replay memory."""
        return self._memory.size()

    @property
    def updates(self) -> int:
        return self.model._n_updates

    def values(self, inputs: Floats) -> Floats:
        """DQN's Q values [n, action_size] for `inputs` [n, observation_size]; an actor's outputs before their tanh."""
        if inputs.shape[1:] != (self._observation_size,):
            raise ValueError(f"inputs must have the shape [n, {self._observation_size}], not {list(inputs.shape)}")
        return self._outputs(self._acting.weights, inputs)

    def act(self, inputs: Floats) -> Floats | Ints:
        """Greedy actions for `inputs` [n, observation_size]: float32 [n, action_size] in [-1, 1], or choices [n]."""
        return self.values(inputs).argmax(axis=1) if self._discrete else np.tanh(self.values(inputs))

    def _outputs(self, weights: Floats, inputs: Floats) -> Floats:
        return predict(self._acting.layers, weights, self._acting.units, np.ascontiguousarray(inputs, np.float32))

    def remember(
        self, inputs: Floats, actions: Floats | Ints, rewards: Floats, next_inputs: Floats, terminal: Bools
    ) -> None:
        """Store n transitions, for any n. A transition cut short by a time cap is not `terminal`."""
        # The compiled step uses a choice as an index, unchecked.
        if self._discrete and len(actions) and not 0 <= actions.min() <= actions.max() < self._action_size:
            raise ValueError(f"choices must be from 0 to {self._action_size - 1}")
        self._memory.store(inputs, actions, rewards, next_inputs, terminal)

    def learn(self, updates: int) -> dict[str, float]:
        """Take `updates` gradient steps and return their mean losses by name, or raise `Diverged`."""
        if updates < 1 or not self.stored:
            return {}
        self.model.train(int(updates), self.model.batch_size)
        figures = self.model.figures()
        finite = all(all_finite(network.weights) and all_finite(network.square) for network in self.model.networks)
        if not finite or not all(map(math.isfinite, figures.values())):
            raise Diverged.by(self.updates)
        return figures

    def scale_rates(self, share: float, acting: float = 1.0) -> None:
        """Go on with this `share` of the settings' learning rates, and the acting network with `acting` of that."""
        self.model.scale_rates(share * acting, share)

    def layers(self) -> list[Layer]:
        """A copy of the acting network: ReLU between layers, then tanh, or argmax for DQN."""
        views = (layer_views(self._acting.weights, layer) for layer in self._acting.layers)
        return [(weight.copy(), bias.copy()) for weight, bias in views]

    def load_layers(self, layers: Sequence[Layer]) -> None:
        """Start from this acting network. An actor is then held still for `critic_warmup` updates."""
        own = [layer_views(self._acting.weights, layer) for layer in self._acting.layers]
        if [(weight.shape, bias.shape) for weight, bias in layers] != [(w.shape, b.shape) for w, b in own]:
            raise RobosoccerError(
                f"the policy's network is {_shape_name(layers)} but the learner's is {_shape_name(own)}; "
                "learner.layers, the inputs and the actions have to match"
            )
        for (weight, bias), (own_weight, own_bias) in zip(layers, own, strict=True):
            own_weight[:], own_bias[:] = weight, bias
        self._acting.target[:] = self._loaded = self._acting.weights.copy()
        self.model.warm_up()

    def stay_near_loaded(self, inputs: Floats, radius: float) -> None:
        """Draw an actor back to the loaded one, until their actions on `inputs` differ by about `radius` (RMS)."""
        weights, loaded = self._acting.weights, self._loaded
        distance = math.sqrt(np.mean((self.act(inputs) - np.tanh(self._outputs(loaded, inputs))) ** 2))
        if distance > radius:
            weights[:] = loaded + (weights - loaded) * (radius / distance)

    def _live_state(self, stored: int) -> dict[str, NDArray[Any]]:
        """Views of the state, in torch's shapes: a checkpoint does not depend on how the kernels lay out memory."""
        replay = self._memory.replay
        views = {"memory.table": replay.table[:stored], "memory.tree": replay.tree, "dice": replay.streams}
        views |= {f"policy.{name}": tensor.numpy() for name, tensor in self.model.policy.state_dict().items()}
        for name, optimizer in self.model.optimizers().items():
            for index, parameter in enumerate(optimizer.param_groups[0]["params"]):
                for part, tensor in optimizer.state[parameter].items():
                    views[f"optimizer.{name}.{index}.{part}"] = np.atleast_1d(tensor.numpy())
        return views | self.model.extra_state()

    def state(self) -> dict[str, NDArray[Any]]:
        """Copies of everything that later updates depend on, from which `restore` continues bit for bit."""
        counters = np.array([self.updates, self._memory.pos, self.stored], np.int64)
        return {"counters": counters} | {name: view.copy() for name, view in self._live_state(self.stored).items()}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        if np.shape(state.get("counters", ())) != (3,):
            raise RobosoccerError("the saved state is not a learner's: it has no counters")
        updates, position, stored = state["counters"].tolist()
        capacity, views = self._memory.buffer_size, self._live_state(stored)
        misfits = sorted(views.keys() ^ (state.keys() - {"counters"}))
        misfits += [name for name, view in views.items() if name in state and state[name].shape != view.shape]
        if not (0 <= position < capacity and stored in (position, capacity)):
            misfits.append("memory")
        if misfits:
            raise RobosoccerError(f"the saved state is of a learner with other settings or sizes: {misfits[0]} differs")
        for name, view in views.items():
            view[...] = state[name]
        self.model._n_updates, self._memory.pos, self._memory.full = updates, position, stored == capacity
