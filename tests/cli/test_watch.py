import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from robosoccer.cli.main import main
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play
from robosoccer.policies.catalog import load_policy
from robosoccer.viewer import watch
from robosoccer.viewer.recording.storage import load_recording
from robosoccer.viewer.render.parts import Scene

QUICK = "classic-keepaway/hold"
SMALL = "--size 128x72 --fps 2"


@pytest.fixture(autouse=True)
def empty_folder_and_no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)


def run(words):
    return main(["watch", *words.split()])


@pytest.mark.parametrize(
    ("name", "engine", "interval"),
    [
        ("free-kick/shoot", "bullet", 0.02),
        ("free-kick/shoot", "planar", 0.1),
        ("classic-keepaway/random", "classic", 0.1),
    ],
)
def test_a_recording_holds_the_episode_that_a_headless_run_plays(name, engine, interval):
    assert run(f"{name} --engine {engine} --seed 5 --record match.npz") == 0
    recording, policy = load_recording(Path("match.npz")), load_policy(name)
    ((episode, frames),) = recording.takes
    with closing(make_game(policy.game, engine)) as game:
        assert play(game, policy, [4, 5])[1] == episode
        assert (game.snapshot(0).poses.astype(np.float32) == frames.poses[-1]).all()
    assert (recording.policy, recording.engine, recording.articulated) == (name, engine, engine == "bullet")
    assert (frames.time[0], frames.time[-1]) == pytest.approx((0, episode.duration_s))
    assert np.diff(frames.time) == pytest.approx(interval)
    if recording.articulated:  # the drawn robots stand on the drawn grass
        scene = Scene(recording.stage, True)
        placed = zip(scene.parts[:-3], scene.place(frames.at(1.0)), strict=False)
        lowest = min((part.vertices @ frame[2, :3]).min() + frame[2, 3] for part, frame in placed)
        assert lowest == pytest.approx(0, abs=0.004)


def test_a_policy_and_its_recording_give_the_same_video(capfd):
    assert run(f"{QUICK} --episodes 2 --game.size 15 --record match --video played.gif {SMALL}") == 0
    assert run(f"match --video replayed.gif {SMALL}") == 0
    assert Path("played.gif").read_bytes() == Path("replayed.gif").read_bytes()
    assert load_recording(Path("match")).stage.arena.length == 15
    out, err = capfd.readouterr()
    assert [line.split(":")[0] for line in out.splitlines()[:4]] == [
        "seed 0",
        "seed 1",
        "wrote played.gif",
        "wrote match",
    ]
    assert err == ""


def test_episodes_are_picked_from_a_recording_and_files_of_the_same_kind_are_replaced():
    assert run(f"{QUICK} --seed 10 --episodes 3 --record all.npz") == 0
    for seed in (12, 11):
        assert run(f"all.npz --seed {seed} --episodes 1 --record one.npz --plot one.png --video one.mp4 {SMALL}") == 0
        assert [take.episode.seed for take in load_recording(Path("one.npz")).takes] == [seed]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (QUICK, "there is no display; write a file with --video"),
        ("match.npz", "there is no display; write a file with --video"),
        (f"{QUICK} --video a.avi", ".mp4 or .gif"),
        (f"{QUICK} --plot a.jpg", ".png or .pdf or .svg"),
        (f"{QUICK} --record a.mp4", "name it a.npz"),
        (f"{QUICK} --video nowhere/a.mp4", "no folder nowhere"),
        (f"{QUICK} --record .", "is a folder"),
        (f"{QUICK} --video notes.mp4", "exists and is not a .mp4"),
        (f"{QUICK} --plot notes.svg", "exists and is not a .svg"),
        (f"{QUICK} --record notes.txt", "exists and is not a readable recording"),
        (f"{QUICK} --record data.npz", "exists and is not a readable recording"),
        (f"{QUICK} --video a.mp4 --size 641x360", "even"),
        (f"{QUICK} --video a.mp4 --size 9000x360", "from 64 to 4096"),
        (f"{QUICK} --video a.mp4 --size big", "1280x720"),
        (f"{QUICK} --video a.gif --fps 60", "at most 50"),
        (f"{QUICK} --video a.gif --speed nan", "speed"),
        (f"{QUICK} --video a.gif --camera brodcast", "did you mean 'broadcast'"),
        (f"{QUICK} --plot a.png --fps 10", "no video was asked for"),
        (f"{QUICK} --plot a.png --episodes 17", "at most 16"),
        (f"{QUICK} --record a.npz --episodes 0", "from 1 to 1000"),
        (f"{QUICK} --record a.npz --seed -1", "seeds must be from 0"),
        (f"{QUICK} --record a.npz --engine bullet", "does not run on bullet"),
        (f"{QUICK} --record a.npz --game.sise 3", "did you mean 'size'"),
        ("missing.npz --video a.mp4", "cannot read missing.npz"),
        ("data.npz --video a.mp4", "not a robosoccer recording"),
        ("match.npz --video a.mp4 --game.size 3", "do not apply"),
        ("match.npz --video a.mp4 --seed 9", "no seed 9"),
        ("match.npz --video a.mp4 --episodes 2", "only 1"),
        ("match.npz --record ./match.npz", "the recording being read"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_played_or_written(words, cause, monkeypatch, capfd):
    run(f"{QUICK} --record match.npz")
    np.savez("data.npz", results=[1, 2])
    for name in ("notes.mp4", "notes.svg", "notes.txt"):
        Path(name).write_text("my notes")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    capfd.readouterr()
    monkeypatch.setattr(watch, "make_game", lambda *_: pytest.fail("it began to play"))
    assert run(words) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_video_prints_only_its_result_and_needs_no_torch():
    words = f"watch free-kick/shoot --game.time_limit 1 --video a.mp4 {SMALL}".split()
    script = f"import sys; from robosoccer.cli.main import main; sys.exit(main({words}) or 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("seed 0: timeout after 1.0 s, 0 passes\nwrote a.mp4\n", "")
