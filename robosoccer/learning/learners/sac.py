"""SAC with SB3's own update, given a rate for each network, a critic warm-up and the learner's random stream."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import SAC
from stable_baselines3.common.utils import update_learning_rate
from torch import nn

from robosoccer.core.streams import uniform
from robosoccer.learning.divergence import Diverged
from robosoccer.learning.learners.memory import ReplayMemory
from robosoccer.learning.learners.settings import LOADED_LOG_SPREAD, SACSettings
from robosoccer.learning.learners.torch_side import (
    UNSAVED,
    linear_layers,
    model_arguments,
    set_up,
    share,
    start_moments,
    torch_seeded,
)

_LOADED_ENTROPY_SHARE = 0.01


class SeededSAC(SAC):
    replay_buffer: ReplayMemory

    def __init__(self, settings: SACSettings, observation_size: int, action_size: int) -> None:
        super().__init__(
            "MlpPolicy",
            learning_rate=settings.critic_rate,
            tau=settings.tau,
            ent_coef=f"auto_{settings.entropy}" if settings.learn_entropy else settings.entropy,
            policy_kwargs={"net_arch": list(settings.layers)},
            **model_arguments(settings, observation_size, action_size),
        )
        set_up(self)
        for optimizer in self.optimizers().values():
            start_moments(optimizer)
        self.settings = settings
        self._rate_shares = (1.0, 1.0)
        self.networks = (
            share(linear_layers(self.actor.latent_pi, self.actor.mu), [], self.actor.optimizer),
            share([self._spread], [], self.actor.optimizer),
            *(share(linear_layers(critic), [], self.critic.optimizer) for critic in self.critic.q_networks),
        )
        self.counts = np.zeros(1, np.int64)  # warm-up updates left

    @property
    def _spread(self) -> nn.Linear:
        """The actor's layer for the logarithm of its actions' standard deviation."""
        assert isinstance(self.actor.log_std, nn.Linear)
        return self.actor.log_std

    def train(self, gradient_steps: int, batch_size: int = 64) -> None:
        losses = []
        for _ in range(gradient_steps):  # one at a time, so that the result does not depend on how they are grouped
            with torch_seeded(int(uniform(self.replay_buffer.replay.streams, 0, 0.0, 2.0**32))):
                try:
                    super().train(1, batch_size)
                except ValueError as error:  # torch refuses a normal distribution around NaN
                    if self._gives_finite_actions():
                        raise
                    raise Diverged.by(self._n_updates + 1) from error
            self.counts[0] = max(self.counts[0] - 1, 0)
            losses.append(self.logger.name_to_value["train/critic_loss"])
        self.logger.record("train/critic_loss", float(np.mean(losses)))

    def _gives_finite_actions(self) -> bool:
        memory = self.replay_buffer
        stored = memory._get_samples(np.arange(memory.size()))
        with torch.no_grad():
            outputs = self.actor.get_action_dist_params(torch.cat([stored.observations, stored.next_observations]))
        return all(part.isfinite().all() for part in outputs[:2])

    def scale_rates(self, acting_share: float, critic_share: float) -> None:
        self._rate_shares = (acting_share, critic_share)

    def _update_learning_rate(self, optimizers: Any) -> None:
        acting_share, critic_share = self._rate_shares
        for name, optimizer in self.optimizers().items():
            rate = self.settings.actor_rate if name == "actor" else self.settings.critic_rate
            share = critic_share if name == "critic" else 0.0 if self.counts[0] else acting_share
            update_learning_rate(optimizer, share * rate)

    def figures(self) -> dict[str, float]:
        memory, logged = self.replay_buffer, self.logger.name_to_value
        # SB3 does not report Q, so it is measured on rows spread evenly over the memory.
        batch = memory._get_samples(np.arange(self.batch_size) * memory.size() // self.batch_size)
        with torch.no_grad():
            mean_q = torch.cat(self.critic(batch.observations, batch.actions)).mean().item()
        return {
            "loss": logged["train/critic_loss"],
            "mean_q": mean_q,
            "entropy_weight": float(logged["train/ent_coef"]),
        }

    def warm_up(self) -> None:
        self.counts[0] = self.settings.critic_warmup
        nn.init.zeros_(self._spread.weight)
        nn.init.constant_(self._spread.bias, LOADED_LOG_SPREAD)
        if self.log_ent_coef is not None:  # the bonus that suits a new actor would undo a trained one
            self.log_ent_coef.data += np.log(_LOADED_ENTROPY_SHARE)

    def optimizers(self) -> dict[str, torch.optim.Optimizer]:
        entropy = {"entropy": self.ent_coef_optimizer} if self.ent_coef_optimizer else {}
        return {"actor": self.actor.optimizer, "critic": self.critic.optimizer, **entropy}

    def extra_state(self) -> dict[str, NDArray[Any]]:
        entropy = {} if self.log_ent_coef is None else {"log_entropy": self.log_ent_coef.detach().numpy()}
        return {"counts": self.counts, **entropy}

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), *UNSAVED]
