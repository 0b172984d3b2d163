import json
import pickle

import numpy as np
import pytest

from robosoccer import watch
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import MANIFEST
from robosoccer.viewer.recording.storage import load_recording, meant_as_recording, save_recording


@pytest.mark.parametrize("articulated", [True, False])
def test_a_recording_comes_back_as_it_was_saved(staged, tmp_path, articulated):
    recording = staged(articulated, ("goal", "lost"))
    save_recording(recording, tmp_path / "match.replay")
    assert {path.name for path in tmp_path.iterdir()} == {"match.replay", MANIFEST}
    assert meant_as_recording(tmp_path / "match.replay")
    np.testing.assert_equal(load_recording(tmp_path / "match.replay"), recording)


def test_a_version_1_file_written_from_the_manual_opens(tmp_path):
    header = """{"format": "robosoccer-recording", "version": 1, "robosoccer": "0.1.0",
        "game": {"name": "classic-keepaway", "size": 25.0, "keepers": 3, "since_removed": 1},
        "engine": "classic", "policy": "mine",
        "arena": {"kind": "square", "length": 20, "width": 20}, "players": 1, "robots": 2, "score": "possession",
        "episodes": [{"seed": 3, "outcome": "taken", "duration_s": 0.1, "passes": 0, "falls": 0}]}"""
    arrays = {
        "0/time": [0.0, 0.1],
        "0/poses": np.ones((2, 2, 3)),
        "0/ball": [(0, 0, 0), (0.2, 0, 0)],
        "0/last_touch": [-1, 1],
        "0/kicks": np.zeros((2, 2), int),
        "0/activities": [("hold", "chase")] * 2,
    }
    np.savez(tmp_path / "old.npz", header=header, **arrays)
    recording = load_recording(tmp_path / "old.npz")
    episode, frames, decisions = recording.takes[0]
    assert (recording.lineup.metric.unit, recording.notes()) == ("s", ["settings: size 25"])
    assert (episode.seed, episode.outcome, frames.at(0.05).ball[0], decisions) == (3, "taken", 0.1, None)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 3, "something_new": 1}, "format version 3"),
        ({"format": "other"}, "not a robosoccer recording"),
        ({"episodes": []}, "header.episodes"),
        ({"players": 5}, "more players than robots"),
        ({"arena": {"kind": "pitch", "length": float("nan"), "width": 6}}, "arena.length"),
        ({"metric": {"name": "mine", "of": ["touches"]}}, "the metric needs 'touches'"),
        ({"0/counts": np.zeros((41, 2))}, "0/counts"),
        ({"0/observations": np.zeros((3, 2, 18))}, "0/decision_time is missing"),
        ({"0/decision_time": np.zeros(4), "0/observations": np.zeros((3, 2, 18))}, "0/observations"),
        ({"0/time": np.zeros(())}, "0/time"),
        ({"0/joints": None}, "0/joints is missing"),
        ({"0/poses": np.zeros((41, 3, 3))}, "0/poses"),
        ({"0/time": np.zeros(0)}, "0/time"),
        ({"0/time": np.zeros(41)}, "does not rise"),
        ({"0/ball": np.full((41, 3), np.nan)}, "NaN"),
        ({"0/last_touch": np.full(41, 4)}, "not playing"),
        ({"0/torsos": np.zeros((41, 4, 7))}, "quaternion"),
        ({"0/activities": np.full((41, 4), None)}, "damaged"),
    ],
)
def test_a_bad_recording_gets_one_line_and_is_never_unpickled(staged, tmp_path, monkeypatch, changes, cause):
    path = tmp_path / "bad.npz"
    save_recording(staged(), path)
    with np.load(path) as archive:
        arrays = {**archive, **{key: value for key, value in changes.items() if "/" in key}}
    header = json.loads(str(arrays["header"])) | {key: value for key, value in changes.items() if "/" not in key}
    np.savez(
        path, **{key: value for key, value in arrays.items() if value is not None} | {"header": json.dumps(header)}
    )
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(RobosoccerError, match=cause) as refusal:
        load_recording(path)
    assert "\n" not in str(refusal.value)
    assert "bad.npz" in str(refusal.value)


def test_a_recording_that_the_system_will_not_open_gets_one_line(tmp_path):
    with pytest.raises(RobosoccerError, match="cannot read"):
        watch(tmp_path / ("x" * 300 + ".npz"), plot=tmp_path / "match.png")


def test_a_cut_or_corrupted_file_is_refused_or_reads_the_same(staged, tmp_path):
    path, recording, streams = tmp_path / "match.npz", staged(), np.random.default_rng(0)
    save_recording(recording, path)
    whole = path.read_bytes()
    for length in (0, 3, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(RobosoccerError):
            load_recording(path)
    for place in streams.integers(len(whole), size=200):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << streams.integers(8)]) + whole[place + 1 :])
        try:
            loaded = load_recording(path)
        except RobosoccerError:
            continue
        np.testing.assert_equal(loaded, recording)


def test_moments_between_frames_are_blended_the_short_way_round(staged):
    frames = staged().takes[0].frames
    frames.poses[10:12, 0, 2] = 3.1, -3.1
    frames.ball_orientation[11] *= -1
    moment = frames.at(1.05)
    assert moment.ball == pytest.approx((frames.ball[10] + frames.ball[11]) / 2)
    assert moment.poses[0, 2] == pytest.approx(np.pi, abs=1e-5)
    assert moment.ball_orientation == pytest.approx([0, 0, 0, 1])
    assert (frames.at(-1).time, frames.at(99).time) == (0, 4)


def test_a_robot_that_the_referee_moves_does_not_slide_there(staged):
    frames = staged().takes[0].frames
    frames.poses[11:, 0, 0] += 1
    frames.torsos[11:, 0, 0] += 1
    assert frames.at(1.09).torsos[0] == pytest.approx(frames.torsos[10, 0])


def test_a_recording_of_a_side_that_observes_nothing_opens(tmp_path):
    watch("keepaway/takers", engine="planar", game={"time_limit": 1}, record=tmp_path / "takers.npz")
    assert load_recording(tmp_path / "takers.npz").takes[0].decisions.observations.shape[1:] == (2, 0)
