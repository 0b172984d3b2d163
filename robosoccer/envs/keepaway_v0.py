"""NAO keepaway for PettingZoo. Keywords are those of docs/python.md."""

from typing import Any

from robosoccer.envs.player_envs import TurnBasedEnv


def env(**options: Any) -> TurnBasedEnv:
    return TurnBasedEnv("keepaway", **options)
