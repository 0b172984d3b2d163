"""Soccer for PettingZoo, with both teams unless `against` or `side` is given. docs/python.md has the keywords."""

from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.conversions import parallel_to_aec

from robosoccer.envs.player_envs import Observation, SimultaneousEnv


def parallel_env(*, side: str | None = None, **options: Any) -> SimultaneousEnv:
    return SimultaneousEnv("soccer", side=side, **options)


def env(**options: Any) -> AECEnv[str, Observation, Any]:
    """The same game for libraries that take only the turn-based API."""
    return parallel_to_aec(parallel_env(**options))
