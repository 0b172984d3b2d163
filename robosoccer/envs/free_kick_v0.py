"""The free kick for PettingZoo. Keywords are those of docs/python.md; `side="both"` adds the defence."""

from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.conversions import parallel_to_aec

from robosoccer.envs.player_envs import Observation, SimultaneousEnv


def parallel_env(**options: Any) -> SimultaneousEnv:
    return SimultaneousEnv("free-kick", **options)


def env(**options: Any) -> AECEnv[str, Observation, Any]:
    """The same game for libraries that take only the turn-based API."""
    return parallel_to_aec(parallel_env(**options))
