"""A learned policy as one ONNX graph, from the raw observation to the action (docs/onnx.md)."""

import json
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import ndonnx
import numpy as np
import onnx
from ndonnx import Array

from robosoccer import __version__
from robosoccer.exporting.tracing import as_array, as_row, traced
from robosoccer.games.features import View
from robosoccer.games.registry import settings_table, side_entry
from robosoccer.games.settings import GameSettings, without_plugins
from robosoccer.policies.acting import greedy, open_outputs, turned_back, with_history
from robosoccer.policies.forward import forward
from robosoccer.policies.learned import LearnedPolicy
from robosoccer.policies.network import Layer

_BATCH = "worlds"


class _Steps:
    def __init__(self, inputs: Array, activation: str) -> None:
        self._inputs, self._activation = inputs, activation

    def columns(self, span: range) -> Array:
        return self._inputs[:, span.start : span.stop]

    def dense(self, layer: Layer, parts: Sequence[Array], activated: bool) -> Array:
        weight, bias = layer
        outputs = ndonnx.concat(list(parts), axis=1) @ ndonnx.asarray(weight.T.copy()) + ndonnx.asarray(bias)
        if not activated:
            return outputs
        return ndonnx.tanh(outputs) if self._activation == "tanh" else ndonnx.maximum(outputs, 0.0)

    def larger(self, first: Array, second: Array) -> Array:
        return ndonnx.maximum(first, second)

    def zeros(self, layer: Layer) -> Array:
        return self._inputs[:, :1] * ndonnx.asarray(np.zeros_like(layer[1]))


def _view(policy: LearnedPolicy, seen: Array) -> View:
    features = policy.agents.features
    view = traced(type(features).view)(features, as_row(seen), policy.agents.context)
    turned = as_array([False if flags is None else flags[0] for flags in view[1:]], seen, ndonnx.bool)
    found: Any = as_array(view.features[0], seen, ndonnx.float32), turned[:, 0], turned[:, 1]
    return View(*found)


def _masks(policy: LearnedPolicy, game: GameSettings, observation: Array) -> list[Array]:
    """[n, choices] for each robot that an output moves, or none if nothing is ever closed."""
    wiring, rules = policy.agents.wiring, side_entry(game).masks
    if not (rules and policy.weights.masked):
        return []
    module, seen = resolve_name(rules), ndonnx.reshape(observation, (-1, wiring.observation_size))
    conditions = as_array(traced(module.conditions)(as_row(seen)[0], wiring.players), seen, ndonnx.bool)
    masks = ndonnx.take(conditions, ndonnx.asarray(np.array(module.condition_of(wiring.choices))), axis=1)
    masks = ndonnx.reshape(masks, (-1, wiring.robots, wiring.choices))
    return [masks[:, robot, :] for robot in range(wiring.robots)]


def _values(policy: LearnedPolicy, inputs: Array) -> Array:
    """What its own model gives each agent, for `inputs` [worlds * agents, input_size]."""
    wiring, weights = policy.agents.wiring, policy.weights
    by_model = ndonnx.reshape(inputs, (-1, wiring.models, wiring.input_size))
    each = [
        forward(_Steps(by_model[:, model, :], weights.activation), layers, weights.set_encoders, policy.layout)
        for model, layers in enumerate(weights.models)
    ]
    values = ndonnx.reshape(ndonnx.stack(each, axis=1), (-1, wiring.output_size))
    return ndonnx.tanh(values) if policy.squashed else values


def build_graph(policy: LearnedPolicy, game: GameSettings) -> onnx.ModelProto:
    """For a `policy` that has joined a `game`. Where players take turns, each gets the action for its own turn."""
    wiring, features = policy.agents.wiring, policy.agents.features
    views, depth = wiring.players // wiring.robots, wiring.team.meta_state
    observation = ndonnx.argument(shape=(_BATCH, wiring.players, wiring.observation_size), dtype=ndonnx.float32)
    given, results = {"observation": observation}, {}
    view = _view(policy, ndonnx.reshape(observation[:, :views, :], (-1, wiring.observation_size)))
    inputs: Any = view.features
    if depth > 1:
        size = 1 + (depth - 1) * wiring.view_size  # the first number says whether the others are filled
        given["memory"] = ndonnx.argument(shape=(_BATCH, views, size), dtype=ndonnx.float32)
        memory = ndonnx.reshape(given["memory"], (-1, size))
        inputs = with_history(inputs, memory[:, 1:], memory[:, 0] == 0.0, features, policy.agents.context)
        remembered = ndonnx.concat([memory[:, :1] * 0.0 + 1.0, inputs[:, : size - 1]], axis=1)
        results["next_memory"] = ndonnx.reshape(remembered, (-1, views, size))
    masks = open_outputs(_masks(policy, game, observation), wiring.choices, features, view.mirrored)
    outputs = greedy(_values(policy, inputs), wiring.choices > 0, masks)
    actions = turned_back(wiring.game_actions(outputs), features, view.mirrored, view.swapped)
    shape, dtype = ((), ndonnx.int64) if wiring.discrete else ((wiring.action_size,), ndonnx.float32)
    actions = ndonnx.reshape(actions.astype(dtype), (-1, wiring.players, *shape))

    model = ndonnx.build(given, {"action": actions} | results)
    model.producer_name, model.producer_version = "robosoccer", __version__
    model.metadata_props.add(key="game", value=json.dumps(without_plugins(settings_table(game))))
    return model
