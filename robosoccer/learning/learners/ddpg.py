"""DDPG and TD3: SB3's update, with a rate for each network, a penalty on saturated actions and a critic warm-up."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import DDPG, TD3
from stable_baselines3.common.policies import ContinuousCritic
from stable_baselines3.common.utils import polyak_update, update_learning_rate
from stable_baselines3.td3.policies import TD3Policy
from torch import nn

from robosoccer.learning.learners.memory import ReplayMemory
from robosoccer.learning.learners.mlp.ddpg_step import ACTOR_STEPS, DDPG_RULE, WARMUP_LEFT, smoothing_noise, train_ddpg
from robosoccer.learning.learners.settings import DDPGSettings, TD3Settings
from robosoccer.learning.learners.torch_side import UNSAVED, linear_layers, model_arguments, set_up, share


class ReluCriticPolicy(TD3Policy):
    """Critics that end in a ReLU, as in Catacora Ocana et al. (2019)."""

    def make_critic(self, features_extractor: Any = None) -> ContinuousCritic:
        critic = super().make_critic(features_extractor)
        for network in critic.q_networks:
            # With torch's first weights, two in five such critics give 0 for every input, and so never learn.
            output = linear_layers(network)[-1]
            nn.init.uniform_(output.weight, -3e-3, 3e-3)
            nn.init.ones_(output.bias)
            network.add_module("floor", nn.ReLU())
        return critic


class CompiledTD3(TD3):
    """TD3 or, given DDPG's settings, the special case that SB3 too calls DDPG."""

    replay_buffer: ReplayMemory

    def __init__(self, settings: DDPGSettings, observation_size: int, action_size: int) -> None:
        relu, twins = settings.critic_output == "relu", isinstance(settings, TD3Settings)
        rule = {"policy_delay": 1, "target_noise": 0.0, "target_noise_clip": 0.0} | settings.model_dump()
        rule |= {"critics": 2 if twins else 1, "critic_floor": 0.0 if relu else -np.inf}
        TD3.__init__(
            self,
            ReluCriticPolicy if relu else TD3Policy,
            learning_rate=settings.critic_rate,
            tau=settings.tau,
            policy_delay=int(rule["policy_delay"]),
            target_policy_noise=rule["target_noise"],
            target_noise_clip=rule["target_noise_clip"],
            policy_kwargs={"net_arch": list(settings.layers), "n_critics": rule["critics"]},
            **model_arguments(settings, observation_size, action_size),
        )
        set_up(self)
        update_learning_rate(self.actor.optimizer, settings.actor_rate)
        self.settings = settings
        self.networks = (
            share(linear_layers(self.actor), linear_layers(self.actor_target), self.actor.optimizer),
            *(
                share(linear_layers(critic), linear_layers(target), self.critic.optimizer)
                for critic, target in zip(self.critic.q_networks, self.critic_target.q_networks, strict=True)
            ),
        )
        self.rules = np.array([tuple(rule[name] for name in DDPG_RULE.names or ())], DDPG_RULE)
        self.counts = np.zeros(2, np.int64)

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        if self.settings.compiled:
            memory, actor, critics = self.replay_buffer, self.networks[0], (self.networks[1], self.networks[-1])
            sizes = memory.size(), batch_size, self._n_updates, gradient_steps
            loss, mean_q, active = train_ddpg(actor, critics, self.rules, memory.replay, self.counts, *sizes)
            self._n_updates += gradient_steps
        else:
            figures = [self._train_with_torch(batch_size) for _ in range(gradient_steps)]
            loss, mean_q, active = np.mean(figures, axis=0).tolist()
        self.logger.record("train/loss", loss)
        self.logger.record("train/mean_q", mean_q)
        if self.settings.critic_output == "relu":
            self.logger.record("train/active_share", active)

    def _train_with_torch(self, batch_size: int) -> tuple[float, float, float]:
        batch = self.replay_buffer.sample(batch_size)
        noise = np.zeros(batch.actions.shape, np.float32)
        if self.target_policy_noise:
            smoothing_noise(self.replay_buffer.replay.streams, self.target_policy_noise, self.target_noise_clip, noise)

        with torch.no_grad():
            next_actions = (self.actor_target(batch.next_observations) + torch.from_numpy(noise)).clamp(-1.0, 1.0)
            future = torch.cat(self.critic_target(batch.next_observations, next_actions), 1).amin(1, keepdim=True)
            returns = batch.rewards + self.gamma * (1.0 - batch.dones) * future
        values = torch.cat(self.critic(batch.observations, batch.actions), 1)
        losses = (values - returns).square().mean(0)
        self.critic.optimizer.zero_grad()
        losses.sum().backward()
        self.critic.optimizer.step()

        self._n_updates += 1
        if self._n_updates % self.policy_delay == 0:
            if self.counts[WARMUP_LEFT] == 0:
                outputs = self.actor.mu[:-1](batch.observations)
                gain = self.critic.q1_forward(batch.observations, outputs.tanh()).mean()
                self.actor.optimizer.zero_grad()
                (self.settings.action_penalty * outputs.square().mean() - gain).backward()
                self.actor.optimizer.step()
                self.counts[ACTOR_STEPS] += 1
                polyak_update(self.actor.parameters(), self.actor_target.parameters(), self.tau)
            polyak_update(self.critic.parameters(), self.critic_target.parameters(), self.tau)
        self.counts[WARMUP_LEFT] = max(self.counts[WARMUP_LEFT] - 1, 0)
        return losses.mean().item(), values.mean().item(), (values > 0.0).float().mean().item()

    def figures(self) -> dict[str, float]:
        names = ("loss", "mean_q", "active_share") if self.settings.critic_output == "relu" else ("loss", "mean_q")
        return {name: self.logger.name_to_value[f"train/{name}"] for name in names}

    def scale_rates(self, acting_share: float, critic_share: float) -> None:
        for (name, optimizer), part in zip(self.optimizers().items(), (acting_share, critic_share), strict=True):
            rate = self.rules[f"{name}_rate"] = part * getattr(self.settings, f"{name}_rate")
            update_learning_rate(optimizer, rate)

    def warm_up(self) -> None:
        self.counts[WARMUP_LEFT] = self.settings.critic_warmup

    def optimizers(self) -> dict[str, torch.optim.Optimizer]:
        return {"actor": self.actor.optimizer, "critic": self.critic.optimizer}

    def extra_state(self) -> dict[str, NDArray[Any]]:
        return {"counts": self.counts}

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), *UNSAVED]


class CompiledDDPG(CompiledTD3, DDPG):
    """One critic, no noise on the target actions, and no delay."""
