"""Settings of NAO keepaway."""

from typing import Literal

from robosoccer.games.settings import NaoGameSettings


class KeepawaySettings(NaoGameSettings):
    name: Literal["keepaway"] = "keepaway"
    keepers: int = 3
    takers: int = 2
    size: float = 4.5
