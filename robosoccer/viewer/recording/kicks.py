"""The passes and shots in a recorded episode."""

from typing import Literal, NamedTuple

import numpy as np

from robosoccer.core import field
from robosoccer.viewer.lineup import Stage
from robosoccer.viewer.recording.takes import Frames

WIDE = 0.5  # m outside a post that still counts as a shot
_BLOCKED = 0.3  # m; after less than this the kicker's heading tells its aim better than the ball does


class Kick(NamedTuple):
    kind: Literal["pass", "shot"]
    robot: int
    start: int  # the last frame before the strike
    end: int  # the frame of the next kick, of another robot's touch, or the last one


def find_kicks(stage: Stage, frames: Frames) -> list[Kick]:
    """The learning side's kicks in order. A shot heads for the goal and reaches no teammate; the rest are passes."""
    strikes = np.argwhere(np.diff(frames.kicks.astype(int), axis=0) > 0).tolist()
    kicks = []
    for index, (start, robot) in enumerate(strikes):
        if robot >= stage.players:
            continue
        end, next_robot = strikes[index + 1] if index + 1 < len(strikes) else (len(frames.time) - 1, -1)
        touches = frames.last_touch[start : end + 1]
        others = np.flatnonzero((touches[1:] != touches[:-1]) & (touches[1:] != robot))
        if len(others):
            end, next_robot = start + 1 + int(others[0]), int(touches[others[0] + 1])
        received = next_robot != robot and 0 <= next_robot < stage.players
        (x, y), (dx, dy) = frames.ball[start, :2], frames.ball[end, :2] - frames.ball[start, :2]
        if np.hypot(dx, dy) < _BLOCKED:
            dx, dy = np.cos(frames.poses[start, robot, 2]), np.sin(frames.poses[start, robot, 2])
        at_goal = dx > 0 and abs(y + dy / dx * (stage.arena.length / 2 - x)) < field.POST_Y + WIDE
        shot = stage.arena.kind == "pitch" and at_goal and not received
        kicks.append(Kick("shot" if shot else "pass", robot, start, end))
    return kicks
