"""The settings of the senses. docs/senses.md says where each figure comes from."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from robosoccer.core.settings import Settings

MAX_LATENCY = 0.3  # s


class SenseSettings(Settings):
    senses: Literal["exact", "nao"] = "exact"
    """Whether robots know where everything is, or have a NAO's camera and radio. The settings below are for `nao`."""
    field_of_view: Annotated[float, Field(ge=10.0, le=360.0)] = 55.0
    """Degrees."""
    head_speed: Annotated[float, Field(ge=0.0, le=3600.0)] = 150.0
    """Degrees a second."""
    occlusion: bool = True
    """Whether robots hide what is behind them."""
    ball_range: Annotated[float, Field(ge=0.5, le=1000.0)] = 5.0
    """m at which the chance of detecting the ball has fallen to 0."""
    robot_range: Annotated[float, Field(ge=0.5, le=1000.0)] = 4.0
    """The same for another robot."""
    sight_error: Annotated[float, Field(ge=0.0, le=0.1)] = 0.01
    """Standard deviation of the angles at which a thing is seen, in rad."""
    position_error: Annotated[float, Field(ge=0.0, le=1.0)] = 0.05
    """Standard deviation of a robot's drifting error in its own x and y, in m."""
    heading_error: Annotated[float, Field(ge=0.0, le=0.5)] = 0.04
    """The same for its heading, in rad."""
    latency: Annotated[float, Field(ge=0.0, le=MAX_LATENCY)] = 0.1
    """Seconds by which what it sees is old, in whole ticks of 0.1."""
    radio_rate: Annotated[float, Field(ge=0.0, le=10.0)] = 1.0
    """Messages a second that a team sends, its robots taking turns."""

    @model_validator(mode="after")
    def _parts_have_an_effect(self) -> Self:
        if abs(10 * self.latency - round(10 * self.latency)) > 1e-6:
            raise ValueError(f"latency must be 0, 0.1, 0.2 or 0.3, got {self.latency:g}")
        for key, field in SenseSettings.model_fields.items():
            if self.senses == "exact" and getattr(self, key) != field.default:
                raise ValueError(f'{key} is a part of senses = "nao"; set that too, or leave {key} at {field.default}')
        return self
