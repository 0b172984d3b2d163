"""Other soccer environments, given the least work: no rendering, and random actions drawn before unless they learn."""

import io
import os
import tempfile
from contextlib import redirect_stderr
from dataclasses import replace
from itertools import cycle
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.race import Work

_DRAWS = 100
_SOCCER_STEP = 0.025  # s, in dm_control's soccer


def vmas_football(worlds: int, scripted_opponents: bool) -> Work:
    """Finished worlds play on, since VMAS resets them one at a time, which would slow it down."""
    import torch
    import vmas

    sides = {"n_blue_agents": 2, "n_red_agents": 2, "ai_red_agents": scripted_opponents}
    env = vmas.make_env("football", num_envs=worlds, device="cpu", seed=0, **sides)
    for actions in cycle([env.get_random_actions() for _ in range(_DRAWS)]):
        with torch.no_grad():
            env.step(actions)
        yield worlds * env.world.dt


def dm_control_soccer() -> Work:
    os.environ.setdefault("MUJOCO_GL", "disable")
    from dm_control.locomotion import soccer

    env = soccer.load(team_size=2, random_state=0, walker_type=soccer.WalkerType.BOXHEAD)
    rng, specs = np.random.default_rng(0), env.action_spec()
    draws = [[rng.uniform(spec.minimum, spec.maximum, spec.shape) for spec in specs] for _ in range(_DRAWS)]
    env.reset()
    for actions in cycle(draws):
        yield 0.0 if env.step(actions).first() else env.control_timestep()


def envpool_soccer(worlds: int) -> Work:
    """The same game in C++, on one thread."""
    import envpool

    env = envpool.make_dm("DmcSoccerBoxhead-v1", team_size=2, num_envs=worlds, num_threads=1, seed=0)
    env.reset()
    for actions in cycle(np.random.default_rng(0).uniform(-1, 1, (_DRAWS, 4 * worlds, 3))):
        yield np.count_nonzero(~env.step(actions).first()) * _SOCCER_STEP


def benchmarl_mappo(learner: Any, worlds: int, scripted_opponents: bool) -> Work:
    """Rounds of playing and learning on VMAS football 2 v 2, with `learner`'s layers, horizon, passes and minibatch.

    Setting up is not timed, and nothing is logged, evaluated or saved.
    """
    import torch
    from benchmarl.algorithms import MappoConfig
    from benchmarl.environments import VmasTask
    from benchmarl.experiment import Experiment, ExperimentConfig
    from benchmarl.models import MlpConfig

    task = VmasTask.FOOTBALL.get_from_yaml()
    task.config |= {"n_blue_agents": 2, "n_red_agents": 2, "ai_red_agents": scripted_opponents}
    model = MlpConfig(num_cells=list(learner.layers), layer_class=torch.nn.Linear, activation_class=torch.nn.ReLU)
    with tempfile.TemporaryDirectory() as folder:
        config = replace(
            ExperimentConfig.get_from_yaml(),
            on_policy_n_envs_per_worker=worlds,
            on_policy_collected_frames_per_batch=worlds * learner.horizon,
            on_policy_n_minibatch_iters=learner.epochs,
            on_policy_minibatch_size=learner.batch // 2,  # it counts worlds, of two players a side
            max_n_frames=None,
            max_n_iters=10**6,
            evaluation=False,
            loggers=[],
            create_json=False,
            save_folder=folder,
        )
        experiment = Experiment(task, MappoConfig.get_from_yaml(), model, seed=0, config=config)
        experiment.logger = mock.Mock()
        experiment.close = lambda: None  # so that each `run` goes on from the last
        while True:
            experiment.config.max_n_iters, before = experiment.n_iters_performed + 1, experiment.total_frames
            with redirect_stderr(io.StringIO()):
                experiment.run()
            experiment.logger.reset_mock()
            yield (experiment.total_frames - before) * experiment.test_env.world.dt
