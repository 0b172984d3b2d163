"""Deep Q-Learning as in Kurek and Jaśkowski (2016), with prioritised replay and double Q-learning as options."""

import sys
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import DQN
from stable_baselines3.common.utils import update_learning_rate
from torch import nn

from robosoccer.learning.learners.memory import ReplayMemory
from robosoccer.learning.learners.mlp.dqn_step import DQN_RULE, OPTIMIZERS, train_dqn
from robosoccer.learning.learners.mlp.replay import draw, draw_by_priority, prioritize
from robosoccer.learning.learners.settings import DQNSettings
from robosoccer.learning.learners.torch_side import (
    UNSAVED,
    PaperRMSProp,
    linear_layers,
    model_arguments,
    set_up,
    share,
)


def _optimizer_arguments(settings: DQNSettings) -> dict[str, Any]:
    if settings.optimizer in ("sgd", "adam"):
        return {"optimizer_class": torch.optim.SGD if settings.optimizer == "sgd" else torch.optim.Adam}
    centred = settings.optimizer == "deepmind-rmsprop"
    options = {"decay": settings.rmsprop_decay, "epsilon": settings.rmsprop_epsilon, "centred": centred}
    return {"optimizer_class": PaperRMSProp, "optimizer_kwargs": options}


def _draw_first_weights(linears: list[nn.Linear], settings: DQNSettings) -> None:
    glorot = settings.first_weights == "glorot"
    for linear in linears:
        if glorot and linear is not linears[-1]:
            nn.init.xavier_uniform_(linear.weight)
        else:
            nn.init.kaiming_uniform_(linear.weight, nonlinearity="relu")
        nn.init.constant_(linear.bias, 0.1 if glorot and linear is linears[-1] else 0.0)
    if settings.first_value:
        nn.init.zeros_(linears[-1].weight)
        nn.init.constant_(linears[-1].bias, settings.first_value)


class CompiledDQN(DQN):
    """SB3's DQN with the paper's update: plain squared errors, and no clipping."""

    replay_buffer: ReplayMemory

    def __init__(self, settings: DQNSettings, observation_size: int, action_size: int) -> None:
        super().__init__(
            "MlpPolicy",
            learning_rate=settings.rate,
            target_update_interval=sys.maxsize,  # `train` copies the target, counting updates rather than steps
            policy_kwargs={"net_arch": list(settings.layers), **_optimizer_arguments(settings)},
            **model_arguments(settings, observation_size, action_size),
        )
        set_up(self, settings.prioritized)
        _draw_first_weights(linear_layers(self.q_net), settings)
        self.q_net_target.load_state_dict(self.q_net.state_dict())
        self.settings = settings
        self.networks = (share(linear_layers(self.q_net), linear_layers(self.q_net_target), self.policy.optimizer),)
        rule = settings.model_dump() | {
            "optimizer": OPTIMIZERS.index(settings.optimizer),
            "mean_loss": settings.loss == "mean",
        }
        self.rules = np.array([tuple(rule[name] for name in DQN_RULE.names or ())], DQN_RULE)

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        if self.settings.compiled:
            memory = self.replay_buffer
            loss, mean_q = train_dqn(
                self.networks[0], self.rules, memory.replay, memory.size(), batch_size, self._n_updates, gradient_steps
            )
            self._n_updates += gradient_steps
        else:
            loss, mean_q = np.mean([self._train_with_torch(batch_size) for _ in range(gradient_steps)], axis=0).tolist()
        self.logger.record("train/loss", loss)
        self.logger.record("train/mean_q", mean_q)

    def _train_with_torch(self, batch_size: int) -> tuple[float, float]:
        settings, replay = self.settings, self.replay_buffer.replay
        picks, importance = np.empty(batch_size, np.int64), np.ones(batch_size, np.float32)
        if settings.prioritized:
            draw_by_priority(replay.streams, replay.tree, settings.importance_exponent, picks, importance)
        else:
            draw(replay.streams, self.replay_buffer.size(), picks)
        batch = self.replay_buffer._get_samples(picks)

        with torch.no_grad():
            future = (self.q_net_target if settings.freeze else self.q_net)(batch.next_observations)
            choices = (self.q_net(batch.next_observations) if settings.double else future).argmax(1, keepdim=True)
            returns = batch.rewards + settings.gamma * (1.0 - batch.dones) * future.gather(1, choices)
        values = self.q_net(batch.observations).gather(1, batch.actions.long())
        errors = (values - returns).flatten()
        loss = (torch.from_numpy(importance) * errors.square()).sum()
        self.policy.optimizer.zero_grad()
        (loss / batch_size if settings.loss == "mean" else loss).backward()
        self.policy.optimizer.step()

        self._n_updates += 1
        if settings.prioritized:
            prioritize(replay.tree, picks, errors.detach().numpy(), settings.priority_exponent)
        if settings.freeze and self._n_updates % settings.freeze == 0:
            self.q_net_target.load_state_dict(self.q_net.state_dict())
        return loss.item() / batch_size, values.mean().item()

    def figures(self) -> dict[str, float]:
        logged = self.logger.name_to_value
        return {"loss": logged["train/loss"], "mean_q": logged["train/mean_q"]}

    def scale_rates(self, acting_share: float, critic_share: float) -> None:
        rate = self.rules["rate"] = acting_share * self.settings.rate
        update_learning_rate(self.policy.optimizer, rate)

    def warm_up(self) -> None:
        """A Q-network is its own critic, so it needs none."""

    def optimizers(self) -> dict[str, torch.optim.Optimizer]:
        return {"q": self.policy.optimizer}

    def extra_state(self) -> dict[str, NDArray[Any]]:
        return {}

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), *UNSAVED]
