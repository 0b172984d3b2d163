"""Planar robots save, fall and get up by replaying what the articulated ones were recorded to do."""

from robosoccer.core.arrays import Ints, Record
from robosoccer.core.geometry import clip, dot, unit, wrap
from robosoccer.core.leaf import leaf
from robosoccer.core.streams import bell, uniform
from robosoccer.engines.gait import FRAMES_PER_TICK
from robosoccer.engines.motions import Lie
from robosoccer.engines.planar.calibration import FIRST_SAMPLE, STEP_FEATURES
from robosoccer.engines.skeleton import BONES

BODY_REACH = 0.42  # m from the hips to the farthest part of a body that lies stretched out


@leaf
def forget_steps(travel: Record) -> None:
    for i in range(STEP_FEATURES):
        travel.features[i] = 0.0


@leaf
def draw_scatter(travel: Record, streams: Ints, world: int) -> None:
    """As a clip begins: by how many standard deviations this robot strays from the recording."""
    travel.move, travel.turn = complex(bell(streams, world), bell(streams, world)), bell(streams, world)
    forget_steps(travel)


@leaf
def draw_ending(stride: Record, fit: Record, streams: Ints, world: int) -> int:
    """The Lie in which the clip ends."""
    draw, lie = uniform(streams, world, 0.0, 1.0), 0
    while lie < Lie.RIGHT and draw >= fit.clip_endings[stride.clip, lie]:
        draw, lie = draw - fit.clip_endings[stride.clip, lie], lie + 1
    return Lie.LEFT + Lie.RIGHT - lie if lie >= Lie.LEFT and stride.side < 0 else lie


@leaf
def replay(robot: Record, stride: Record, travel: Record, frames: int, fit: Record) -> int:
    """Carry the robot through at most `frames` of its clip. Returns how many."""
    sample = FIRST_SAMPLE[stride.clip] + stride.frame // FRAMES_PER_TICK
    taken: int = min(frames, FRAMES_PER_TICK - stride.frame % FRAMES_PER_TICK)
    forward = fit.clip_travel[sample, 0] + fit.clip_scatter[sample, 0] * travel.move.real
    left = fit.clip_travel[sample, 1] + fit.clip_scatter[sample, 1] * travel.move.imag
    turn = fit.clip_travel[sample, 2] + fit.clip_scatter[sample, 2] * travel.turn
    share = taken / FRAMES_PER_TICK
    robot.position += share * complex(forward, stride.side * left) * robot.facing
    robot.heading = wrap(robot.heading + share * stride.side * turn)
    robot.facing = unit(robot.heading)
    stride.frame += taken
    return taken


@leaf
def _point(stride: Record, frame: int, point: int, fit: Record) -> tuple[complex, float]:
    before = min(frame, stride.frames - 1) // FRAMES_PER_TICK
    sample, share, rows = FIRST_SAMPLE[stride.clip] + before, frame / FRAMES_PER_TICK - before, fit.clip_points
    x = rows[sample, 3 * point] + share * (rows[sample + 1, 3 * point] - rows[sample, 3 * point])
    y = rows[sample, 3 * point + 1] + share * (rows[sample + 1, 3 * point + 1] - rows[sample, 3 * point + 1])
    z = rows[sample, 3 * point + 2] + share * (rows[sample + 1, 3 * point + 2] - rows[sample, 3 * point + 2])
    return complex(x, stride.side * y), z


@leaf
def nearest_on_bone(
    stride: Record, bone: int, place: complex, height: float, fit: Record
) -> tuple[complex, float, float]:
    """The bone's point nearest to `place` at `height`, in the robot's frame; its height; and its share of the way."""
    start, low = _point(stride, stride.frame, BONES[bone, 0], fit)
    end, high = _point(stride, stride.frame, BONES[bone, 1], fit)
    along = dot(place - start, end - start) + (height - low) * (high - low)
    share = clip(along / (dot(end - start, end - start) + (high - low) ** 2 + 1e-12), 0.0, 1.0)
    return start + share * (end - start), low + share * (high - low), share


@leaf
def bone_move(stride: Record, bone: int, share: float, fit: Record) -> complex:
    """How far the point at `share` of the bone went in the last frame, in the robot's frame."""
    frame, move = max(stride.frame - 1, 0), 0j
    for end, weight in ((BONES[bone, 0], 1 - share), (BONES[bone, 1], share)):
        move += weight * (_point(stride, frame + 1, end, fit)[0] - _point(stride, frame, end, fit)[0])
    sample = FIRST_SAMPLE[stride.clip] + frame // FRAMES_PER_TICK
    return move + complex(fit.clip_travel[sample, 0], stride.side * fit.clip_travel[sample, 1]) / FRAMES_PER_TICK
