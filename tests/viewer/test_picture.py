import itertools

import numpy as np
import pytest

from robosoccer.viewer.lineup import GOALKEEPER
from robosoccer.viewer.picture import Painter, Renderer
from robosoccer.viewer.render import ground, overlay, raster
from robosoccer.viewer.render.camera import Lens, LiveCamera
from robosoccer.viewer.render.overlay import Caption
from robosoccer.viewer.render.parts import Parts
from robosoccer.viewer.render.timeline import Timeline

LENS = Lens(16 / 9, 0.27, 0.45)


def painted(*triangles):
    """An 8 by 8 picture on black of (kind, grey, depth, corners in pixels) triangles."""
    corners = [(x * z * raster.SAMPLES, y * z * raster.SAMPLES, z) for _, _, z, points in triangles for x, y in points]
    colours = np.repeat([[float(grey)] * 3 for _, grey, _, _ in triangles], 3, axis=0)
    faces, kinds = np.arange(len(corners)).reshape(-1, 3), np.array([triangle[0] for triangle in triangles])
    picture = np.empty((8, 8, 3), np.uint8)
    raster.paint(np.array(corners, float), colours, faces, kinds, np.zeros(3, int), picture)
    return picture[..., 0]


EVERYWHERE = [(-1, -1), (-1, 30), (30, -1)]


def test_an_edge_pixel_is_as_bright_as_it_is_covered():
    picture = painted((raster.GROUND, 255, 1, [(4 + 1 / 3, -50), (-90, 0), (4 + 1 / 3, 50)]))
    assert picture.tolist() == [[255, 255, 255, 255, 85, 0, 0, 0]] * 8


def test_the_nearer_solid_shows_in_either_order_and_backs_do_not():
    near, far = (raster.SOLID, 200, 1, EVERYWHERE), (raster.SOLID, 50, 2, EVERYWHERE)
    assert (painted(near, far) == 200).all()
    assert (painted(far, near) == 200).all()
    assert (painted(far, (raster.SOLID, 200, 1, EVERYWHERE[::-1])) == 50).all()


def test_overlapping_shadows_darken_once():
    grass, shadow = (raster.GROUND, 160, 1, EVERYWHERE), (raster.SHADOW, 0, 1, EVERYWHERE)
    assert (painted(grass, shadow, shadow) == 100).all()


@pytest.mark.parametrize("articulated", [True, False])
def test_robots_are_drawn_where_they_are_in_their_colours(staged, coloured, articulated):
    recording = staged(articulated)
    painter = Painter(Parts(recording.lineup, articulated), 480, 270)
    snapshot, camera, caption = Timeline(recording).moment(0, 0.5, "broadcast", painter.lens)
    picture = painter.paint(snapshot, camera, caption)
    chests = np.insert(snapshot.poses[:, :2], 2, 0.36 * articulated, axis=1)
    spots = camera.project(chests, painter.lens.spread, 480, 270)
    for role, (x, y) in zip(recording.lineup.roles(), (spots[:, :2] / spots[:, 2:]).astype(int), strict=True):
        assert coloured(picture[y - 3 : y + 4, x - 3 : x + 4], role.colour).sum() >= 8, role.name
    assert 0.3 < coloured(picture, ground.STRIPES[0]).mean() < 0.9


def test_a_rolling_ball_shows_that_it_turns(staged, spec):
    snapshot = staged().takes[0].frames.at(1.5)
    turned = snapshot._replace(ball_orientation=np.array([0, np.sin(0.2), 0, np.cos(0.2)]))
    renderer = Renderer(spec, 480, 270)
    changed = np.abs(renderer.render(snapshot).astype(int) - renderer.render(turned)).max(axis=2) > 60
    assert 5 < changed.sum() < 200


def test_a_renderer_forgets_the_episode_before_and_shows_the_outcome(staged, spec, coloured):
    frames, renderer = staged().takes[0].frames, Renderer(spec, 161, 91)
    first = renderer.render(frames.at(0))
    assert (first.shape, first.dtype) == ((91, 161, 3), np.uint8)
    assert coloured(renderer.render(frames.at(4), "goal")[65:], GOALKEEPER).sum() > 100
    assert (renderer.render(frames.at(0)) == first).all()


@pytest.mark.parametrize("view", ["broadcast", "still", "top", "live"])
@pytest.mark.parametrize("aspect", [16 / 9, 0.75])
def test_each_camera_keeps_the_ball_in_view_and_moves_smoothly(staged, view, aspect):
    recording, lens, eyes = staged(), LENS._replace(aspect=aspect), []
    timeline, live = Timeline(recording), LiveCamera(recording.lineup)
    for time in np.arange(0, 4, 0.04):
        snapshot, camera, _ = timeline.moment(0, time, view, lens)
        camera = live.follow(snapshot, lens) if view == "live" else camera
        x, y, depth = camera.project(snapshot.ball[None], lens.spread, aspect, 1)[0]
        assert 0.02 < x / depth / aspect < 0.98
        assert 0.02 < y / depth < 0.98
        eyes.append(camera.eye())
    assert np.abs(np.diff(eyes, 2, axis=0)).max() < 0.01


def test_the_broadcast_camera_keeps_the_robots_large(staged):
    snapshot, camera, _ = Timeline(staged()).moment(0, 0, "broadcast", LENS)
    ends = camera.project(np.array([(*snapshot.poses[0, :2], z) for z in (0, 0.57)]), LENS.spread, LENS.aspect, 1)
    assert np.ptp(ends[:, 1] / ends[:, 2]) > 0.2


def test_the_score_counts_an_episode_only_once_it_is_over(staged):
    timeline = Timeline(staged(outcomes=("goal", "lost")))
    captions = [timeline.moment(take, time, "top", LENS)[2] for take in (0, 1) for time in (3.9, 4.0)]
    assert [(caption.score, caption.outcome) for caption in captions] == [
        ("kicks 2", ""),
        ("kicks 2   goal rate 1.00", "goal"),
        ("kicks 2   goal rate 1.00", ""),
        ("kicks 2   goal rate 0.50", "lost"),
    ]


def test_japanese_letters_are_drawn_as_themselves_and_unknown_ones_as_codes():
    first, second, korean, code = (
        overlay._strip(((text, (0, 0, 0)),), 15).tobytes() for text in ("実験", "試合", "한", "\\ud55c")
    )
    assert first != second  # boxes would be alike
    assert korean == code


def test_the_labels_of_robots_in_a_huddle_do_not_hide_each_other(staged):
    recording = staged(articulated=False)
    snapshot, camera, _ = Timeline(recording).moment(0, 0, "top", LENS)
    huddle = snapshot._replace(poses=0.02 * snapshot.poses)
    labels = overlay.cards(Parts(recording.lineup, False), huddle, Caption(), camera, LENS.spread, 640, 360)[:4]
    for a, b in itertools.combinations(labels, 2):
        assert not (-a.image.width < a.left - b.left < b.image.width and abs(a.top - b.top) < a.image.height)
