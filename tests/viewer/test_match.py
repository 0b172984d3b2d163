"""A match: the scoreboard, banners, the camera at restarts, labels in a crowd, and the plot."""

import itertools

import numpy as np
import pytest
from matplotlib.patches import FancyArrowPatch
from PIL import Image

from robosoccer.viewer.lineup import AWAY, GOALKEEPER, HOME, summary
from robosoccer.viewer.picture import Painter
from robosoccer.viewer.playback import Playback
from robosoccer.viewer.plots.figure import plot_episodes
from robosoccer.viewer.plots.kicks import Kick, find_kicks
from robosoccer.viewer.recording.storage import load_recording, save_recording
from robosoccer.viewer.render import overlay
from robosoccer.viewer.render.camera import Lens
from robosoccer.viewer.render.markers import POSTURES, marker
from robosoccer.viewer.render.parts import Parts
from robosoccer.viewer.render.timeline import LiveTimeline, Timeline, holds
from robosoccer.viewer.video import Presentation, write_video

LENS = Lens(16 / 9, 0.27, 0.45)


@pytest.fixture
def texts(monkeypatch):
    """The overlay's texts at a moment of a recording, one list for each card."""

    def read(recording, time):
        cards, strip = [], overlay._strip
        with monkeypatch.context() as patch:
            patch.setattr(overlay, "_strip", lambda cells, size: cards.append(cells) or strip(cells, size))
            snapshot, camera, caption = Timeline(recording).moment(0, time, "top", LENS)
            overlay.cards(Parts(recording.lineup, False), snapshot, caption, camera, LENS.spread, 1280, 720)
        return [[text for text, _ in cells] for cells in cards]

    return read


def score(home, away):
    return f"{home} \N{EN DASH} {away}"


def test_the_board_and_the_banners_follow_the_goals(match, texts):
    assert [texts(match(), time)[:2] for time in (2.95, 3.0, 3.05, 7.0, 8.0)] == [
        [["0:02", "blues", score(0, 0), "reds"], []],
        [["0:03", "blues", score(1, 0), "reds"], ["GOAL!", "blues"]],
        [["0:03", "blues", score(1, 0), "reds"], []],
        [["0:07", "blues", score(1, 1), "reds"], ["GOAL!", "reds"]],
        [["0:08", "blues", score(1, 1), "reds"], ["FULL TIME", score(1, 1)]],
    ]


def test_the_home_team_is_named_first_when_the_away_team_is_watched(match, texts):
    away = match()._replace(lineup=match().lineup._replace(side=1))
    assert texts(away, 3.0)[:2] == [["0:03", "reds", score(1, 0), "blues"], ["GOAL!", "reds"]]


def test_a_live_banner_stays_for_a_while_and_not_into_the_next_match(match):
    live, frames = LiveTimeline(match().lineup), match().takes[0].frames
    times = (0, 2.5, 3.0, 4.0, 5.0, 7.0, 0)
    assert [live.moment(frames.at(time), "", LENS)[2].scorer for time in times] == [None, None, 0, 0, None, 1, None]


def test_the_window_and_the_video_hold_at_each_goal(match, tmp_path, coloured):
    assert holds(match(), 0) == [3.0, 7.0, 8.0]
    playback, times = Playback(match(), iter(())), []
    for seconds in (5.0, 1.0, 1.0, 1.0):
        playback.advance(seconds)
        times.append(playback.time)
    assert times == pytest.approx([3, 3, 3, 4], abs=0.01)
    write_video(match(articulated=False), tmp_path / "a.gif", Presentation(size=(192, 108), fps=2))
    with Image.open(tmp_path / "a.gif") as gif:
        pictures = [gif.seek(frame) or gif.convert("RGB") for frame in range(gif.n_frames)]
    banners = [frame for frame, picture in enumerate(pictures) if coloured(picture, GOALKEEPER).sum() > 50]
    assert banners == [6, 7, 8, 16, 17, 18]


@pytest.mark.parametrize("view", ["broadcast", "live"])
def test_the_camera_follows_the_ball_to_both_goals_and_cuts_to_the_kick_off(match, view):
    recording, targets = match(), []
    timeline, live = Timeline(recording), LiveTimeline(recording.lineup)
    for time in np.arange(401) / 50:
        snapshot, camera, _ = timeline.moment(0, time, view, LENS)
        camera = live.moment(snapshot, "", LENS)[1] if view == "live" else camera
        x, y, depth = camera.project(snapshot.ball[None], LENS.spread, 1, 1 / LENS.aspect)[0]
        assert 0.05 < x / depth < 0.95 and 0.05 < y / depth * LENS.aspect < 0.95
        targets.append(camera.target[0])
    assert targets[150] > 1 and targets[350] < -1
    assert np.flatnonzero(np.abs(np.diff(targets)) > 0.1).tolist() == [154, 354]


def test_ten_robots_have_two_colours_and_few_captions_that_hide_nothing(match, texts):
    recording = match(players=5)
    assert [(role.badge, role.colour) for role in recording.lineup.roles()] == [
        (shirt, colour) for colour in (HOME, AWAY) for shirt in "12345"
    ]
    recording.takes[0].frames.activities[:, 4] = "fallen"
    assert sorted(activity for _, activity in texts(recording, 0)[-10:] if activity) == [
        "fallen",
        "go for it",
        "go for it",
    ]
    snapshot, camera, caption = Timeline(recording).moment(0, 0, "top", LENS)
    crowd = snapshot._replace(poses=0.05 * snapshot.poses)
    labels = overlay.cards(Parts(recording.lineup, False), crowd, caption, camera, LENS.spread, 640, 360)[:10]
    for a, b in itertools.combinations(labels, 2):
        assert not (-a.image.width < a.left - b.left < b.image.width and abs(a.top - b.top) < a.image.height)


def test_each_posture_has_its_own_marker_and_a_dive_goes_to_the_robots_own_side(match, monkeypatch):
    monkeypatch.setattr(overlay, "cards", lambda *_: [])
    recording = match(articulated=False)
    painter = Painter(Parts(recording.lineup, False), 320, 180)
    snapshot, camera, caption = Timeline(recording).moment(0, 0, "top", painter.lens)
    pictures = {
        word: painter.paint(snapshot._replace(activities=(word,) * 4), camera, caption) for word in (*POSTURES, "walk")
    }
    assert len({picture.tobytes() for picture in pictures.values()}) == len(POSTURES)
    for word, side in (("diving left", 1), ("diving right", -1)):
        mesh = marker(word, HOME, 1, 0)
        assert (side * mesh.vertices[mesh.colours.min(axis=1) == 255, 1] > 0.1).all()  # its white head


def test_a_divers_marker_stays_where_it_dived_while_its_body_turns(match):
    recording = match(articulated=False)
    frames, live = recording.takes[0].frames, LiveTimeline(recording.lineup)
    frames = frames._replace(activities=frames.activities.astype("U12"))
    frames.activities[10:20, 1] = "diving left"
    frames.poses[10:, 1, 2] = 1.4
    timeline = Timeline(recording._replace(takes=[recording.takes[0]._replace(frames=frames)]))
    for time, heading in ((0.9, 0), (1.0, 0), (1.9, 0), (2.0, 1.4)):
        for snapshot, *_ in (timeline.moment(0, time, "top", LENS), live.moment(frames.at(time), "", LENS)):
            assert snapshot.poses[:, 2] == pytest.approx([0, heading, np.pi, np.pi])


def test_the_plot_has_both_sides_passes_shots_and_goals_but_no_dribbling(match):
    recording = match()
    kicks = [Kick("pass", 0, 10, 20), Kick("shot", 1, 20, 30), Kick("shot", 2, 60, 70)]
    assert find_kicks(recording.lineup, recording.takes[0].frames) == kicks
    pitch, strip = plot_episodes(recording).axes
    assert [patch.get_gid() for patch in pitch.patches if isinstance(patch, FancyArrowPatch)] == [
        "pass",
        "shot",
        "shot",
    ]
    assert [line.get_xdata()[0] for line in strip.lines if line.get_gid() == "goal"] == [3.0, 7.0]
    assert np.nanmax(np.abs(np.diff(pitch.lines[0].get_xdata()))) < 0.3  # no line runs back to the kick-off


def test_a_match_is_stored_whole_and_told_by_its_score(match, tmp_path):
    recording = match()._replace(changed={"home": 2, "reward": "mine:bonus"}, trained_with={"time_limit": 30.0})
    save_recording(recording, tmp_path / "match.npz")
    np.testing.assert_equal(load_recording(tmp_path / "match.npz"), recording)
    episode = recording.takes[0].episode
    assert summary(episode) == "seed 3: drew 1-1 after 8.0 s; shots 1, possession 3 s"
    lost = episode._replace(counts={"goals_for": 0.0, "goals_against": 2.0})
    assert summary(lost) == "seed 3: lost 0-2 after 8.0 s, 1 pass"
