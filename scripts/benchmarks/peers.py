"""Other soccer environments, given the least work: random actions drawn beforehand, and no rendering."""

import os
from itertools import cycle

import numpy as np

from benchmarks.race import Work

_DRAWS = 100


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
