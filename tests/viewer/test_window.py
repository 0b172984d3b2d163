"""The real window, on a display of the test's own, under real key presses."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ImageGrab

from robosoccer.cli.main import main
from robosoccer.viewer import window
from robosoccer.viewer.lineup import AWAY, GOALKEEPER, HOME
from robosoccer.viewer.recording.storage import save_recording
from robosoccer.viewer.render import ground
from robosoccer.viewer.window import LiveWindow, Window

SIZE = ("--size", "480x270")


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], check=True, capture_output=True, text=True).stdout


def screenshot():
    return np.asarray(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]))


@pytest.fixture
def shown(monkeypatch):
    """The (snapshot, camera, caption) of every frame that a window has drawn."""
    frames, show = [], Window.show

    def noting(self, *frame):
        done = show(self, *frame)
        frames.append(frame)
        return done

    monkeypatch.setattr(Window, "show", noting)
    return frames


def test_keys_and_mouse_steer_a_replay_and_closing_it_exits_cleanly(
    start_display, staged, shown, coloured, tmp_path, capfd
):
    server = start_display()
    save_recording(staged(outcomes=("goal", "lost")), tmp_path / "match.npz")

    def until(condition):
        deadline = time.monotonic() + 45
        while not (shown and condition(*shown[-1])):
            assert time.monotonic() < deadline
            assert not running.done(), running.result()
            time.sleep(0.05)

    def press(key, status="", at=None):
        xdotool("key", key)
        until(lambda now, _, caption: status in caption.footer[0] and (at is None or abs(now.time - at) < 1e-6))

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(main, ["watch", str(tmp_path / "match.npz"), *SIZE, "--speed", "0.05"])
        try:
            until(lambda now, *_: now.time > 0)
            xdotool("mousemove", 200, 200)
            press("Up", "0.1\N{MULTIPLICATION SIGN}")
            press("space", "paused")
            press("0", at=0.0)
            press("period", at=0.1)
            press("Right", at=2.1)
            press("comma", at=2.0)
            picture = screenshot()
            assert coloured(picture, ground.STRIPES[0]).mean() > 0.3
            assert all(coloured(picture, colour).sum() > 60 for colour in (HOME, AWAY, GOALKEEPER))
            assert picture[10:14, 10:12].min() > 200  # the clock's white card
            press("e", at=4.0)
            until(lambda *_: coloured(screenshot()[200:], GOALKEEPER).sum() > 800)  # the banner
            press("n", "episode 2", at=0.0)
            press("c", "still camera")
            heading = shown[-1][1].heading
            xdotool("mousedown", 1, "mousemove", 260, 200, "mouseup", 1)
            until(lambda _, camera, caption: "free camera" in caption.footer[0] and camera.heading < heading - 0.1)
            distance = shown[-1][1].distance
            xdotool("click", 4)
            until(lambda _, camera, __: camera.distance < distance)
            xdotool("windowkill", xdotool("search", "--name", "Bullet").split()[0])  # as the close button does
            assert running.result(60) == 0
        finally:
            server.terminate()
    out, err = capfd.readouterr()
    assert (out.splitlines(), err) == (["seed 7: goal after 4.0 s, 1 pass", "seed 8: lost after 4.0 s, 1 pass"], "")


def test_window_and_file_show_the_same_episode(start_display, shown, tmp_path, capfd):
    start_display()
    words = ["watch", "classic-keepaway/random", "--seed", "3", "--episodes", "1"]
    assert main([*words, "--record", str(tmp_path / "match.npz")]) == 0
    assert main([*words, *SIZE, "--speed", "16"]) == 0
    with np.load(tmp_path / "match.npz") as recorded:
        assert (shown[0][0].poses == recorded["0/poses"][0]).all()
        assert (shown[-1][0].poses == recorded["0/poses"][-1]).all()
    out, err = capfd.readouterr()
    first, _, second = out.splitlines()
    assert (first, err) == (second, "")


@pytest.mark.parametrize("key", ["q", "Escape"])
def test_a_live_window_shows_snapshots_until_it_is_closed(start_display, staged, spec, coloured, key):
    start_display()
    frames, live = staged(articulated=False).takes[0].frames, LiveWindow(spec, (480, 270))
    try:
        for _ in range(2):
            live.show(frames.at(4), "goal")
        assert coloured(screenshot(), HOME).sum() > 60
        xdotool("mousemove", 200, 200, "key", key)
        for _ in range(10):
            live.show(frames.at(4), "goal")
        assert not live.is_open
    finally:
        live.close()


@pytest.mark.parametrize("fault", ["no OpenGL", "frozen"])
def test_a_display_that_cannot_show_the_window_gets_one_line(start_display, monkeypatch, capfd, fault):
    if fault == "frozen":
        start_display().send_signal(signal.SIGSTOP)
        monkeypatch.setattr(window, "OPENING_TIME", 2.0)
    else:
        start_display("-extension", "GLX")
    assert main(["watch", "classic-keepaway/hold"]) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert "does not answer" in err
    assert "--video" in err
