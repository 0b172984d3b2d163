import json

import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.learning.metrics import MetricsRow, read_csv, to_csv
from robosoccer.learning.run_folder import read_run

ROWS = [
    MetricsRow(0, 0, 0, None, 0.1, 0.5, {"goal": 0.1, "out": 0.9}, {}, {}),
    MetricsRow(64, 2, 3, 1 / 3, 0.25, 0.5, {"goal": 0.25, "out": 0.75}, {"goal": 20 / 3}, {"mean_q": -1e-9}),
]


@pytest.fixture
def folder(tmp_path):
    """A version 1 run, written as docs/formats/run.md says."""
    record = {"format": "run", "version": 1, "status": "finished", "seed": 0, "versions": {}, "cpu_seconds": 2.5}
    (tmp_path / "run.json").write_text(json.dumps(record))
    (tmp_path / "config.toml").write_text('game.name = "free-kick"\nlearner.algorithm = "ddpg"\ntrain.steps = 64\n')
    (tmp_path / "metrics.csv").write_text(
        "steps,updates,episodes,training_score,validation_score,epsilon,share_goal,share_out\n0,0,0,,0.1,0.5,0.1,0.9\n"
    )
    return tmp_path


def test_a_version_1_folder_opens(folder):
    run = read_run(folder)
    assert (run.finished, run.cpu_seconds, run.config.train.steps, run.rows) == (True, 2.5, 64, ROWS[:1])


@pytest.mark.parametrize(
    "saved",
    [str, str.upper, lambda text: "\ufeff" + text, lambda text: text.replace("\r\n", "\n") + "\n,,,\n"],
    ids=["clean", "upper", "bom", "blank-rows"],
)
def test_metrics_come_back_exactly(tmp_path, saved):
    (tmp_path / "metrics.csv").write_bytes(saved(to_csv(ROWS)).encode())
    assert read_csv(tmp_path / "metrics.csv") == ROWS


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("run.json", lambda text: text.replace('"version": 1', '"version": 3'), "version 3 run, newer than"),
        ("run.json", lambda text: text[:20], "run.json is truncated"),
        ("metrics.csv", lambda text: text[:-9], "metrics.csv is damaged: a row is longer or shorter"),
        ("metrics.csv", lambda text: text.replace(",", ";"), "metrics.csv is damaged"),
        ("config.toml", lambda text: text.replace("64", "-1"), "config.toml: train.steps"),
    ],
)
def test_a_damaged_folder_gets_one_line(folder, name, change, message):
    (folder / name).write_text(change((folder / name).read_text()))
    with pytest.raises(RobosoccerError, match=message):
        read_run(folder)


def test_a_folder_without_a_run_is_named(tmp_path):
    with pytest.raises(RobosoccerError, match="is not a run folder"):
        read_run(tmp_path)


def test_a_folder_may_be_named_from_home(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder.parent))
    assert read_run(f"~/{folder.name}").folder == folder
