"""The PettingZoo environments of both keepaway games. Which kind fits depends on `control`."""

from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.conversions import parallel_to_aec

from robosoccer.core.errors import RobosoccerError
from robosoccer.envs.player_envs import Observation, SimultaneousEnv, TurnBasedEnv


def keepers_env(game: str, /, *, control: str = "holder", **options: Any) -> AECEnv[str, Observation, Any]:
    if str(control).lower() == "all":
        return parallel_to_aec(keepers_parallel_env(game, **options))
    return TurnBasedEnv(game, control=control, **options)


def keepers_parallel_env(game: str, /, *, control: str = "all", **options: Any) -> SimultaneousEnv:
    """The game in which every keeper decides at every step."""
    if str(control).lower() == "holder":
        raise RobosoccerError('with control="holder" keepers take turns, so use env()')
    return SimultaneousEnv(game, control=control, **options)
