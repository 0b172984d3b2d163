import pytest

from robosoccer.viewer.outputs import Presentation
from robosoccer.viewer.playback import Playback


def pressed(playback, *keys):
    for key in keys:
        playback.press(key)
    return playback


@pytest.mark.parametrize(
    ("keys", "time"),
    [
        ((), 0.5),
        ((" ",), 0.0),
        ((" ", " "), 0.5),
        (("up",), 1.0),
        (("down",), 0.25),
        ((".", ".", ".", ","), 0.2),
        ((",",), 0.0),
        (("right",), 2.5),
        (("e", "left"), 2.5),
        (("e", "."), 4.0),
        (("5",), 2.5),
        (("5", "0"), 0.5),
        (("5", "p"), 0.5),
        (("x", "\N{SUPERSCRIPT TWO}"), 0.5),
    ],
)
def test_the_time_half_a_second_after_these_keys(staged, keys, time):
    playback = pressed(Playback(staged(), iter(())), *keys)
    playback.advance(0.5)
    assert playback.time == pytest.approx(time)


def test_the_next_episode_is_played_only_when_the_outcome_has_been_shown(staged):
    recording = staged(outcomes=("goal", "lost"))
    playback = Playback(recording, iter([recording.takes.pop()]))
    for seconds in (9.0, 1.0):
        playback.advance(seconds)
        assert (playback.take, playback.time, len(recording.takes)) == (0, 4.0, 1)
    playback.advance(1.0)
    assert (playback.take, playback.time, playback.finished) == (1, 0.0, False)
    assert pressed(playback, "p", "n", "n").take == 1
    playback.advance(9.0)
    playback.advance(2.0)
    assert playback.finished


def test_markers_are_seen_from_the_top_unless_another_camera_is_asked_for():
    assert [Presentation().view(articulated) for articulated in (True, False)] == ["broadcast", "top"]
    assert Presentation(camera="broadcast").view(False) == "broadcast"
