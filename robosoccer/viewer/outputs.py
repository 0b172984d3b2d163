"""What `watch` is asked to show or write, and the checks that it makes before anything is played."""

import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from robosoccer.core.errors import RobosoccerError, brief
from robosoccer.core.files import require_ours, user_path
from robosoccer.core.settings import Settings
from robosoccer.games.game import MAX_SEED

VIDEOS, PLOTS = (".mp4", ".gif"), (".png", ".pdf", ".svg")
MAX_EPISODES = 1000  # they are all kept in memory
MAX_PLOTTED = 16
MIN_SPEED, MAX_SPEED = 0.05, 64

_File = Annotated[Path, AfterValidator(user_path)]


class Presentation(Settings):
    """How a game is shown, in a video or in the window."""

    size: tuple[int, int] | None = None
    """Width and height in pixels. By default 1280 by 720, and 640 by 360 for a GIF."""
    fps: Annotated[float, Field(ge=1, le=120)] | None = None
    """A video's frames a second. By default 25, and 12.5 for a GIF."""
    speed: Annotated[float, Field(ge=MIN_SPEED, le=MAX_SPEED)] = 1.0
    """Game seconds to a second shown."""
    camera: Literal["broadcast", "still", "top"] = "broadcast"
    """Following play, standing still where it sees the whole episode, or seeing the whole arena from above."""
    beliefs: Annotated[int, Field(ge=0)] | None = None
    """The robot whose beliefs are drawn beside the truth, counted from 0."""

    def view(self, articulated: bool) -> str:
        """Markers are large enough without a camera that follows them, so they have one only if it is asked for."""
        return self.camera if articulated or "camera" in self.model_fields_set else "top"


class Viewing(Presentation):
    """Which episodes to watch, and the files to write. With no file they are shown in the window."""

    video: _File | None = None
    record: _File | None = None
    plot: _File | None = None
    save_scene: _File | None = None
    at: Annotated[float, Field(ge=0)] | None = None
    episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)] | None = None
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] | None = None
    outcome: Annotated[str, AfterValidator(str.lower)] | None = None

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.video, self.record, self.plot, self.save_scene) if path]

    def check(self, episodes: int) -> None:
        """Raise if a file could not be written, or an option would have no effect."""
        if self.fps and not self.video:
            raise RobosoccerError("fps is a video's frame rate, but no video was asked for")
        if self.files and not self.video and (unused := sorted(self.model_fields_set & {*Presentation.model_fields})):
            raise RobosoccerError(f"{unused[0]} applies to a video or the window, but neither was asked for")
        if (self.save_scene is None) != (self.at is None):
            raise RobosoccerError("--save-scene FILE.toml and --at SECONDS go together")
        if self.save_scene and episodes > 1:
            raise RobosoccerError("a scene is a moment of one episode; choose it with --seed")
        if self.plot and episodes > MAX_PLOTTED:
            raise RobosoccerError(f"a plot holds at most {MAX_PLOTTED} episodes, not {episodes}; give --episodes")
        # A recording is known by its content, so any name will do that does not promise something else.
        if self.record and self.record.suffix.lower() in (*VIDEOS, *PLOTS, ".safetensors", ".toml", ".csv"):
            name = self.record.with_suffix(".npz")
            raise RobosoccerError(f"a recording is not a {self.record.suffix} file; name it {name}")
        _check_suffix(self.video, "video", VIDEOS)
        _check_suffix(self.plot, "plot", PLOTS)
        _check_suffix(self.save_scene, "scene", (".toml",))
        for path in self.files:
            _check_writable(path)


def _check_suffix(path: Path | None, kind: str, suffixes: Collection[str]) -> None:
    if path and path.suffix.lower() not in suffixes:
        raise RobosoccerError(f"a {kind}'s name must end in {' or '.join(suffixes)}, got {brief(str(path))}")


def _check_writable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            kind = "a folder" if path.is_dir() else "not an ordinary file"
            raise RobosoccerError(f"cannot write {path}: it is {kind}")
        if not path.parent.is_dir():
            raise RobosoccerError(f"cannot write {path}: there is no folder {path.parent}")
        tempfile.TemporaryFile(dir=path.parent).close()
        require_ours(path)
    except OSError as error:
        raise RobosoccerError(f"cannot write {brief(str(path))}: {error.strerror}") from None
