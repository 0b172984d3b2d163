"""Settings of NAO keepaway."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from robosoccer.engines.gait import MAX_FORWARD
from robosoccer.games.settings import NaoGameSettings, require_room

# With these, `starts` always finds room for the next robot, wherever the others stand.
SMALLEST_FIELD = 2.5  # m
ROOM_PER_PLAYER = 1.5  # m^2


class KeepawaySettings(NaoGameSettings):
    name: Literal["keepaway"] = "keepaway"
    keepers: Annotated[int, Field(ge=2, le=11)] = 3
    """Robots that keep the ball."""
    takers: Annotated[int, Field(ge=1, le=11)] = 2
    """Robots that try to win it."""
    size: Annotated[float, Field(gt=0.0, le=50.0)] = 4.5
    """Side of the square field in metres."""
    opponent_speed: Annotated[float, Field(ge=0.0, le=MAX_FORWARD)] = MAX_FORWARD
    """m/s at which the takers walk. The default is the keepers' speed."""
    sensor_noise: Annotated[float, Field(ge=0.0, le=0.5)] = 0.02
    """Standard deviation of the error in a seen robot's x and y, as a share of its distance; for exact senses."""
    control: Literal["holder", "all"] = "holder"
    """Who decides: the keeper with the ball, as in the benchmark, or every robot at every step."""
    time_limit: Annotated[float, Field(ge=0.1, le=86_400.0)] = 300.0
    """Seconds after which an episode is cut short."""

    @classmethod
    def _team_sizes(cls, home: int, away: int) -> dict[str, Any]:
        return {"keepers": home, "takers": away}

    @model_validator(mode="after")
    def _players_fit(self) -> Self:
        if self.senses != "exact" and self.sensor_noise != type(self).model_fields["sensor_noise"].default:
            raise ValueError(f"sensor_noise is for exact senses; with {self.senses}, set sight_error")
        require_room(self.size, self.keepers, self.takers, SMALLEST_FIELD, ROOM_PER_PLAYER)
        return self
