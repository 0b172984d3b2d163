"""Settings of the free kick."""

from typing import Literal

from robosoccer.games.settings import NaoGameSettings


class FreeKickSettings(NaoGameSettings):
    name: Literal["free-kick"] = "free-kick"
    defender: bool = True
    """Whether the defender plays. The keeper always does."""
    pitch_length: float = 9.0
    pitch_width: float = 6.0
