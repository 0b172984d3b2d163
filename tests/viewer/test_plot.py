import numpy as np
import pytest
from matplotlib.patches import FancyArrowPatch

from robosoccer.games.game import Arena
from robosoccer.viewer.plots.figure import plot_episodes, write_plot
from robosoccer.viewer.plots.kicks import Kick, find_kicks


def test_a_pass_runs_to_the_teammates_touch_and_a_shot_to_the_goal(staged):
    recording = staged()
    assert find_kicks(recording.lineup, recording.takes[0].frames) == [Kick("pass", 0, 10, 20), Kick("shot", 1, 30, 40)]


def test_a_kick_at_goal_is_a_shot_when_blocked_but_a_pass_when_received(staged):
    recording = staged()
    frames = recording.takes[0].frames
    frames.last_touch[31:] = 2
    frames.ball[31:] = frames.ball[30] - (0.05, 0, 0)
    assert find_kicks(recording.lineup, frames)[-1] == Kick("shot", 1, 30, 31)
    frames.last_touch[31:] = 0
    assert find_kicks(recording.lineup, frames)[-1].kind == "pass"


def test_keepaway_has_no_shots(staged):
    recording = staged()
    square = recording.lineup._replace(arena=Arena("square", 9, 9))
    assert [kick.kind for kick in find_kicks(square, recording.takes[0].frames)] == ["pass", "pass"]


def test_each_episode_has_a_panel_with_its_paths_and_kicks(staged):
    recording = staged(outcomes=("goal", "lost"))
    first, second = plot_episodes(recording).axes
    assert second.get_title().startswith("seed 8: lost after 4.0 s")
    assert [patch.get_gid() for patch in first.patches if isinstance(patch, FancyArrowPatch)] == ["pass", "shot"]
    for path in recording.takes[0].frames.poses.swapaxes(0, 1):
        assert any(np.array_equal(line.get_xydata(), path[:, :2]) for line in first.lines)


@pytest.mark.filterwarnings("error")  # matplotlib warns of each letter that it draws as a box
@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_a_plot_is_of_its_suffixes_kind_whatever_the_policy_is_called(staged, tmp_path, name, start, caplog):
    write_plot(staged()._replace(policy=r"runs/実験 한 $\bad{$" + "x" * 300), tmp_path / name)
    assert (tmp_path / name).stat().st_size > 5000
    assert (tmp_path / name).read_bytes().startswith(start)
    assert not caplog.records  # nor does it miss a font
