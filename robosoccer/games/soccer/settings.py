"""Settings of soccer."""

from typing import Annotated, Any, Literal

from pydantic import Field

from robosoccer.games.settings import NaoGameSettings


class SoccerSettings(NaoGameSettings):
    name: Literal["soccer"] = "soccer"
    home: Annotated[int, Field(ge=1, le=5)] = 2
    """Players on the side that attacks +x."""
    away: Annotated[int, Field(ge=1, le=5)] = 2
    """Players on the other side."""
    pitch_length: Annotated[float, Field(ge=4.0, le=30.0)] = 6.0
    """m between the goal lines."""
    pitch_width: Annotated[float, Field(ge=3.0, le=30.0)] = 4.0
    """m between the touchlines."""
    time_limit: Annotated[float, Field(ge=0.5, le=3600.0, multiple_of=0.5)] = 120.0
    """Seconds that a match lasts, in whole decisions of 0.5 s."""
    starts: Literal["kick-off", "random"] = "kick-off"
    """How play begins, and goes on after a goal. `random` scatters the ball and the players, for training."""

    @classmethod
    def _team_sizes(cls, home: int, away: int) -> dict[str, Any]:
        return {"home": home, "away": away}
