"""Settings of the free kick."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from robosoccer.core import field
from robosoccer.engines.gait import MAX_FORWARD
from robosoccer.games.settings import NaoGameSettings

_EDGE = 0.3  # m inside the lines that play must start


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= span[0] <= span[1]:
        raise ValueError(f"must be [low, high] with 0 <= low <= high, got {list(span)}")
    return span


Distances = Annotated[tuple[float, float], AfterValidator(_ordered)]


class FreeKickSettings(NaoGameSettings):
    name: Literal["free-kick"] = "free-kick"
    defender: bool = True
    """Whether the defender plays. The keeper always does."""
    opponent_speed: Annotated[float, Field(ge=0.0, le=MAX_FORWARD)] = 0.2
    """m/s at which the defender chases the ball."""
    time_limit: Annotated[int, Field(ge=1, le=31)] = 30
    """Decisions, of 1 s each. The state's five clock bits count up to 31."""
    pitch_length: Annotated[float, Field(ge=4.0, le=30.0)] = field.LENGTH
    """m between the goal lines. Play keeps to one half."""
    pitch_width: Annotated[float, Field(ge=3.0, le=30.0)] = field.WIDTH
    ball_depth: Distances = (1.9, 2.7)
    """m from the goal line at which the ball starts."""
    ball_side: Distances = (0.8, 1.6)
    """m from the middle of the pitch, to the left or the right."""
    taker_distance: Distances = (0.3, 0.6)
    """m behind the ball at which the taker starts."""
    receiver_depth: Distances = (1.4, 2.4)
    """m from the goal line at which the receiver starts."""
    receiver_side: Distances = (0.6, 1.4)
    """m from the middle of the pitch, on the other side from the ball."""

    @classmethod
    def _team_sizes(cls, home: int, away: int) -> dict[str, Any]:
        return {"defender": away > 1}

    @model_validator(mode="after")
    def _starts_fit(self) -> Self:
        if self.scene:  # it takes the place of these spans
            return self
        depth, side = round(self.pitch_length / 2 - _EDGE, 9), round(self.pitch_width / 2 - _EDGE, 9)
        limits = {
            "ball_depth": (field.FREE_KICK_DISTANCE + 0.55, depth),  # the defender and the keeper must fit in front
            "ball_side": (0.0, side),
            "taker_distance": (0.2, 2.0),
            "receiver_depth": (0.6, depth),
            "receiver_side": (0.0, side),
        }
        for key, (least, most) in limits.items():
            low, high = getattr(self, key)
            if low < least or high > most:
                raise ValueError(f"{key} must lie between {least:g} and {most:g} m on this pitch, got [{low}, {high}]")
        return self
