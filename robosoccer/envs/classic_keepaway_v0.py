"""Classic keepaway for PettingZoo. Keywords are those of docs/python.md."""

from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.conversions import parallel_to_aec

from robosoccer.core.errors import RobosoccerError
from robosoccer.envs.player_envs import Observation, SimultaneousEnv, TurnBasedEnv


def env(*, control: str = "holder", **options: Any) -> AECEnv[str, Observation, Any]:
    if str(control).lower() == "all":
        return parallel_to_aec(parallel_env(**options))
    return TurnBasedEnv("classic-keepaway", control=control, **options)


def parallel_env(*, control: str = "all", **options: Any) -> SimultaneousEnv:
    """The game in which every keeper decides at every step."""
    if str(control).lower() == "holder":
        raise RobosoccerError('with control="holder" keepers take turns, so use env()')
    return SimultaneousEnv("classic-keepaway", control=control, **options)
