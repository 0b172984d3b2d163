"""Which whole-body motion follows which: saves, falls and get-ups. Both engines run this, so they share the timing.

Each is a clip of fixed length. On bullet a clip is keyframes for the motors, and the torso tells how it ended. On
planar it is a recording of those, and the ending is drawn by chance. A clip is to the left, or mirrored by `side`.
"""

from enum import IntEnum

from robosoccer.core.arrays import Record
from robosoccer.core.kernel import kernel
from robosoccer.core.state import Motion, Request, is_busy
from robosoccer.engines import gait
from robosoccer.engines.footsteps import Step, stand


class Clip(IntEnum):
    BLOCK = 0
    HOLD = 1  # of a block
    RISE = 2  # from a block
    DIVE = 3
    FALL_FORWARD = 4  # the three falls only straighten the legs, and wait
    FALL_BACKWARD = 5
    FALL_SIDEWAYS = 6
    ROLL = 7  # from the side onto the back
    GET_UP_FRONT = 8
    GET_UP_BACK = 9


class Lie(IntEnum):
    """The side of the robot that is down."""

    FEET = 0
    FRONT = 1
    BACK = 2
    LEFT = 3
    RIGHT = 4


MAX_TRIES = 2  # at getting up, after which it lies still and waits for the referee, as in the Standard Platform League
_SECONDS = (gait.BLOCK_TIME, 0.1, gait.RISE_TIME, gait.DIVE_TIME, 0.7, 0.7, 0.7, 1.1, 2.9, 2.6)
CLIP_FRAMES = tuple(round(seconds / gait.FRAME) for seconds in _SECONDS)  # by Clip; whole ticks


@kernel
def _begin(robot: Record, stride: Record, clip: int, side: float) -> None:
    stride.step, stride.clip, stride.side = Step.WHOLE_BODY, clip, side
    stride.frame, stride.frames = 0, CLIP_FRAMES[clip]
    if clip <= Clip.DIVE:
        robot.motion = Motion.DIVING.value if clip == Clip.DIVE else Motion.BLOCKING.value
    else:
        robot.motion = Motion.GETTING_UP.value if clip >= Clip.ROLL else Motion.FALLEN.value


@kernel
def begin_save(robot: Record, stride: Record, order: Record) -> bool:
    """Start the save that is asked for, if any, even in mid-step. Returns whether one began."""
    if order.request < Request.BLOCK or is_busy(robot):
        return False
    clip = Clip.BLOCK.value if order.request == Request.BLOCK else Clip.DIVE.value
    _begin(robot, stride, clip, -1.0 if order.request == Request.DIVE_RIGHT else 1.0)
    return True


@kernel
def topple(robot: Record, stride: Record, lie: int) -> None:
    _begin(robot, stride, Clip.FALL_FORWARD + min(lie, Lie.LEFT.value) - Lie.FRONT, -1.0 if lie == Lie.RIGHT else 1.0)


@kernel
def next_clip(robot: Record, stride: Record, order: Record, lie: int) -> None:
    """Go on from a clip that has ended with the robot on its `lie`: to another, or back to walking."""
    done = stride.clip
    if lie == Lie.FEET and done <= Clip.HOLD:
        _begin(robot, stride, Clip.HOLD.value if order.request == Request.BLOCK else Clip.RISE.value, 1.0)
    elif lie == Lie.FEET:
        stand(stride)
        robot.motion, robot.failed_tries = Motion.STANDING, 0
    elif done <= Clip.RISE or done > Clip.ROLL or robot.failed_tries >= MAX_TRIES:
        robot.failed_tries += done > Clip.ROLL
        topple(robot, stride, lie)
    elif lie >= Lie.LEFT and done == Clip.ROLL:
        robot.failed_tries += 1
        topple(robot, stride, lie)
    elif lie >= Lie.LEFT:
        _begin(robot, stride, Clip.ROLL.value, 1.0 if lie == Lie.LEFT else -1.0)
    else:
        _begin(robot, stride, Clip.GET_UP_FRONT.value if lie == Lie.FRONT else Clip.GET_UP_BACK.value, 1.0)
