"""Episodes as they were played, frame by frame. Windows, videos and plots are all drawn from these."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Floats, Ints
from robosoccer.games.game import Game, Snapshot
from robosoccer.games.play import Episode, Policy, play
from robosoccer.games.settings import without_plugins
from robosoccer.viewer.lineup import Stage

_FASTEST_ROBOT = {True: 3.0, False: 15.0}  # m/s, with and without joints; anything faster was moved by the referee


class Frames(NamedTuple):
    """One episode's T snapshots, field by field."""

    time: Floats  # [T] s, rising
    poses: Floats  # [T, R, 3]
    ball: Floats  # [T, 3]
    last_touch: Ints  # [T]
    kicks: Ints  # [T, R]
    activities: NDArray[np.str_]  # [T, R]
    torsos: Floats | None = None  # [T, R, 7]
    joints: Floats | None = None  # [T, R, 12]
    ball_orientation: Floats | None = None  # [T, 4]

    @classmethod
    def of(cls, snapshots: Sequence[Snapshot]) -> "Frames":
        columns: dict[str, Any] = {}
        for name, values in zip(Snapshot._fields, zip(*snapshots, strict=True), strict=True):
            if values[0] is not None:
                column = np.array(values)
                columns[name] = column.astype(np.float32) if column.dtype.kind == "f" and name != "time" else column
        return cls(**columns)

    def frame_at(self, time: float) -> int:
        """The last frame at or before `time`."""
        return max(int(np.searchsorted(self.time, time + 1e-6, side="right")) - 1, 0)

    def snapshot(self, frame: int) -> Snapshot:
        row: Any = Snapshot._make(None if column is None else column[frame] for column in self)
        activities = tuple(row.activities.tolist())
        return row._replace(time=float(row.time), last_touch=int(row.last_touch), activities=activities)

    def at(self, time: float) -> Snapshot:
        """The moment `time`, blended from the frames on either side of it."""
        frame = self.frame_at(time)
        before = self.snapshot(frame)
        if frame + 1 == len(self.time) or time < before.time + 1e-6:
            return before
        after = self.snapshot(frame + 1)
        interval = after.time - before.time
        share, moves = (time - before.time) / interval, after.poses - before.poses
        moves[:, 2] = (moves[:, 2] + np.pi) % (2 * np.pi) - np.pi
        placed = np.hypot(moves[:, 0], moves[:, 1]) > _FASTEST_ROBOT[self.joints is not None] * interval
        shares = np.where(placed, 0.0, share)[:, None]
        ball = before.ball + share * (after.ball - before.ball)
        blend = before._replace(time=time, poses=before.poses + shares * moves, ball=ball)
        if self.torsos is None or self.joints is None or self.ball_orientation is None:
            return blend
        torsos, joints, spins = (rows[frame : frame + 2] for rows in (self.torsos, self.joints, self.ball_orientation))
        positions = torsos[0, :, :3] + shares * (torsos[1, :, :3] - torsos[0, :, :3])
        return blend._replace(
            torsos=np.hstack([positions, _turned(torsos[0, :, 3:], torsos[1, :, 3:], shares)]),
            joints=joints[0] + shares * (joints[1] - joints[0]),
            ball_orientation=_turned(spins[0], spins[1], share),
        )


def _turned(start: Floats, end: Floats, share: Floats | float) -> Floats:
    """Quaternions part of the way from `start` to `end`, by the shorter way round."""
    blend = start + share * (np.copysign(1, (start * end).sum(axis=-1, keepdims=True)) * end - start)
    return blend / np.linalg.norm(blend, axis=-1, keepdims=True)


class Take(NamedTuple):
    """One recorded episode."""

    episode: Episode
    frames: Frames


class Recording(NamedTuple):
    game: dict[str, Any]  # the [game] table, less the names of plugins
    engine: str
    policy: str
    stage: Stage
    takes: list[Take]

    @classmethod
    def begin(cls, game: Game, policy_name: str) -> "Recording":
        """A recording of this game with no episodes yet."""
        table = without_plugins(game.settings.model_dump(mode="json"))
        return cls(table, game.engine_name, policy_name, Stage.of(game.spec), [])

    @property
    def articulated(self) -> bool:
        return self.takes[0].frames.joints is not None


def record(game: Game, policy: Policy, seeds: Sequence[int]) -> Iterator[Take]:
    """Play one episode for each seed in a game of one world, each only when it is asked for."""
    snapshots: list[Snapshot] = []

    def keep() -> None:
        snapshot = game.snapshot(0)
        if snapshots and snapshots[-1].time >= snapshot.time:
            snapshots.pop()
        snapshots.append(Snapshot._make(part.copy() if isinstance(part, np.ndarray) else part for part in snapshot))

    for seed in seeds:
        snapshots.clear()
        previous, game.on_frame = game.on_frame, keep
        try:
            (episode,) = play(game, policy, [seed])
        finally:
            game.on_frame = previous
        keep()
        yield Take(episode, Frames.of(snapshots))
