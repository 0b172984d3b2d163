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
from robosoccer.core.kernel import kernel
from robosoccer.learning.algorithm import (
    Algorithm,
    Arrays,
    Decisions,
    Losses,
    Rollout,
    Setup,
    Transitions,
    pick,
    require_layers,
    under,
)
from robosoccer.learning.divergence import Diverged
from robosoccer.learning.learners.settings import LOADED_LOG_SPREAD, PPOSettings
from robosoccer.learning.ppo import objective
from robosoccer.learning.ppo.networks import Model
from robosoccer.policies.forward import Layout, layout_of, members
from robosoccer.policies.network import SETS, Weights
from robosoccer.policies.wiring import Outputs, Wiring

ROBOT_STATE_SIZE, BALL_STATE_SIZE = 8, 6  # in the global state of a game of NAOs: the robots, then the ball
_LONGEST_RUN = 16


class _Batch(NamedTuple):
    """One group's rollout, in m units that each have one value: a team's decisions at one moment, or a player's."""

    wiring: Wiring
    played: Transitions  # [m * size]
    size: int  # decisions in a unit
    known: Floats  # [m, any] what the critic reads
    advantages: Floats  # [m]
    returns: Floats  # [m]


@kernel
def _with_states(inputs: Floats, width: int, states: Floats, stride: int) -> Floats:
    """The first `width` inputs beside every `stride`th state, whose metres and seconds are brought to a few at most."""
    known = np.empty((len(inputs), width + states.shape[1]), np.float32)
    for unit in range(len(known)):
        seen, state, row = inputs[unit, :width], states[unit * stride], known[unit]
        rest = row[width:]
        for j in range(len(seen)):
            row[j] = seen[j]
        for j in range(len(state)):
            rest[j] = state[j] / (np.float32(2.0) + abs(state[j]) / np.float32(4.0))
    return known


def _decisions(units: Ints, size: int) -> Ints:
    return (units[:, None] * size + np.arange(size)).ravel()


def _shuffled(count: int, run: int, rng: np.random.Generator) -> Ints:
    """In runs, which are far quicker to fetch. Neighbours come from different worlds, so they are independent."""
    order = _decisions(rng.permutation(-(-count // run)), run)
    return order[order < count]


class PPO(Algorithm):
    needs_every_next = False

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
            own = own + BALL_STATE_SIZE if self._blocks else own * self._unit(wiring) + setup.state_size
            encoders += [(ROBOT_STATE_SIZE, settings.encoder[0] // 2 or 1)] * len(SETS) if self._blocks else []
        critics = 1 if self.needs_state else wiring.models
        self.critics = [new((own, *settings.layers, 1), encoders, 1.0) for _ in range(critics)]
        self.log_spreads = torch.full((wiring.models, 0 if wiring.choices else wiring.output_size), settings.log_spread)
        self._of_actors = [actor.weights for actor in self.actors]
        self._of_actors += [] if wiring.choices else [self.log_spreads.requires_grad_()]
        self._of_critics = [critic.weights for critic in self.critics]
        self._parameters = self._of_actors + self._of_critics
        groups = [{"params": self._of_actors}, {"params": self._of_critics}]
        self.optimizer = torch.optim.Adam(groups, settings.learning_rate, eps=1e-5, fused=True)
        self._fine_tuning = False

    def _layout(self, wiring: Wiring) -> Layout:
        return layout_of(wiring.input_size, self._blocks, wiring.players)

    def _unit(self, wiring: Wiring) -> int:
        """Decisions that share one value."""
        return wiring.agents if self.needs_state and not wiring.turn_based else 1

    def _known(self, inputs: Floats, states: Floats | None, size: int) -> Floats:
        """What a critic reads. A central one has the true state, beside the views of the unit's `size` players.

        With encoders it has only the first view, which lists the others, so that teams can be of any size.
        """
        if states is None:
            return inputs
        views = inputs.reshape(-1, size * inputs.shape[1])
        return _with_states(views, (inputs if self._blocks else views).shape[1], states, size)

    def _critic_layout(self, wiring: Wiring, size: int) -> Layout:
        if not self.needs_state:
            return self._layout(wiring)
        if not self._blocks:
            return layout_of(size)
        (own, sets), ball = self._layout(wiring), range(size - BALL_STATE_SIZE, size)
        robots = members(wiring.input_size, (ball.start - wiring.input_size) // ROBOT_STATE_SIZE, ROBOT_STATE_SIZE)
        return Layout((*own, ball), (*sets, robots[: wiring.players], robots[wiring.players :]))

    def act(self, decisions: Decisions) -> Outputs:
        wiring, rng = decisions.wiring, decisions.rng
        outputs = wiring.blank_outputs(len(decisions.agents))
        for model, rows in enumerate(wiring.by_model(decisions.agents)):
            given = self.actors[model].play(decisions.inputs[rows], self._layout(wiring))
            log_probs = np.empty(len(given), np.float32)
            if wiring.choices:
                masks = np.ones(given.shape, bool) if decisions.masks is None else decisions.masks[rows]
                outputs[rows] = objective.draw_choices(given, masks, rng.random(len(given)), log_probs)
            else:
                outputs[rows] = objective.draw_numbers(given, self.log_spreads[model].detach().numpy(), rng, log_probs)
            decisions.log_probs[rows] = log_probs
        return outputs

    def _values(self, wiring: Wiring, agents: Ints, known: Floats) -> Tensor:
        layout = self._critic_layout(wiring, known.shape[1])
        if len(self.critics) == 1:
            return self.critics[0](known, layout)[:, 0]
        values = torch.zeros(len(agents))
        for critic, rows in zip(self.critics, wiring.by_model(agents), strict=True):
            values[rows] = critic(known[rows], layout)[:, 0]
        return values

    def _batch(self, rollout: Rollout) -> _Batch:
        wiring, played = rollout
        size = self._unit(wiring)
        first, known = played.select(slice(None, None, size)), self._known(played.inputs, played.states, size)
        rewards = np.mean([played.rewards[player::size] for player in range(size)], axis=0)
        after = objective.successors(np.ascontiguousarray(first.agents), np.ascontiguousarray(first.last))
        open_ends, beyond = np.flatnonzero((after < 0) & ~first.terminal), np.zeros(len(after), np.float32)
        ends = played.select(_decisions(open_ends, size))
        with torch.no_grad():
            values = self._values(wiring, first.agents, known).numpy()
            beyond[open_ends] = self._values(
                wiring, ends.agents[::size], self._known(ends.next_inputs, ends.next_states, size)
            ).numpy()
        scale, settings = self.setup.config.train.reward_scale, self.settings
        found = objective.advantages(rewards * scale, values, beyond, after, settings.gamma, settings.gae_lambda)
        # Updates read none of these, so minibatches need not fetch them.
        used = played._replace(next_inputs=None, states=None, next_states=None)  # type: ignore[arg-type]
        return _Batch(wiring, used, size, known, found, found + values)

    def _judged(self, wiring: Wiring, played: Transitions) -> Sequence[Tensor]:
        """The actors' part of `objective.Judged`."""
        parts: list[Sequence[Tensor]] = []
        for model, rows in enumerate(by_model := wiring.by_model(played.agents)):
            given = self.actors[model](played.inputs[rows], self._layout(wiring))
            outputs = torch.from_numpy(played.outputs[rows])
            advice = [] if played.advice is None else [torch.from_numpy(played.advice[rows])]
            if wiring.choices:
                masks = None if played.masks is None else torch.from_numpy(played.masks[rows])
                parts.append(objective.judge_choices(given, masks, outputs, *advice))
            else:
                parts.append(objective.judge_numbers(given, self.log_spreads[model], outputs, *advice))
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate(by_model))  # type: ignore[arg-type]
        return [torch.cat(part)[order] for part in zip(*parts, strict=True)]

    def _gradient(
        self, task: tuple[_Batch, Ints], centre: float, spread: float, total: int
    ) -> tuple[Sequence[Tensor], dict[str, float]]:
        """The part of a minibatch's gradient, and of its losses, that comes from these units of one batch."""
        batch, units = task
        played = batch.played.select(_decisions(units, batch.size))
        known = pick(batch.known, units) if self.needs_state else played.inputs
        values = self._values(batch.wiring, played.agents[:: batch.size], known)
        gains = torch.from_numpy(np.repeat((batch.advantages[units] - centre) / spread, batch.size))
        now = objective.Judged(values, *self._judged(batch.wiring, played))
        before, returns = torch.from_numpy(played.log_probs), torch.from_numpy(batch.returns[units])
        teaching = self.setup.config.train.teaching(self.setup.counters.steps, self.setup.counters.episodes)
        loss, parts = objective.loss(now, before, gains, returns, self.settings, teaching)
        share = len(units) / total
        return torch.autograd.grad(loss * share, self._parameters), {name: part * share for name, part in parts.items()}

    def learn(self, rollouts: Sequence[Rollout], rate_share: float) -> Losses:
        settings, rng = self.settings, self.setup.rng
        done: Losses = []
        batches = list(
            self.setup.map(self._batch, [rollout for rollout in rollouts if len(rollout.transitions.agents)])
        )
        count = math.ceil(sum(len(batch.played.agents) for batch in batches) / settings.batch)
        run = min(self.setup.config.train.worlds // self.setup.config.train.groups, _LONGEST_RUN)
        for _ in range(settings.epochs if batches else 0):
            orders = [np.array_split(_shuffled(len(batch.returns), run, rng), count) for batch in batches]
            for picks in zip(*orders, strict=True):
                if tasks := [(batch, units) for batch, units in zip(batches, picks, strict=True) if len(units)]:
                    done.append((1, self._update(tasks, rate_share, self.setup.counters.updates + len(done))))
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
        shares = (min(max(number / warmup - 1, 0.0) / 10, 1.0) ** 2 if warmup else 1.0, 1.0)
        for group, share in zip(self.optimizer.param_groups, shares, strict=True):
            torch.nn.utils.clip_grad_norm_(group["params"], self.settings.max_gradient, foreach=True)
            group["lr"] = self.settings.learning_rate * rate_share * share
        self.optimizer.step()
        return losses

    def weights(self) -> Weights:
        stacks = [actor.layers() for actor in self.actors]
        encoders = dict(zip(SETS, stacks[0][1:], strict=False))
        return Weights([layers for layers, *_ in stacks], "relu", "clip", encoders, masked=True)

    def start_from(self, weights: Weights) -> None:
        if (found := [len(bias) for _, bias in weights.encoders.get(SETS[0], ())]) != list(self.settings.encoder):
            raise RobosoccerError(f"it needs learner.encoder {found}, not {list(self.settings.encoder)}")
        if (weights.activation, weights.squash) != ("relu", "clip"):
            raise RobosoccerError("its networks are not of the kind that ppo learns")
        require_layers(weights, self.settings.layers)
        for model, actor in enumerate(self.actors):
            actor.load([weights.models[model % len(weights.models)], *weights.set_encoders])
        with torch.no_grad():
            self.log_spreads.clamp_(max=LOADED_LOG_SPREAD)
        self._fine_tuning = True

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
