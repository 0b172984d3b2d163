"""Settings of the classic benchmark."""

from typing import Literal

from robosoccer.games.settings import GameSettings


class ClassicKeepawaySettings(GameSettings):
    engines = ("classic",)

    name: Literal["classic-keepaway"] = "classic-keepaway"
    keepers: int = 3
    takers: int = 2
    size: float = 20.0
