import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import write_own
from robosoccer.viewer import video
from robosoccer.viewer.lineup import GOALKEEPER, HOME
from robosoccer.viewer.render import ground
from robosoccer.viewer.video import Presentation, write_video

SMALL = Presentation(size=(192, 108), fps=4)


def test_an_mp4_runs_at_real_time_and_ends_on_the_outcome(staged, tmp_path, monkeypatch, coloured):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)
    path = tmp_path.joinpath("-take: 100%d é.MP4")
    write_video(staged(), path.relative_to(tmp_path), SMALL)
    facts, *frames = imageio_ffmpeg.read_frames(str(path))
    pictures = np.frombuffer(b"".join(frames), np.uint8).reshape(-1, 108, 192, 3)
    assert (facts["codec"], facts["fps"], len(pictures)) == ("h264", 4, (4 + 1.5) * 4)
    assert facts["pix_fmt"].startswith("yuv420p")
    assert coloured(pictures[0], ground.STRIPES[0]).mean() > 0.3
    banners = coloured(pictures[:, 85:], GOALKEEPER).sum(axis=(1, 2)) > 100
    assert banners.tolist() == [False] * 16 + [True] * 6


def test_a_gif_loops_and_holds_every_episode_at_the_chosen_speed(staged, tmp_path, coloured):
    faster = Presentation(size=(191, 107), fps=4, speed=2)
    write_video(staged(articulated=False, outcomes=("goal", "lost")), tmp_path / "a.gif", faster)
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.size, gif.info["loop"], gif.info["duration"], gif.n_frames) == ((191, 107), 0, 250, 2 * (8 + 3))
        assert coloured(gif.convert("RGB"), HOME).sum() > 20


def test_an_episode_that_ends_as_it_begins_still_makes_a_video(staged, tmp_path):
    recording = staged()
    frames = recording.takes[0].frames
    recording.takes[0] = recording.takes[0]._replace(frames=frames.of([frames.snapshot(0)]))
    write_video(recording, tmp_path / "a.mp4", SMALL)
    assert imageio_ffmpeg.count_frames_and_secs(str(tmp_path / "a.mp4"))[0] == 6


def test_a_failed_encoding_keeps_the_video_that_was_there(staged, tmp_path, monkeypatch):
    path, old = tmp_path / "a.mp4", b"an earlier video"
    write_own(path, old)
    monkeypatch.setattr(video, "_H264", "-c:v no-such-codec")
    with pytest.raises(RobosoccerError, match=r"cannot write .*a.mp4: ffmpeg failed: .*no-such-codec"):
        write_video(staged(), path, SMALL)
    assert (list(tmp_path.glob("*.mp4")), path.read_bytes()) == ([path], old)
