"""The planar engine's parameters, as fitted from the bullet engine, and their file."""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from robosoccer.core.arrays import Records
from robosoccer.core.assets import asset
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.records import VERSIONS, checked_header
from robosoccer.core.settings import Settings, checked
from robosoccer.engines import gait
from robosoccer.engines.motions import CLIP_FRAMES, Clip, Lie
from robosoccer.engines.skeleton import POINTS

CALIBRATION_FILE = asset("calibration.json")
KICK_RANGES = np.linspace(gait.MIN_KICK_RANGE, gait.MAX_KICK_RANGE, 13)  # m asked for
QUICK_KICK_RANGES = np.linspace(gait.MIN_QUICK_KICK_RANGE, gait.MAX_QUICK_KICK_RANGE, 6)
STEP_FEATURES, SPREAD_FEATURES = 22, 4  # see walk.describe_step
# The clips are sampled at every tick, both ends included, and stored one after the other.
FIRST_SAMPLE = np.cumsum([0, *(frames // gait.FRAMES_PER_TICK + 1 for frames in CLIP_FRAMES)])

_VERSION = VERSIONS["calibration"]
_SAMPLES = int(FIRST_SAMPLE[-1])
_SHAPES = {
    "slip": (3, STEP_FEATURES),
    "slip_spread": (3, SPREAD_FEATURES),
    "kick": (2, len(KICK_RANGES)),
    "quick_kick": (2, len(QUICK_KICK_RANGES)),
    "clip_travel": (_SAMPLES, 3),
    "clip_scatter": (_SAMPLES, 3),
    "clip_points": (_SAMPLES, 3 * POINTS),
    "clip_endings": (len(Clip), len(Lie)),
}
Table = tuple[tuple[float, ...], ...]
Size = Annotated[float, Field(ge=0.0)]


class Calibration(Settings):
    physics: dict[str, float]
    """What `fitting.fingerprint` measured at the time of the fit."""
    slip: Table
    """[3, STEP_FEATURES] how much further than planned a step goes: forward (m), outward (m) and turning out (rad)."""
    slip_spread: Table
    """[3, SPREAD_FEATURES] their standard deviations, from the sizes of the first features."""
    stumble_chance: Size
    """Of falling, per step, with nothing in the way."""
    ball_slowing: Annotated[float, Field(gt=0.0)]
    """m/s^2."""
    kick: Table
    """[2, KICK_RANGES] m/s at which the ball leaves, and its spread. A strike lasts one step, so no curve fits."""
    kick_aim: tuple[float, Size]
    """rad towards the kicking foot's side: the mean and the standard deviation."""
    quick_kick: Table
    quick_kick_aim: tuple[float, Size]
    kick_carry: tuple[float, float]
    """The shares of a rolling ball's speed, along a kick and across it, that are added to the kick's."""
    foot_rebound: Size
    """Of the speed at which the ball rolls into a foot, the share that comes back once it rolls again."""
    foot_push: Size
    """The speed that a moving foot gives the ball, as a multiple of its own."""
    foot_drag: Size
    """The share of the ball's speed along a foot that a touch takes away."""
    body_rebound: Size
    """The same three for shins and the rest of the body, which deaden the ball."""
    body_push: Size
    body_drag: Size
    post_rebound: Size
    rebound_spread: Size
    """Standard deviation of the direction of a touch, rad."""
    half_depth: Annotated[float, Field(ge=0.0, le=0.2)]
    """m from a walking robot's position to where it meets another, ahead or behind."""
    half_breadth: Annotated[float, Field(ge=0.0, le=0.2)]
    """The same to the side."""
    topple_chance: Size
    """In a tick in which a robot on its feet shoves it by 1 cm."""
    trip_chance: Size
    """The same for one that is down, or blocks."""
    jostle_chance: Size
    """And that the one that is down then fails to stay up."""
    topple_power: Size
    """These chances grow with this power of the shove."""
    clip_travel: Table
    """[samples, 3] the move up to the next sample, in the robot's frame: forward (m), left (m) and turn (rad)."""
    clip_scatter: Table
    """[samples, 3] what one standard deviation adds to that. It is drawn once for a clip."""
    clip_points: Table
    """[samples, 3 * POINTS] x, y and z of the skeleton's points in the robot's frame, m."""
    clip_endings: Table
    """[Clip, Lie] the chance that a clip to the left ends so."""

    @model_validator(mode="after")
    def _tables_are_whole(self) -> Self:
        """Kernels do not check bounds."""
        for name, (rows, columns) in _SHAPES.items():
            if [len(row) for row in getattr(self, name)] != [columns] * rows:
                raise ValueError(f"{name} must have {rows} rows of {columns} numbers")
        return self

    def record(self) -> Records:
        """[1] the numbers above, for kernels."""
        numbers = self.model_dump(exclude={"physics"})
        layout = np.dtype([(name, "f8", np.shape(value)) for name, value in numbers.items()])
        return np.array([tuple(numbers.values())], layout)

    def as_text(self) -> str:
        """The file's content: JSON, with a line for each number or row."""

        def written(name: str, value: Any) -> str:
            return f' "{name}": ' + json.dumps(value).replace("], [", "],\n  [")

        table = {"format": "calibration", "version": _VERSION, **self.model_dump()}
        return "{\n" + ",\n".join(written(*entry) for entry in table.items()) + "\n}\n"


def stored_calibration(file: str = "") -> Calibration:
    """The one in `file`, or the installed one."""
    path = Path(file or CALIBRATION_FILE)
    try:
        return _parsed(path.read_bytes(), path)
    except OSError as error:
        raise RobosoccerError(f"cannot read the calibration {path}: {error.strerror}") from None


@cache
def _parsed(content: bytes, path: Path) -> Calibration:
    try:
        table = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise RobosoccerError(f"{path} is truncated or damaged: {error}") from None
    return checked(Calibration, checked_header(table, path, "calibration", _VERSION), str(path))
