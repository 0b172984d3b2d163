"""The passes and shots in a recorded episode."""

from typing import Literal, NamedTuple

import numpy as np

from robosoccer.core import field
from robosoccer.viewer.lineup import Lineup
from robosoccer.viewer.recording.takes import Frames, placed

WIDE = 0.5  # m outside a post that still counts as a shot
_BLOCKED = 0.3  # m; after less than this the kicker's heading tells its aim better than the ball does


class Kick(NamedTuple):
    kind: Literal["pass", "shot"]
    robot: int
    start: int  # the last frame before the strike
    end: int  # the frame of the next kick, of another robot's touch, or the last before a restart or the end


def find_kicks(lineup: Lineup, frames: Frames) -> list[Kick]:
    """Kicks in order. A shot heads for the goal and reaches no teammate; the rest are passes.

    With two goals they are both sides', but only the passes that arrive and the shots that get near the goal, since
    dribbling would hide those. Otherwise they are the first side's.
    """
    strikes = np.argwhere(np.diff(frames.kicks.astype(int), axis=0) > 0).tolist()
    restarts = np.append(np.flatnonzero(placed(frames.ball, lineup.stride)), len(frames.time) - 1)
    kicks, match = [], lineup.arena.both_goals
    for index, (start, robot) in enumerate(strikes):
        side, stop = lineup.side_of(robot), int(restarts[restarts > start][0])
        if side and not match:
            continue
        end, next_robot = min([*strikes[index + 1 : index + 2], [stop, -1]], key=lambda event: event[0])
        touches = frames.last_touch[start : end + 1]
        others = np.flatnonzero((touches[1:] != touches[:-1]) & (touches[1:] != robot))
        if len(others):
            end, next_robot = start + 1 + int(others[0]), int(touches[others[0] + 1])
        received = next_robot not in (robot, -1) and lineup.side_of(next_robot) == side
        (x, y), (dx, dy) = frames.ball[start, :2], frames.ball[end, :2] - frames.ball[start, :2]
        stopped_at = x + dx
        if np.hypot(dx, dy) < _BLOCKED:
            dx, dy = np.cos(frames.poses[start, robot, 2]), np.sin(frames.poses[start, robot, 2])
        shot = not received and any(
            dx * goal > 0
            and abs(y + dy / dx * (goal - x)) < field.POST_Y + WIDE
            and (not match or (next_robot != robot and abs(goal - stopped_at) < field.PENALTY_MARK_DISTANCE))
            for goal in lineup.arena.goal_lines[side : side + 1]
        )
        if shot or received or not match:
            kicks.append(Kick("shot" if shot else "pass", robot, start, end))
    return kicks
