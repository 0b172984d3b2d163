"""The `[team]` table: who learns from what. Importing this loads no simulator."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from robosoccer.core.errors import RobosoccerError, brief
from robosoccer.core.settings import Settings
from robosoccer.games.registry import side_entry
from robosoccer.games.settings import GameSettings


class TeamSettings(Settings):
    wrapper: Literal["independent", "joint"] = "independent"
    """`independent`: each player has its own view, action and reward. `joint`: one learner acts for all."""
    shared: bool = True
    """Whether independent players share one model and memory (homogeneous), or have one each (heterogeneous)."""
    features: Annotated[str, AfterValidator(str.lower)] = "raw"
    """What the network sees: `raw`, `egocentric` (free kick), `scaled` or `centred` (keepaway), or `mirrored`."""
    meta_state: int = Field(1, ge=1, le=32)
    """How many of a learner's latest observations are stacked into one input."""

    def check(self, game: GameSettings) -> None:
        """Refuse a side that cannot learn, and features that were made for another game."""
        if not (side := side_entry(game)).learns:
            raise RobosoccerError(f"the {side.name} of {game.name} have no actions to learn unless game.control is all")
        if self.features not in (known := ("raw", *side.features)):
            raise RobosoccerError(
                f"team.features: {game.name} has {' or '.join(map(repr, known))}, not {brief(self.features)}"
            )
