"""Recordings as files: NumPy archives of plain arrays with a JSON header. See docs/formats/recording.md."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, JsonValue

from robosoccer import __version__
from robosoccer.core import nao
from robosoccer.core.errors import RobosoccerError, brief
from robosoccer.core.files import replacing_own, user_path
from robosoccer.core.records import VERSIONS
from robosoccer.core.settings import Settings, checked
from robosoccer.games.game import CAUSES, TALLIES, Arena
from robosoccer.games.metrics import METRICS, Metric
from robosoccer.games.play import Episode
from robosoccer.games.registry import GAMES
from robosoccer.viewer.lineup import Lineup
from robosoccer.viewer.recording.decisions import Decisions
from robosoccer.viewer.recording.takes import Frames, Recording, Take

FORMAT, VERSION = "robosoccer-recording", VERSIONS["recording"]
SUFFIX = ".npz"

# These are the same in a Recording and in a header.
_DESCRIPTION = ("game", "engine", "policy", "against", "changed", "trained_with", "reward_terms")
_ZIP = b"PK\x03\x04"
_BODY = ("torsos", "joints", "ball_orientation")  # all three or none
_SENSES = ("beliefs", "heads")
_Length = Annotated[float, Field(gt=0, le=10_000)]
_Shape = tuple[int | None, ...]  # None stands for any size but 0
_Count = Annotated[int, Field(ge=0)]


class _Arena(Settings):
    kind: Literal["pitch", "square"]
    length: _Length
    width: _Length
    both_goals: bool = False


class _Episode(Settings):
    seed: _Count
    outcome: Literal["goal", "lost", "taken", "out", "timeout"]
    duration_s: Annotated[float, Field(ge=0)]
    passes: _Count
    falls: _Count
    counts: dict[str, float] = {}  # noqa: RUF012
    cause: Literal[("", *CAUSES)] = ""  # type: ignore[valid-type]


class _Header(Settings):
    format: str
    version: Annotated[int, Field(ge=1)]
    robosoccer: str
    game: dict[str, Any]
    engine: str
    policy: str
    arena: _Arena
    players: Annotated[int, Field(ge=1)]
    robots: int
    score: str
    episodes: Annotated[list[_Episode], Field(min_length=1)]
    metric: Metric
    counts: tuple[str, ...]
    side: Literal[0, 1]
    against: str
    changed: dict[str, JsonValue]
    trained_with: dict[str, JsonValue]
    reward_terms: tuple[str, ...] = ()


def _from_version_1(table: dict[str, Any]) -> dict[str, Any]:
    """It had the first side play the game's own opponents, and counted nothing."""
    game, changed = table.get("game"), {}
    if isinstance(game, dict) and (entry := GAMES.get(str(game.get("name")))):
        defaults = entry.settings(name=game["name"]).model_dump(mode="json")
        changed = {key: value for key, value in game.items() if defaults.get(key, value) != value}
    metric = METRICS.get(str(table.get("score")))
    return table | {"metric": metric, "counts": (), "side": 0, "against": "", "changed": changed, "trained_with": {}}


def save_recording(recording: Recording, path: Path) -> None:
    lineup = recording.lineup
    header = {
        "format": FORMAT,
        "version": VERSION,
        "robosoccer": __version__,
        **{name: getattr(recording, name) for name in _DESCRIPTION},
        "arena": lineup.arena._asdict(),
        "players": lineup.home_robots,
        "robots": lineup.robots,
        "side": lineup.side,
        "score": lineup.metric.name,
        "metric": lineup.metric.model_dump(),
        "counts": lineup.counts,
        "episodes": [take.episode._asdict() for take in recording.takes],
    }
    arrays: dict[str, Any] = {"header": np.array(json.dumps(header, default=np.generic.item))}
    for number, take in enumerate(recording.takes):
        named = take.frames._asdict() | (take.decisions._asdict() if take.decisions else {})
        arrays |= {f"{number}/{name}": array for name, array in named.items() if array is not None}
    with replacing_own(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


def meant_as_recording(path: Path) -> bool:
    """Whether `path` should be read as a recording rather than as a policy. It may yet be missing or damaged."""
    if path.suffix.lower() == SUFFIX:
        return not os.path.isdir(path)  # noqa: PTH112, as Path's can raise
    with suppress(OSError):  # whoever reads it next reports that
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_ZIP)) == _ZIP
    return False


def load_recording(path: str | Path) -> Recording:
    """Its `takes` hold each episode's result, its frames and its decisions, as NumPy arrays."""
    try:
        with user_path(path).open("rb") as file:
            if file.read(len(_ZIP)) != _ZIP:
                raise RobosoccerError("it is not a robosoccer recording")
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                if archive.zip.testzip():  # NumPy would parse an array before it met the checksum
                    raise RobosoccerError("it is damaged: a checksum is wrong")
                return _unpacked(archive)
    except RobosoccerError as error:
        cause = str(error)
    except OSError as error:
        cause = error.strerror or "it is damaged"
    except MemoryError:
        cause = "its arrays do not fit in memory"
    except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        cause = f"it is cut short or damaged ({error})"
    raise RobosoccerError(f"cannot read {path}: {cause}")


def _unpacked(archive: Mapping[str, Any]) -> Recording:
    table = json.loads(str(archive["header"])) if "header" in archive else None
    if not isinstance(table, dict) or table.get("format") != FORMAT:
        raise RobosoccerError("it is not a robosoccer recording")
    if isinstance(table.get("version"), int) and table["version"] > VERSION:
        raise RobosoccerError(f"it has format version {table['version']}, and this release reads {VERSION}; upgrade")
    header = checked(_Header, _from_version_1(table) if table.get("version") == 1 else table, "header")
    if header.players > header.robots:
        raise RobosoccerError("header: there are more players than robots")
    for episode in header.episodes:
        if lacking := {*header.metric.of, *header.metric.per} - {*TALLIES, *episode.counts}:
            raise RobosoccerError(f"header: the metric needs {brief(min(lacking))}, which an episode lacks")
    arena = Arena(**header.arena.model_dump())
    lineup = Lineup(arena, header.players, header.robots, header.metric, header.counts, header.side)
    articulated = any(key.partition("/")[2] in _BODY for key in archive)
    absent = (() if articulated else _BODY) + (() if header.game.get("senses") == "nao" else _SENSES)
    takes = [
        Take(
            Episode(**episode.model_dump()),
            _frames(archive, number, lineup, absent),
            _decisions(archive, number, header),
        )
        for number, episode in enumerate(header.episodes)
    ]
    return Recording(lineup=lineup, takes=takes, **{name: getattr(header, name) for name in _DESCRIPTION})


def _frames(archive: Mapping[str, Any], number: int, lineup: Lineup, absent: tuple[str, ...]) -> Frames:
    robots = lineup.robots
    layout = {
        "time": ("f", ()),
        "poses": ("f", (robots, 3)),
        "ball": ("f", (3,)),
        "last_touch": ("iu", ()),
        "kicks": ("iu", (robots,)),
        "activities": ("U", (robots,)),
        "torsos": ("f", (robots, 7)),
        "joints": ("f", (robots, len(nao.JOINTS))),
        "ball_orientation": ("f", (4,)),
        "counts": ("f", (len(lineup.counts),)),
        "beliefs": ("f", (robots, robots + 1, 4)),
        "heads": ("f", (robots, 2)),
    }
    columns: dict[str, Any] = {}
    for name, (kinds, shape) in layout.items():
        key = f"{number}/{name}"
        if name in absent or (name == "counts" and key not in archive):
            continue
        column = columns[name] = _array(archive, key, kinds, (len(columns["time"]) if columns else None, *shape))
        if kinds == "f" and not (np.abs(column) < 1e7).all():
            raise RobosoccerError(f"array {key} holds NaN or a number out of range")
    frames = Frames(**columns)
    if frames.time[0] < 0 or (np.diff(frames.time) <= 0).any():
        raise RobosoccerError(f"array {number}/time does not rise from 0")
    if frames.last_touch.min() < -1 or frames.last_touch.max() >= robots:
        raise RobosoccerError(f"array {number}/last_touch names a robot that is not playing")
    for name in ("torsos", "ball_orientation"):
        if name in columns and not np.allclose(np.linalg.norm(columns[name][..., -4:], axis=-1), 1, atol=0.01):
            raise RobosoccerError(f"array {number}/{name} holds a quaternion that is not of length 1")
    return frames


def _decisions(archive: Mapping[str, Any], number: int, header: _Header) -> Decisions | None:
    if not any(f"{number}/{name}" in archive for name in Decisions._fields):
        return None
    players = header.robots - header.players if header.side else header.players
    times = _array(archive, f"{number}/decision_time", "f", (None,))
    steps, discrete = len(times) - 1, np.ndim(archive.get(f"{number}/actions", 0)) == 2
    scripts_only = np.shape(archive.get(f"{number}/observations", 0))[2:] == (0,)  # keepaway's takers observe nothing
    layout: dict[str, tuple[str, _Shape]] = {
        "observations": ("f", (steps + 1, players, 0 if scripts_only else None)),
        "deciding": ("b", (steps, players)),
        "rewards": ("f", (steps, players)),
        "team_rewards": ("f", (steps,)),
        "terms": ("f", (steps, len(header.reward_terms))),
        "truncated": ("b", ()),
        "actions": ("iu", (steps, players)) if discrete else ("f", (steps, players, None)),
        "masks": ("b", (steps + 1, players, None)),
    }
    present = [name for name in layout if name not in Decisions._field_defaults or f"{number}/{name}" in archive]
    return Decisions(times, **{name: _array(archive, f"{number}/{name}", *layout[name]) for name in present})


def _array(archive: Mapping[str, Any], key: str, kinds: str, shape: _Shape) -> Any:
    if key not in archive:
        raise RobosoccerError(f"array {key} is missing")
    array = np.asarray(archive[key])
    sizes = zip(shape, (*array.shape, *[1] * len(shape)), strict=False)
    wanted = tuple(max(size, 1) if fixed is None else fixed for fixed, size in sizes)
    if array.dtype.kind not in kinds or array.shape != wanted:
        raise RobosoccerError(f"array {key} is {array.dtype} {array.shape}; check its type and shape {wanted}")
    return array
