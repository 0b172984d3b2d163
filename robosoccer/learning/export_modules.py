"""The dense layers of a torch module of the user's, or of a TorchRL policy.

Its code cannot be read, so its weights are tried with each activation and squash until they act as it does.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from torch import nn

from robosoccer.core.arrays import Floats
from robosoccer.core.errors import RobosoccerError
from robosoccer.policies.network import Layer, Network, Weights
from robosoccer.policies.wiring import Wiring

_ROWS = 200


def module_weights(modules: Sequence[nn.Module], wiring: Wiring, outputs: int) -> Weights:
    """Of one module for all players, or of one for each. Each maps inputs [n, size] to `outputs` numbers."""
    if len(modules) not in (1, wiring.agents):
        raise RobosoccerError(f"give one module, or one for each of env's {wiring.agents} agents, not {len(modules)}")
    inputs = _inputs(len(modules), wiring.input_size)
    models = [layers for module in modules for layers in _dense_layers(module, wiring, outputs)]
    theirs = [_run(module, _like(module, rows)) for module, rows in zip(modules, inputs, strict=True)]
    if not all(isinstance(values, torch.Tensor) and values.shape == (_ROWS, outputs) for values in theirs):
        raise RobosoccerError(f"the module must return one tensor of shape [n, {outputs}] for inputs [n, size]")
    return _matching(models, inputs, torch.stack(theirs), wiring)


def torchrl_weights(policy: nn.Module, env: Any, side: str, wiring: Wiring) -> Weights:
    """Of a policy that reads `(side, "observation")` of a `TorchRLEnv` and writes `(side, "action")`."""
    from torchrl.envs import ExplorationType, set_exploration_type

    if "is_init" in policy.in_keys:  # type: ignore[operator]
        raise RobosoccerError("this policy has memory, which a policy file cannot hold; use meta_state instead")
    models, inputs = _dense_layers(policy, wiring, wiring.output_size), _inputs(wiring.players, wiring.input_size)
    given = env.full_observation_spec_unbatched.rand((_ROWS,)).to(next(policy.parameters()).device)
    given[side, "observation"] = _like(policy, inputs.swapaxes(0, 1))
    if wiring.choices:
        given[side, "action_mask"].fill_(True)
    try:
        with set_exploration_type(ExplorationType.DETERMINISTIC):
            group = _run(policy, given)[side]
        theirs = group["action"]
    except KeyError:
        raise RobosoccerError(f'the policy must take ("{side}", "observation") to ("{side}", "action")') from None
    if wiring.choices:
        values = next((group[key] for key in ("logits", "action_value", "probs") if key in group), None)
        if values is None or (values.argmax(dim=-1) == theirs).float().mean() < 0.99:
            raise RobosoccerError("the policy must choose the largest of its logits, probs or action_value")
        theirs = values
    weights = _matching(models, inputs, theirs.swapaxes(0, 1), wiring)
    return weights._replace(masked=(side, "action_mask") in policy.in_keys)  # type: ignore[operator]


def _inputs(players: int, size: int) -> Floats:
    """[players, rows, size] from small to as large as raw degrees, so that any scaling or clipping shows."""
    scales = np.geomspace(0.1, 100.0, _ROWS)[:, None]
    return (scales * np.random.default_rng(0).normal(size=(players, _ROWS, size))).astype(np.float32)


def _like(module: nn.Module, array: Floats) -> torch.Tensor:
    return torch.tensor(array).to(next(module.parameters()))


def _run(module: nn.Module, inputs: Any) -> Any:
    modes = {part: part.training for part in module.modules()}
    try:
        with torch.no_grad():
            return module.eval()(inputs)
    finally:
        for part, training in modes.items():
            part.training = training


def _dense_layers(module: nn.Module, wiring: Wiring, outputs: int) -> list[list[Layer]]:
    """One network, or those of all players where TorchRL has stacked their weights."""
    arrays = {name: part.detach().float().numpy(force=True) for name, part in module.named_parameters()}
    stacks: list[Layer] = []
    for name, weight in arrays.items():
        # What does not continue the chain, such as a critic or a head for the spread, plays no part in acting.
        width = stacks[-1][0].shape[1] if stacks else wiring.input_size
        if name.endswith("weight") and weight.ndim in (2, 3) and weight.shape[-1] == width:
            weight = weight.reshape(-1, *weight.shape[-2:])
            bias = arrays.get(name.removesuffix("weight") + "bias", np.zeros(weight.shape[:2], np.float32))
            stacks.append((weight, bias.reshape(weight.shape[:2])))
    if not stacks:
        raise RobosoccerError(f"the module has no dense layer for the {wiring.input_size} numbers that env gives")
    if len({len(weight) for weight, _ in stacks}) > 1:
        raise RobosoccerError("a policy file holds one network for all players or one for each, not a mixture")
    if (width := stacks[-1][0].shape[1]) < outputs:
        raise RobosoccerError(f"the module has {width} outputs where env needs {outputs}")
    stacks[-1] = stacks[-1][0][:, :outputs], stacks[-1][1][:, :outputs]  # a Gaussian's spread follows its mean
    return [[(weight[i], bias[i]) for weight, bias in stacks] for i in range(len(stacks[0][0]))]


def _matching(models: list[list[Layer]], inputs: Floats, outputs: torch.Tensor, wiring: Wiring) -> Weights:
    """`models` with the activation and squash under which `inputs` [players, n, size] give these `outputs`."""
    theirs, errors = outputs.float().numpy(force=True), {}
    for choice in product(("relu", "tanh"), ("tanh", "clip")):
        networks = [Network(layers, choice[0], choice[1] == "tanh" and not wiring.choices) for layers in models]  # type: ignore[arg-type]
        ours = np.stack([networks[i % len(models)](rows) for i, rows in enumerate(inputs)])
        if wiring.choices:  # values, log-probabilities or probabilities
            gaps = np.abs(softmax(ours, axis=-1) - theirs), np.ptp(ours - theirs, axis=-1) / (1 + np.ptp(ours, axis=-1))
        else:
            gaps = (np.abs(ours.clip(-1.0, 1.0) - theirs.clip(-1.0, 1.0)),) * 2
        errors[choice] = min(np.nan_to_num(gap, nan=np.inf).max() for gap in gaps)
    best = min(errors, key=errors.__getitem__)
    if errors[best] > 2e-3:
        raise RobosoccerError(
            "this module does more than a policy file can hold: dense layers with ReLU or tanh between them, "
            "on the observation as env gives it; play it as a policy object instead"
        )
    return Weights(models, *best)  # type: ignore[arg-type]
