"""MP4 and GIF files from a recording, without a display."""

import contextlib
import math
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import replacing
from robosoccer.core.settings import Settings
from robosoccer.viewer.outputs import check_video_path
from robosoccer.viewer.picture import Painter, check_size
from robosoccer.viewer.progress import tracked
from robosoccer.viewer.recording.takes import Recording
from robosoccer.viewer.render.parts import Scene
from robosoccer.viewer.render.timeline import OUTCOME_TIME, Director

SIZES = {".mp4": (1280, 720), ".gif": (640, 360)}
RATES = {".mp4": 25.0, ".gif": 12.5}  # frames a second; both fall on recorded frames
MAX_GIF_RATE = 50.0  # browsers slow a faster GIF down to 10

# yuv420p plays everywhere. Players assume BT.709 colours for HD, which is not what ffmpeg converts to by default.
_H264 = (
    "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 -c:v libx264 -preset veryfast -crf 19 "
    "-movflags +faststart -f mp4"
)
_PALETTE_SAMPLES = 12


class Presentation(Settings):
    """How a game is shown, in a video or in the window."""

    size: tuple[int, int] | None = None
    """Width and height in pixels. By default 1280 by 720, and 640 by 360 for a GIF."""
    fps: Annotated[float, Field(ge=1, le=120)] | None = None
    """A video's frames a second. By default 25, and 12.5 for a GIF."""
    speed: Annotated[float, Field(ge=0.05, le=64)] = 1.0
    """Game seconds to a second shown."""
    camera: Literal["broadcast", "still", "top"] = "broadcast"
    """Following play, standing still where it sees the whole episode, or from above."""


def video_format(path: Path, presentation: Presentation) -> tuple[int, int, float]:
    """The width, height and frame rate that `path` would have. Raises if it cannot be written so."""
    check_video_path(path)
    suffix = path.suffix.lower()
    (width, height), fps = presentation.size or SIZES[suffix], presentation.fps or RATES[suffix]
    check_size(width, height)
    if suffix == ".mp4" and (width % 2 or height % 2):
        raise RobosoccerError(f"an MP4's width and height must be even, got {width}x{height}")
    if suffix == ".gif" and fps > MAX_GIF_RATE:
        raise RobosoccerError(f"a GIF has at most {MAX_GIF_RATE:g} frames a second, got {fps:g}")
    return width, height, fps


def write_video(
    recording: Recording, path: Path, presentation: Presentation | None = None, progress: bool = False
) -> None:
    """Every episode of `recording`, one after another. Frames stream to the file, so length costs no memory."""
    shown = presentation or Presentation()
    width, height, fps = video_format(path, shown)
    painter, director = Painter(Scene(recording.stage, recording.articulated), width, height), Director(recording)
    moments = _moments(recording, fps, shown.speed)

    def pictures(chosen: Sequence[tuple[int, float]]) -> Iterator[NDArray[np.uint8]]:
        for index, moment in enumerate(chosen):
            if index == 0 or moment != chosen[index - 1]:
                picture = painter.paint(*director.moment(*moment, shown.camera, painter.lens))
            yield picture

    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -".split()
    with replacing(path) as scratch, tempfile.TemporaryDirectory() as folder:
        options = _H264.split()
        if path.suffix.lower() == ".gif":
            # One palette for the whole film, and no dithering: flat grass then costs almost nothing.
            palette = Path(folder, "palette.png")
            samples = [moments[round(index)] for index in np.linspace(0, len(moments) - 1, _PALETTE_SAMPLES)]
            _encode(pictures(samples), [*source, "-vf", "palettegen=max_colors=128", "-update", "1"], palette)
            options = ["-i", str(palette), "-lavfi", "paletteuse=dither=none:diff_mode=rectangle", "-f", "gif"]
        _encode(tracked(pictures(moments), len(moments), "Drawing", progress), [*source, *options], scratch)


def _moments(recording: Recording, fps: float, speed: float) -> list[tuple[int, float]]:
    """The episode and the time in it of each frame of the video."""
    moments = []
    for number, take in enumerate(recording.takes):
        start, end = float(take.frames.time[0]), float(take.frames.time[-1])
        count = math.ceil((end - start) * fps / speed - 1e-6)
        moments += [(number, start + frame * speed / fps) for frame in range(count)]
        moments += [(number, end)] * math.ceil(OUTCOME_TIME * fps / max(speed, 1.0))
    return moments


def _encode(pictures: Iterable[NDArray[np.uint8]], options: Sequence[str], path: Path) -> None:
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-loglevel", "error", *options, f"file:{path}"]
    with tempfile.TemporaryFile() as log:
        # A broken pipe means that ffmpeg gave up, and its log says why.
        with (
            contextlib.suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as ffmpeg,
        ):
            assert ffmpeg.stdin
            for picture in pictures:
                ffmpeg.stdin.write(picture.data)
        if ffmpeg.wait():
            log.seek(0)
            reason = log.read().decode(errors="replace").strip().partition("\n")[0]
            raise OSError(f"ffmpeg failed: {reason or ffmpeg.returncode}")
