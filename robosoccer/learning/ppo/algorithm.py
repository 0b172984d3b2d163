"""PPO as an `Algorithm`. Each group of worlds keeps its own batch and gives its own part of every gradient."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from robosoccer.core.arrays import Floats, Ints
from robosoccer.core.errors import RobosoccerError
from robosoccer.learning.algorithm import (
    Algorithm,
    Arrays,
    Decisions,
    Losses,
    Rollout,
    Setup,
    Transitions,
    require_layers,
    under,
)
from robosoccer.learning.learners.learner import Diverged
from robosoccer.learning.learners.settings import PPOSettings
from robosoccer.learning.ppo import objective
from robosoccer.learning.ppo.networks import Model, as_layers
from robosoccer.policies.network import SETS, Weights
from robosoccer.policies.wiring import Outputs, Wiring, as_sets

ROBOT_STATE_SIZE, BALL_STATE_SIZE = 8, 6  # in the global state of a game of NAOs: the robots, then the ball
_FINE_LOG_SPREAD = -2.0  # a policy file holds only the mean action; a spread of 0.14 keeps the actor close to it


class _Batch(NamedTuple):
    """One group's rollout, in m units that each have one value: a team's decisions at one moment, or a player's."""

    wiring: Wiring
    played: Transitions  # [m * size]
    size: int  # decisions in a unit
    advantages: Floats  # [m]
    returns: Floats  # [m]


class PPO(Algorithm):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        settings, wiring = setup.config.learner, setup.wiring
        assert isinstance(settings, PPOSettings)
        self.settings, self.horizon, self.needs_state = settings, settings.horizon, settings.critic == "central"
        self._blocks = setup.features.blocks if settings.encoder else None
        if settings.encoder and not (
            self._blocks and wiring.team.shared and not wiring.joint and wiring.team.meta_state == 1
        ):
            raise RobosoccerError(
                "learner.encoder needs features that list the other players, and a shared independent team with a "
                "meta_state of 1"
            )
        own, other = self._blocks or (wiring.input_size, 0)
        encoders = [(other, *settings.encoder)] * len(SETS) if self._blocks else []
        new = partial(Model, compiled=settings.compiled, rng=setup.rng)
        self.actors = [new((own, *settings.layers, wiring.output_size), encoders, 0.01) for _ in range(wiring.models)]
        if self.needs_state:
            own += BALL_STATE_SIZE if self._blocks else setup.state_size
            encoders += [(ROBOT_STATE_SIZE, settings.encoder[0] // 2 or 1)] * len(SETS) if self._blocks else []
        critics = 1 if self.needs_state else wiring.models
        self.critics = [new((own, *settings.layers, 1), encoders, 1.0) for _ in range(critics)]
        self.log_spreads = torch.full((wiring.models, 0 if wiring.choices else wiring.output_size), settings.log_spread)
        self._of_actors = [tensor for actor in self.actors for tensor in actor.parameters]
        self._of_actors += [] if wiring.choices else [self.log_spreads.requires_grad_()]
        self._of_critics = [tensor for critic in self.critics for tensor in critic.parameters]
        self._parameters = self._of_actors + self._of_critics
        groups = [{"params": self._of_actors}, {"params": self._of_critics}]
        self.optimizer = torch.optim.Adam(groups, settings.learning_rate, eps=1e-5, fused=True)
        self._fine_tuning = False
        self._freeze()

    def _freeze(self) -> None:
        self._acting = [actor.frozen() for actor in self.actors]

    def _seen(self, inputs: Floats, wiring: Wiring) -> tuple[Floats, list[Floats]]:
        return as_sets(inputs, self._blocks, wiring.players) if self._blocks else (inputs, [])

    def _known(self, inputs: Floats, states: Floats | None, wiring: Wiring) -> tuple[Floats, list[Floats]]:
        """What a critic reads. A central one has the true state, beside the view of the unit's first player."""
        own, sets = self._seen(inputs, wiring)
        if states is None:
            return own, sets
        states = states / (2.0 + np.abs(states) / 4)  # metres and seconds, brought to a few at most
        if self._blocks:
            robots, states = (
                states[:, :-BALL_STATE_SIZE].reshape(len(own), -1, ROBOT_STATE_SIZE),
                states[:, -BALL_STATE_SIZE:],
            )
            sets += [robots[:, : wiring.players], robots[:, wiring.players :]]
        return np.concatenate([own, states], axis=1), sets

    def act(self, decisions: Decisions) -> Outputs:
        wiring, rng = decisions.wiring, decisions.rng
        outputs = wiring.blank_outputs(len(decisions.agents))
        for model, rows in enumerate(wiring.by_model(decisions.agents)):
            given = self._acting[model](*self._seen(decisions.inputs[rows], wiring))
            log_probs = np.empty(len(given), np.float32)
            if wiring.choices:
                masks = np.ones(given.shape, bool) if decisions.masks is None else decisions.masks[rows]
                outputs[rows] = objective.draw_choices(given, masks, rng.random(len(given)), log_probs)
            else:
                outputs[rows] = objective.draw_numbers(given, self.log_spreads[model].detach().numpy(), rng, log_probs)
            decisions.log_probs[rows] = log_probs
        return outputs

    def _values(self, wiring: Wiring, agents: Ints, inputs: Floats, states: Floats | None) -> Tensor:
        if len(self.critics) == 1:
            return self.critics[0](*self._known(inputs, states, wiring))[:, 0]
        values = torch.zeros(len(agents))
        for critic, rows in zip(self.critics, wiring.by_model(agents), strict=True):
            values[rows] = critic(*self._known(inputs[rows], None, wiring))[:, 0]
        return values

    def _batch(self, rollout: Rollout) -> _Batch:
        wiring, played = rollout
        size = wiring.agents if self.needs_state and not wiring.turn_based else 1
        first = played.select(slice(None, None, size))
        rewards = played.rewards.reshape(-1, size).mean(axis=1) * self.setup.config.train.reward_scale
        after = objective.successors(np.ascontiguousarray(first.agents), np.ascontiguousarray(first.last))
        open_ends, beyond = np.flatnonzero((after < 0) & ~first.terminal), np.zeros(len(after), np.float32)
        ends, values = first.select(open_ends), np.empty(len(after), np.float32)
        with torch.no_grad():
            for start in range(0, len(values), 2048):  # in pieces that stay in the cache
                piece = first.select(slice(start, start + 2048))
                values[start : start + 2048] = self._values(wiring, piece.agents, piece.inputs, piece.states).numpy()
            if len(open_ends):
                beyond[open_ends] = self._values(wiring, ends.agents, ends.next_inputs, ends.next_states).numpy()
        found = objective.advantages(rewards, values, beyond, after, self.settings.gamma, self.settings.gae_lambda)
        return _Batch(
            wiring, played._replace(next_inputs=played.rewards, next_states=None), size, found, found + values
        )

    def _judged(self, wiring: Wiring, played: Transitions) -> tuple[Tensor, Tensor]:
        """The log probabilities of the outputs that were `played`, and the entropies, under the present weights."""
        parts = []
        for model, rows in enumerate(by_model := wiring.by_model(played.agents)):
            given, outputs = (
                self.actors[model](*self._seen(played.inputs[rows], wiring)),
                torch.from_numpy(played.outputs[rows]),
            )
            if wiring.choices:
                masks = None if played.masks is None else torch.from_numpy(played.masks[rows])
                parts.append(objective.judge_choices(given, masks, outputs))
            else:
                parts.append(objective.judge_numbers(given, self.log_spreads[model], outputs))
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate(by_model))  # type: ignore[arg-type]
        log_probs, entropies = (torch.cat(part)[order] for part in zip(*parts, strict=True))
        return log_probs, entropies

    def _gradient(
        self, task: tuple[_Batch, Ints], centre: float, spread: float, total: int
    ) -> tuple[Sequence[Tensor], dict[str, float]]:
        """The part of a minibatch's gradient, and of its losses, that comes from these units of one batch."""
        batch, units = task
        played = batch.played._replace(states=None).select(
            (units[:, None] * batch.size + np.arange(batch.size)).ravel()
        )
        states = None if batch.played.states is None else batch.played.states.take(units * batch.size, axis=0)
        values = self._values(batch.wiring, played.agents[:: batch.size], played.inputs[:: batch.size], states)
        gains = torch.from_numpy(np.repeat((batch.advantages[units] - centre) / spread, batch.size))
        now = objective.Judged(*self._judged(batch.wiring, played), values)
        loss, parts = objective.loss(
            now, torch.from_numpy(played.log_probs), gains, torch.from_numpy(batch.returns[units]), self.settings
        )
        share = len(units) / total
        return torch.autograd.grad(loss * share, self._parameters), {name: part * share for name, part in parts.items()}

    def learn(self, rollouts: Sequence[Rollout], rate_share: float) -> Losses:
        settings, rng = self.settings, self.setup.rng
        done: Losses = []
        batches = list(
            self.setup.map(self._batch, [rollout for rollout in rollouts if len(rollout.transitions.agents)])
        )
        count = math.ceil(sum(len(batch.played.agents) for batch in batches) / settings.batch)
        for _ in range(settings.epochs if batches else 0):
            orders = [np.array_split(rng.permutation(len(batch.returns)), count) for batch in batches]
            for picks in zip(*orders, strict=True):
                if tasks := [(batch, units) for batch, units in zip(batches, picks, strict=True) if len(units)]:
                    done.append((1, self._update(tasks, rate_share, self.setup.counters.updates + len(done))))
        self._freeze()
        return done

    def _update(self, tasks: Sequence[tuple[_Batch, Ints]], rate_share: float, number: int) -> dict[str, float]:
        gains = np.concatenate([batch.advantages[units] for batch, units in tasks])
        centre, spread = (float(gains.mean()), float(gains.std(ddof=1)) + 1e-8) if len(gains) > 1 else (0.0, 1.0)
        gradient = partial(self._gradient, centre=centre, spread=spread, total=len(gains))
        (total, losses), *others = self.setup.map(gradient, tasks)
        for gradients, parts in others:  # in the groups' order, so that threads change nothing
            total = torch._foreach_add(total, gradients)
            losses = {name: loss + parts[name] for name, loss in losses.items()}
        if not math.isfinite(losses["loss"]):
            raise Diverged.by(number + 1)
        for parameter, summed in zip(self._parameters, total, strict=True):
            parameter.grad = summed
        # A new critic's advantages are noise, so an actor that is already good waits for it, and then starts slowly.
        warmup = self.settings.critic_warmup if self._fine_tuning else 0
        shares = (min(max(number / warmup - 1, 0.0) / 10, 1.0) if warmup else 1.0, 1.0)
        for group, share in zip(self.optimizer.param_groups, shares, strict=True):
            torch.nn.utils.clip_grad_norm_(group["params"], self.settings.max_gradient, foreach=True)
            group["lr"] = self.settings.learning_rate * rate_share * share
        self.optimizer.step()
        return losses

    def weights(self) -> Weights:
        encoders = dict(zip(SETS, map(as_layers, self.actors[0].encoders), strict=False))
        return Weights([as_layers(actor.layers) for actor in self.actors], "relu", "clip", encoders, masked=True)

    def start_from(self, weights: Weights) -> None:
        require_layers(weights, self.settings.layers)
        if (found := [len(bias) for _, bias in weights.encoders.get(SETS[0], ())]) != list(self.settings.encoder):
            raise RobosoccerError(f"it needs learner.encoder {found}, not {list(self.settings.encoder)}")
        if (weights.activation, weights.squash) != ("relu", "clip"):
            raise RobosoccerError("its networks are not of the kind that ppo learns")
        with torch.no_grad():
            for model, actor in enumerate(self.actors):
                stacks = [
                    weights.models[model % len(weights.models)],
                    *(weights.encoders.get(name, ()) for name in SETS),
                ]
                arrays = [array for stack in stacks for layer in stack for array in layer]
                for parameter, array in zip(actor.parameters, arrays, strict=True):
                    parameter.copy_(torch.tensor(array))
            self.log_spreads.clamp_(max=_FINE_LOG_SPREAD)
        self._fine_tuning = True
        self._freeze()

    def state(self) -> Arrays:
        arrays = {f"ppo/{index}/weight": tensor for index, tensor in enumerate(self._parameters)}
        for index, moments in self.optimizer.state_dict()["state"].items():
            arrays |= {f"ppo/{index}/{name}": tensor for name, tensor in moments.items()}
        return {name: tensor.detach().numpy().copy() for name, tensor in arrays.items()}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        moments: dict[int, dict[str, Tensor]] = {}
        for index, parameter in enumerate(self._parameters):
            own = {name: torch.tensor(array) for name, array in under(f"ppo/{index}", state).items()}
            parameter.detach().numpy()[:] = own.pop("weight").numpy()
            moments |= {index: own} if own else {}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        self._freeze()
