"""Scenes: staged situations as TOML files (docs/formats/scene.md). Importing this loads no simulator."""

import math
import os
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from robosoccer.core.assets import asset
from robosoccer.core.errors import RobosoccerError, brief, unknown_name
from robosoccer.core.field import BORDER
from robosoccer.core.files import user_path
from robosoccer.core.records import VERSIONS
from robosoccer.core.settings import Settings, checked, plain_keys, read_toml

ROBOT_GAP, BALL_GAP = 0.22, 0.15  # m from a robot's position within which another, or the ball, is inside its feet
MAX_BALL_SPEED = 3.0  # m/s along each axis; the hardest kick gives 1.6
GAME_KEYS = ("pitch_length", "pitch_width", "size", "time_limit")  # the settings that a scene may bring


def _pair(value: Any) -> Any:
    return (value, value) if isinstance(value, int | float | str) else value


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"must be a number, or [low, high] in that order, got {list(span)}")
    return span


Span = Annotated[tuple[float, float], BeforeValidator(_pair), AfterValidator(_ordered)]


class _Place(Settings):
    x: Span
    y: Span

    def farthest_from(self, other: "_Place") -> float:
        return math.hypot(*(max(a[1] - b[0], b[1] - a[0]) for a, b in ((self.x, other.x), (self.y, other.y))))


class _Ball(_Place):
    vx: Span = (0.0, 0.0)
    vy: Span = (0.0, 0.0)


class _Robot(_Place):
    heading: Span | None = None
    """Degrees. By default it faces the ball."""


class Scene(Settings):
    version: int = Field(VERSIONS["scene"], ge=1)
    name: str = Field("scene", max_length=200)
    game: dict[str, float] = {}  # noqa: RUF012
    ball: _Ball
    home: tuple[_Robot, ...] = Field(min_length=1, max_length=11)
    away: tuple[_Robot, ...] = Field((), max_length=11)
    restart: Literal["none", "home", "away"] = "none"
    """The team that has a free kick, in soccer."""
    last_touch: int = Field(-1, ge=-1)
    """The robot that has touched the ball last, counted from 0, the home team first."""

    @model_validator(mode="before")
    @classmethod
    def _readable(cls, data: Any) -> Any:
        version = plain_keys(data).get("version") if isinstance(data, Mapping) else None
        if isinstance(version, int) and version > VERSIONS["scene"]:
            raise RobosoccerError(f"it is a version {version} scene, newer than this release reads; upgrade robosoccer")
        return data

    @model_validator(mode="after")
    def _can_be_laid_out(self) -> Self:
        for key in plain_keys(self.game).keys() - set(GAME_KEYS):
            raise unknown_name("[game] setting for a scene:", key, GAME_KEYS)
        for (first, one), (second, other) in combinations(self.robots.items(), 2):
            if one.farthest_from(other) < ROBOT_GAP:
                raise RobosoccerError(f"{first} and {second} overlap; keep them {ROBOT_GAP} m apart")
        for name, robot in self.robots.items():
            if robot.farthest_from(self.ball) < BALL_GAP:
                raise RobosoccerError(f"{name} stands on the ball; keep them {BALL_GAP} m apart")
        if max(map(abs, (*self.ball.vx, *self.ball.vy))) > MAX_BALL_SPEED:
            raise RobosoccerError(f"the ball's vx and vy are at most {MAX_BALL_SPEED:g} m/s")
        if self.last_touch >= len(self.robots):
            raise RobosoccerError(f"last_touch counts robots from 0, and there are only {len(self.robots)}")
        if self.restart != "none" and any((*self.ball.vx, *self.ball.vy)):
            raise RobosoccerError("a restart needs a still ball")
        return self

    @property
    def robots(self) -> dict[str, _Robot]:
        """In the game's order, by a name for messages."""
        sides = {"home": self.home, "away": self.away}
        return {f"{side} robot {number}": robot for side in sides for number, robot in enumerate(sides[side], 1)}

    def require_fit(self, home: int, away: int, x: tuple[float, float], half_width: float) -> None:
        """Refuse a game with other teams than these, or whose lines, at `x` and `half_width`, leave something out."""
        if (len(self.home), len(self.away)) != (home, away):
            raise RobosoccerError(f"it is {len(self.home)} v {len(self.away)}, but the game is {home} v {away}")
        for name, place, border in (("the ball", self.ball, 0.0), *((*pair, BORDER) for pair in self.robots.items())):
            if place.x[0] < x[0] - border or place.x[1] > x[1] + border or max(map(abs, place.y)) > half_width + border:
                lines = f"x from {x[0]:g} to {x[1]:g} and y from {-half_width:g} to {half_width:g}"
                raise RobosoccerError(f"{name} is off the pitch, which has {lines}")


def scene_names() -> list[str]:
    return sorted(f"{path.parent.name}/{path.stem}" for path in asset("scenes").glob("*/[!.]*.toml"))


def load_scene(source: Any) -> Scene:
    """The scene in a table or a file or, if there is no such file, the built-in one of that name."""
    if isinstance(source, Scene):
        return source
    if not isinstance(source, str | os.PathLike | Mapping):
        raise RobosoccerError(f"a scene is a file, a built-in name or a table, not {brief(source)}")
    if isinstance(source, Mapping):
        return _checked(source, "scene")
    path, name = user_path(os.fspath(source)), Path(source).as_posix().lower().replace("_", "-")
    if not os.path.exists(path) and not path.suffix:  # noqa: PTH110, as Path's can raise
        if name not in scene_names():
            raise unknown_name("scene", str(source), scene_names())
        return _checked({"name": name} | read_toml(asset("scenes", f"{name}.toml")), name)
    table = read_toml(path)
    return _checked(table if "name" in map(str.lower, table) else table | {"name": path.stem[:200]}, str(path))


def with_whole_scene(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Changes to a game, with the scene itself in place of its file, so that they still mean the same when stored."""
    table = plain_keys(changes)
    if table.get("scene"):
        table["scene"] = load_scene(table["scene"]).model_dump(mode="json", exclude_none=True)
    return table


def _checked(table: Mapping[str, Any], where: str) -> Scene:
    try:
        return checked(Scene, table)
    except RobosoccerError as error:
        raise RobosoccerError(f"{where}: {error}") from None
