"""Train the free kick's attack with one of BenchMARL's algorithms, export it, and score it beside `random`."""

import argparse
import time
from pathlib import Path

import torch
from benchmarl.algorithms import algorithm_config_registry
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import MlpConfig

import robosoccer
from robosoccer.learning import export_policy
from robosoccer.learning.benchmarl_task import BenchMARLTask

SETTINGS = {
    "gamma": 0.95,
    "lr": 1e-3,
    "on_policy_n_envs_per_worker": 256,
    "on_policy_collected_frames_per_batch": 8192,
    "on_policy_minibatch_size": 1024,
    "on_policy_n_minibatch_iters": 5,
    "off_policy_n_envs_per_worker": 256,
    "off_policy_collected_frames_per_batch": 2048,
    "off_policy_train_batch_size": 512,
    "off_policy_n_optimizer_steps": 24,
    "off_policy_memory_size": 200_000,
    "polyak_tau": 0.02,
    "exploration_eps_init": 0.8,
    "exploration_eps_end": 0.2,
    "evaluation": False,
    "loggers": ["csv"],
    "create_json": False,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithm", choices=algorithm_config_registry)
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarl"))
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)

    config = ExperimentConfig.get_from_yaml()
    vars(config).update(SETTINGS, max_n_frames=arguments.steps, save_folder=str(arguments.out))
    network = MlpConfig(num_cells=[64, 64], layer_class=torch.nn.Linear, activation_class=torch.nn.ReLU)
    algorithm = algorithm_config_registry[arguments.algorithm].get_from_yaml()
    task = BenchMARLTask("free-kick", features="egocentric", critic_state=False)
    experiment = Experiment(task, algorithm, network, arguments.seed, config, network)
    start = time.process_time()
    experiment.run()
    print(f"{experiment.total_frames:,} steps in {time.process_time() - start:.0f} CPU seconds")

    for policy in (export_policy(experiment, experiment.folder_name / "policy.safetensors"), "free-kick/random"):
        print(robosoccer.evaluate(policy, engine="planar", episodes=arguments.episodes, seed=1_000_000))


if __name__ == "__main__":
    main()
