"""What joins SB3's models to the kernels: shared memory, a private torch generator, and the paper's RMSProp."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.logger import Logger
from torch import nn

from robosoccer.core.arrays import Floats, Record
from robosoccer.learning.learners.memory import ReplayMemory
from robosoccer.learning.learners.mlp.network import Mlp, matrix, new_network
from robosoccer.learning.learners.settings import LearnerSettings
from robosoccer.policies.network import Layer

# Attributes of our models that `save` leaves out, so that SB3's own classes can load the file.
UNSAVED = ["settings", "networks", "rules", "counts"]


class _Spaces(gymnasium.Env):
    """SB3 reads its sizes from an environment; nothing ever steps this one."""

    def __init__(self, observation_size: int, action_size: int, discrete: bool) -> None:
        self.observation_space = spaces.Box(-np.inf, np.inf, (observation_size,), np.float32)
        self.action_space = spaces.Discrete(action_size) if discrete else spaces.Box(-1, 1, (action_size,), np.float32)


@contextmanager
def torch_seeded(seed: int) -> Iterator[None]:
    """SB3 draws from torch's global generator only. Lend it `seed`, and put its own state back afterwards."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def model_arguments(settings: LearnerSettings, observation_size: int, action_size: int) -> dict[str, Any]:
    """The constructor arguments that all our SB3 models share. Follow the constructor with `set_up`."""
    return {
        "env": _Spaces(observation_size, action_size, settings.discrete),
        "buffer_size": settings.memory,
        "batch_size": settings.batch,
        "gamma": settings.gamma,
        "device": "cpu",
        "_init_setup_model": False,
    }


def set_up(model: Any, prioritized: bool = False) -> None:
    """Build the model's networks and our replay memory, seeded from torch's generator."""
    seed = int(torch.randint(2**63 - 1, ()))
    model.replay_buffer = ReplayMemory(
        model.buffer_size, model.observation_space, model.action_space, seed, prioritized
    )
    model._setup_model()
    model.set_logger(Logger(None, []))


def linear_layers(*modules: nn.Module) -> list[nn.Linear]:
    return [part for module in modules for part in module.modules() if isinstance(part, nn.Linear)]


def layer_views(parameters: Floats, layer: Record) -> Layer:
    """A layer's part of a network's `parameters`, in torch's shapes."""
    numbers = matrix(parameters, layer)[:, : layer["outputs"]]
    return numbers[1:].T, numbers[0]


def start_moments(optimizer: torch.optim.Optimizer) -> None:
    """torch makes an optimiser's state at its first step; we need it at once, to share, save and restore it."""
    for parameter in optimizer.param_groups[0]["params"]:
        moments = {name: torch.zeros_like(parameter) for name in ("exp_avg", "exp_avg_sq")}
        optimizer.state[parameter] = {"step": torch.tensor(0.0), **moments}


def share(linears: Sequence[nn.Linear], targets: Sequence[nn.Linear], optimizer: torch.optim.Optimizer) -> Mlp:
    """Move the parameters of `linears`, of their `targets` (if any) and their moments into a new network.

    The tensors become views of it, so torch and the kernels see each other's changes and nothing is ever copied.
    """
    network = new_network([linears[0].in_features, *(linear.out_features for linear in linears)])
    if not optimizer.state:
        start_moments(optimizer)
    pairs = [(linear.weight, linear.bias) for linear in linears]
    homes = [
        (network.weights, pairs),
        (network.target, [(linear.weight, linear.bias) for linear in targets]),
        (network.mean, [tuple(optimizer.state[tensor]["exp_avg"] for tensor in pair) for pair in pairs]),
        (network.square, [tuple(optimizer.state[tensor]["exp_avg_sq"] for tensor in pair) for pair in pairs]),
    ]
    for parameters, tensors in homes:
        for layer, pair in zip(network.layers, tensors, strict=False):
            for view, tensor in zip(layer_views(parameters, layer), pair, strict=True):
                tensor.data = torch.from_numpy(view).copy_(tensor.data)
    return network


class PaperRMSProp(torch.optim.Optimizer):
    """`optimizers.rmsprop` for torch, whose own RMSProp adds epsilon outside the root."""

    def __init__(self, parameters: Iterable[nn.Parameter], lr: float, decay: float, epsilon: float, centred: bool):
        super().__init__(parameters, {"lr": lr, "decay": decay, "epsilon": epsilon, "centred": centred})
        start_moments(self)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for parameter in group["params"]:
            mean, square = self.state[parameter]["exp_avg"], self.state[parameter]["exp_avg_sq"]
            square.lerp_(parameter.grad.square(), 1.0 - group["decay"])
            if group["centred"]:
                mean.lerp_(parameter.grad, 1.0 - group["decay"])
            variance = (square - mean.square()).clamp(min=0.0)
            parameter.addcdiv_(parameter.grad, (variance + group["epsilon"]).sqrt(), value=-group["lr"])
