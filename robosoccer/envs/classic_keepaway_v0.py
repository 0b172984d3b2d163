"""Classic keepaway for PettingZoo. Keywords are `render_mode` and the game's settings."""

from typing import Any

from robosoccer.envs.player_envs import TurnBasedEnv


def env(**options: Any) -> TurnBasedEnv:
    return TurnBasedEnv("classic-keepaway", **options)
