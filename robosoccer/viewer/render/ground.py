"""The grass and the lines of a pitch or a keepaway square, of any size."""

from typing import NamedTuple

import numpy as np

from robosoccer.core import field
from robosoccer.core.arrays import Floats
from robosoccer.games.game import Arena
from robosoccer.viewer.render.meshes import Colour, circle

SURROUND: Colour = (24, 31, 42)
CARPET: Colour = (50, 122, 58)
STRIPES: tuple[Colour, Colour] = ((62, 145, 68), (55, 134, 62))
PAINT: Colour = (240, 244, 240)
GOAL_FLOORS: tuple[Colour, Colour] = ((150, 58, 56), (44, 88, 160))  # of a match: the away goal, then the home one


class Marking(NamedTuple):
    outline: Floats  # [n, 2] m, a convex polygon, anticlockwise
    colour: Colour
    layer: int  # 0 carpet, 1 mown stripes and goal floors, 2 lines


def scale(arena: Arena) -> float:
    """How much to enlarge lines and markers so that they show when the whole arena is in view."""
    return max(1.0, arena.width / field.WIDTH)


def border(arena: Arena) -> float:
    """Metres of carpet beyond the lines."""
    return field.BORDER * scale(arena)


def markings(arena: Arena) -> list[Marking]:
    """Polygons to paint in this order."""
    x, y, edge = arena.length / 2, arena.width / 2, border(arena)
    cuts = np.linspace(-x, x, (12 if arena.goal_lines else 8) + 1)
    stripes = [_box(cuts[index], -y, cuts[index + 1], y) for index in range(len(cuts) - 1)]
    if arena.goal_lines:
        lines = _frame(-x, -y, x, y, field.LINE_WIDTH) + _pitch_lines(x, y)
    else:
        lines = _frame(-x, -y, x, y, field.LINE_WIDTH * scale(arena) ** 0.5)
    net, tints = _box(x, -field.POST_Y, x + field.GOAL_DEPTH, field.POST_Y), GOAL_FLOORS if arena.both_goals else ()
    return [
        Marking(_box(-x - edge, -y - edge, x + edge, y + edge), CARPET, 0),
        *(Marking(stripe, STRIPES[index % 2], 1) for index, stripe in enumerate(stripes)),
        *(Marking(np.sign(end) * net, colour, 1) for end, colour in zip(arena.goal_lines, tints, strict=False)),
        *(Marking(line, PAINT, 2) for line in lines),
    ]


def _pitch_lines(x: float, y: float) -> list[Floats]:
    half, arm = field.LINE_WIDTH / 2, field.PENALTY_MARK_SIZE / 2
    area, mark = min(field.PENALTY_AREA_WIDTH / 2, y), x - field.PENALTY_MARK_DISTANCE
    end = [
        *_frame(x - field.PENALTY_AREA_DEPTH, -area, x, area, field.LINE_WIDTH),
        _box(mark - arm, -half, mark + arm, half),
        _box(mark - half, -arm, mark + half, arm),
    ]
    inner, outer = (circle(min(field.CENTRE_CIRCLE_RADIUS, 0.4 * x, 0.6 * y) + offset, 64) for offset in (-half, half))
    ring = [np.array([inner[step - 1], outer[step - 1], outer[step], inner[step]]) for step in range(len(inner))]
    return [_box(-half, -y, half, y), _box(-arm, -half, arm, half), *ring, *end, *(-line for line in end)]


def _box(left: float, bottom: float, right: float, top: float) -> Floats:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])


def _frame(left: float, bottom: float, right: float, top: float, width: float) -> list[Floats]:
    half = width / 2
    across = [_box(left - half, y - half, right + half, y + half) for y in (bottom, top)]
    return across + [_box(x - half, bottom, x + half, top) for x in (left, right)]
