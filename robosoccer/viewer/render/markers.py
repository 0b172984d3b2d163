"""Robots and the ball from above, for games and engines that have no joints to draw."""

import numpy as np

from robosoccer.core import field
from robosoccer.core.arrays import Floats
from robosoccer.viewer.render.meshes import Colour, Mesh, circle, merged, patch

RADIUS = 0.15  # m, of a standing robot on an arena of the SPL's size or less

_Point = tuple[float, float]
_INK: Colour = (20, 24, 30)
_WHITE: Colour = (255, 255, 255)
_RIM = 0.02  # m
# By activity: the body's two ends and its radius, then the middle of the head if it shows. In m, with x ahead.
# A robot that is down has its position at its hips.
_FIGURES: dict[str, tuple[_Point, _Point, float, _Point | None]] = {
    "": ((0, 0), (0, 0), RADIUS, None),
    "fallen": ((-0.18, 0), (0.08, 0), 0.1, (0.21, 0)),
    "getting up": ((-0.08, 0), (0.02, 0), 0.12, (0.12, 0)),
    "blocking": ((0, -0.15), (0, 0.15), 0.1, None),
    "diving left": ((0, -0.18), (0, 0.08), 0.1, (0, 0.21)),
    "diving right": ((0, 0.18), (0, -0.08), 0.1, (0, -0.21)),
}
POSTURES = tuple(_FIGURES)  # any other activity is drawn as the first
DIVES = ("diving left", "diving right")
_HELPLESS = ("fallen", "getting up")  # these are drawn pale


def marker(posture: str, colour: Colour, size: float, gap: float) -> Mesh:
    """`size` times as large as life, in layers that are `gap` m apart. An upright robot shows where it faces."""
    start, end, radius, head = _FIGURES[posture]
    if posture in _HELPLESS:
        colour = ((colour[0] + 200) // 2, (colour[1] + 200) // 2, (colour[2] + 200) // 2)
    layers = [(_capsule(start, end, radius), _INK), (_capsule(start, end, radius - _RIM), colour)]
    if head is None:
        layers.append((radius * np.array([(0.8, 0), (0.05, 0.45), (0.05, -0.45)]), _WHITE))
    else:
        layers += [(circle(0.08) + head, _INK), (circle(0.08 - _RIM) + head, _WHITE)]
    return merged(patch(size * outline, fill, gap * layer) for layer, (outline, fill) in enumerate(layers, 1))


def ball_marker(size: float, gap: float) -> Mesh:
    radius = 1.6 * field.BALL_RADIUS * size
    return merged([patch(circle(radius), _INK, 5 * gap), patch(circle(0.78 * radius), _WHITE, 6 * gap)])


def _capsule(start: _Point, end: _Point, radius: float) -> Floats:
    rim = circle(radius)
    return rim + np.where((rim @ np.subtract(end, start) > 0)[:, None], end, start)
