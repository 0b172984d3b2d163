"""MP4 and GIF files from a recording, without a display."""

import contextlib
import math
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import replacing_own
from robosoccer.core.progress import progress_bar
from robosoccer.viewer.outputs import Presentation
from robosoccer.viewer.picture import Painter, check_size
from robosoccer.viewer.recording.takes import Recording
from robosoccer.viewer.render.parts import Parts
from robosoccer.viewer.render.timeline import BANNER_TIME, Timeline, holds

SIZES = {".mp4": (1280, 720), ".gif": (640, 360)}
RATES = {".mp4": 25.0, ".gif": 12.5}  # frames a second; both fall on recorded frames
MAX_GIF_RATE = 50.0  # browsers slow a faster GIF down to 10

# yuv420p plays everywhere. Players assume BT.709 colours for HD, which is not what ffmpeg converts to by default.
# The next slower preset would halve the file, and cost as much as painting does.
_H264 = (
    "-vf scale=out_color_matrix=bt709:flags=area -pix_fmt yuv420p -colorspace bt709 -c:v libx264 -preset superfast "
    "-crf 23 -movflags +faststart -f mp4"
)
_PALETTE_SAMPLES = 12
_MOST_HURRIED = 2.0  # a faster video shortens its banners no further, so that they can be read


def find_ffmpeg() -> str:
    """The ffmpeg that IMAGEIO_FFMPEG_EXE names or else the one of imageio-ffmpeg, once it has been seen to run."""
    try:
        program = imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError:
        raise RobosoccerError("cannot find ffmpeg; install it, or set IMAGEIO_FFMPEG_EXE to its path") from None
    try:
        said = subprocess.run([program, "-version"], capture_output=True, stdin=subprocess.DEVNULL, timeout=60)
        if said.stdout.startswith(b"ffmpeg"):
            return program
        cause = _first_line(said.stderr) or "it is not ffmpeg"
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = getattr(error, "strerror", "it does not answer")
    origin = ", which IMAGEIO_FFMPEG_EXE names" * ("IMAGEIO_FFMPEG_EXE" in os.environ)
    raise RobosoccerError(f"cannot run ffmpeg at {program}{origin}: {cause}")


def _first_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().partition("\n")[0][:200]


def video_format(path: Path, presentation: Presentation) -> tuple[int, int, float]:
    """The width, height and frame rate that `path` would have. Raises if it cannot be written so."""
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
    painter = Painter(Parts(recording.lineup, recording.articulated, shown.beliefs), width, height)
    timeline = Timeline(recording)
    moments, view = _moments(recording, fps, shown.speed), shown.view(recording.articulated)

    def pictures(chosen: Sequence[tuple[int, float]], advance: Callable[[], None]) -> Iterator[NDArray[np.uint8]]:
        for index, moment in enumerate(chosen):
            if index == 0 or moment != chosen[index - 1]:
                picture = painter.paint(*timeline.moment(*moment, view, painter.lens))
            yield picture
            advance()

    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -".split()
    with replacing_own(path) as scratch, tempfile.TemporaryDirectory() as folder:
        options = _H264.split()
        if path.suffix.lower() == ".gif":
            # One palette for the whole film, and no dithering: flat grass then costs almost nothing.
            palette = Path(folder, "palette.png")
            samples = [moments[round(index)] for index in np.linspace(0, len(moments) - 1, _PALETTE_SAMPLES)]
            samples += [(0, time) for time in holds(recording, 0)[:3]]  # for the colours of the banners
            _encode(
                pictures(samples, lambda: None), [*source, "-vf", "palettegen=max_colors=128", "-update", "1"], palette
            )
            options = ["-i", str(palette), "-lavfi", "paletteuse=dither=none:diff_mode=rectangle", "-f", "gif"]
        with progress_bar("frames", len(moments), progress) as advance:
            _encode(pictures(moments, advance), [*source, *options], scratch)


def _moments(recording: Recording, fps: float, speed: float) -> list[tuple[int, float]]:
    """The episode and the time in it of each frame of the video."""
    moments, step = [], speed / fps
    for number, take in enumerate(recording.takes):
        start = float(take.frames.time[0])
        for end in holds(recording, number):
            moments += [(number, start + frame * step) for frame in range(math.ceil((end - start) / step - 1e-6))]
            moments += [(number, end)] * math.ceil(BANNER_TIME * fps / min(max(speed, 1.0), _MOST_HURRIED))
            start = end + step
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
            try:
                for picture in pictures:
                    ffmpeg.stdin.write(picture.data)
                ffmpeg.communicate()
            except BaseException as error:
                if not isinstance(error, BrokenPipeError):
                    ffmpeg.kill()  # or it would go on, and write its file after that was removed
                    ffmpeg.communicate()
                raise
        if ffmpeg.wait():
            log.seek(0)
            raise OSError(f"ffmpeg failed: {_first_line(log.read()) or ffmpeg.returncode}")
