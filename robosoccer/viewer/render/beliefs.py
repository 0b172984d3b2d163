"""What one robot believes, as rings on the grass beside the truth, and the edges of its view."""

from collections.abc import Sequence

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.games.game import Snapshot
from robosoccer.viewer.render.meshes import Colour, Mesh, circle, merged, patch

STALE = 1.0  # s without a sighting, after which a ring is drawn broken

_BALL: Colour = (255, 140, 0)
_VIEW: Colour = (255, 245, 170)
_VIEW_LENGTH, _LINE = 1.5, 0.022  # m


def _ring(radius: float, colour: Colour, height: float, broken: bool) -> Mesh:
    outer, inner = circle(radius), circle(radius - _LINE)
    pieces = (index for index in range(len(outer)) if not broken or index % 4 < 2)
    return merged(patch([inner[i - 1], outer[i - 1], outer[i], inner[i]], colour, height) for i in pieces)


def belief_meshes(colours: Sequence[Colour], height: float) -> list[Mesh]:
    """A whole and a broken ring for each robot and for the ball, and then the two edges."""
    things = [*((0.2, colour) for colour in colours), (0.11, _BALL)]
    edge = patch(np.array([(0.2, -1), (1, -1), (1, 1), (0.2, 1)]) * (_VIEW_LENGTH, _LINE / 3), _VIEW, height)
    return [_ring(radius, colour, height, broken) for radius, colour in things for broken in (False, True)] + [edge] * 2


def belief_poses(snapshot: Snapshot, robot: int, out_of_sight: Sequence[float]) -> Floats:
    """[meshes, 3] the x, y and heading of each of those."""
    assert snapshot.beliefs is not None and snapshot.heads is not None
    believed, (head, half_view) = snapshot.beliefs[robot], snapshot.heads[robot]
    rings = np.tile(out_of_sight, (len(believed), 2, 1))
    rings[range(len(believed)), (believed[:, 3] > STALE).astype(int)] = believed[:, :3]
    edges = snapshot.poses[robot] + np.outer([head - half_view, head + half_view], (0, 0, 1))
    return np.vstack([*rings, edges])
