"""Classic keepaway for PettingZoo. Keywords are those of docs/python.md."""

from functools import partial

from robosoccer.envs.keepers import keepers_env, keepers_parallel_env

env = partial(keepers_env, "classic-keepaway")
parallel_env = partial(keepers_parallel_env, "classic-keepaway")
