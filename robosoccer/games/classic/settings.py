"""Settings of the classic benchmark."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from robosoccer.games.settings import GameSettings, require_room

# Players start up to 3 m in from a corner and the ball 4 m in. On less, the ball would start beyond the centre.
SMALLEST_FIELD = 8.0  # m
ROOM_PER_PLAYER = 4.0  # m^2, about the disc that one player can reach


class ClassicKeepawaySettings(GameSettings):
    engines = ("classic",)

    name: Literal["classic-keepaway"] = "classic-keepaway"
    keepers: Annotated[int, Field(ge=2, le=11)] = 3
    """Players that keep the ball. They are the ones that learn."""
    takers: Annotated[int, Field(ge=1, le=11)] = 2
    """Scripted opponents. The two nearest the ball chase it, and any others mark."""
    size: Annotated[float, Field(gt=0.0, le=100.0)] = 20.0
    """Side of the square field in metres."""
    senses: Literal["noisy", "exact"] = "noisy"
    """What the players of both teams know: what the server's views and shouts tell them, or the true state."""
    control: Literal["holder", "all"] = "holder"
    """Who decides: the keeper with the ball, as in the benchmark, or every keeper at every step."""
    time_limit: Annotated[float, Field(ge=0.1, le=86_400.0)] = 600.0
    """Seconds after which an episode is cut short. The benchmark has no limit; this one ends a perfect team's turn."""

    @model_validator(mode="after")
    def _players_fit(self) -> Self:
        require_room(self.size, self.keepers, self.takers, SMALLEST_FIELD, ROOM_PER_PLAYER)
        return self
