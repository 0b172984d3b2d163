"""The `[team]` table: who learns from what. Importing this loads no simulator."""

from typing import Literal

from pydantic import Field

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.settings import Settings
from robosoccer.games.settings import GameSettings


class TeamSettings(Settings):
    wrapper: Literal["independent", "joint"] = "independent"
    """`independent`: each player has its own view, action and reward. `joint`: one learner acts for all."""
    shared: bool = True
    """Whether independent players share one model and memory (homogeneous), or have one each (heterogeneous)."""
    features: Literal["raw", "egocentric", "scaled"] = "raw"
    """What the network sees: the observation itself, `egocentric` (free kick) or `scaled` (keepaway)."""
    meta_state: int = Field(1, ge=1, le=32)
    """How many of a learner's latest observations are stacked into one input."""

    def check(self, game: GameSettings) -> None:
        """Refuse features that were made for another game."""
        fitting = "egocentric" if game.name == "free-kick" else "scaled"
        if self.features not in ("raw", fitting):
            raise RobosoccerError(f"team.features: {game.name} has 'raw' or {fitting!r}, not {self.features!r}")
