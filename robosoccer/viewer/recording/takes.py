"""Episodes as they were played, frame by frame. Windows, videos and plots are all drawn from these."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.text import settings_text
from robosoccer.games.game import Game, Snapshot
from robosoccer.games.play import Episode, Policy, finished_episode
from robosoccer.viewer.lineup import Lineup
from robosoccer.viewer.recording.decisions import Decisions


def placed(path: Floats, stride: float) -> Bools:
    """[T - 1, ...] whether the referee moved a thing between two frames of `path` [T, ..., 2 or more].

    What walks or rolls moves about as far in the frame before or the frame after, or else less than `stride` m.
    """
    steps = np.linalg.norm(np.diff(path[..., :2], axis=0), axis=-1)
    usual = np.zeros_like(steps)
    usual[1:] = steps[:-1]
    usual[:-1] = np.maximum(usual[:-1], steps[1:])
    return steps > stride + 2 * usual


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
    counts: Floats | None = None  # [T, C] the first side's
    beliefs: Floats | None = None  # [T, R, R + 1, 4]
    heads: Floats | None = None  # [T, R, 2]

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

    def goals(self, lineup: Lineup) -> dict[int, int]:
        """The side that scored, by the frame in which each goal of a match was counted."""
        if self.counts is None:
            return {}
        rises = np.argwhere(np.diff(self.counts[:, lineup.goal_columns], axis=0) > 0)
        return {frame + 1: side for frame, side in rises.tolist()}

    def at(self, time: float, stride: float = 0.3) -> Snapshot:
        """The moment `time`, blended from the frames on either side of it. What was `placed` does not slide."""
        frame = self.frame_at(time)
        before = self.snapshot(frame)
        if frame + 1 == len(self.time) or time < before.time + 1e-6:
            return before
        after = self.snapshot(frame + 1)
        interval = after.time - before.time
        share, moves = (time - before.time) / interval, after.poses - before.poses
        moves[:, 2] = (moves[:, 2] + np.pi) % (2 * np.pi) - np.pi
        around, step = slice(max(frame - 1, 0), frame + 3), min(frame, 1)
        shares = np.where(placed(self.poses[around], stride)[step], 0.0, share)[:, None]
        share *= not placed(self.ball[around], stride)[step]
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
    decisions: Decisions | None = None  # version 1 of the format has none


class Recording(NamedTuple):
    game: dict[str, Any]  # the [game] table, less the names of plugins
    engine: str
    policy: str
    lineup: Lineup
    takes: list[Take]
    against: str = ""  # the other side's policy, unless it is part of the game or was not recorded
    changed: Mapping[str, Any] = {}  # the settings that were not the defaults; plugins are named here, as text
    trained_with: Mapping[str, Any] = {}  # what the policy's training had instead, where that differs
    reward_terms: tuple[str, ...] = ()  # the names of the columns of `Decisions.terms`

    @property
    def articulated(self) -> bool:
        return self.takes[0].frames.joints is not None

    @property
    def teams(self) -> tuple[str, ...]:
        """The home and the away policy, without their game, folders or suffix."""
        paths = (
            PurePath(name.removesuffix(".safetensors").removesuffix("/policy")) for name in (self.policy, self.against)
        )
        return tuple(path.name for path in paths)[:: -1 if self.lineup.side else 1]

    def notes(self, but: str = "") -> list[str]:
        """Lines that say how this differs from the default game and from training, `but` for one setting."""
        lines = []
        for heading, table in (("settings", self.changed), ("trained with", self.trained_with)):
            if words := settings_text({key: value for key, value in table.items() if key != but}):
                lines.append(f"{heading}: {words}")
        return lines


def record(game: Game, policy: Policy, seeds: Iterable[int]) -> Iterator[Take]:
    """Play one episode for each seed in a game of one world, each only when it is asked for."""
    snapshots: list[Snapshot] = []

    def keep() -> None:
        snapshot = game.snapshot(0)
        # They are the first side's, which may count other things.
        if snapshot.counts is not None and len(snapshot.counts) != len(game.spec.counts):
            snapshot = snapshot._replace(counts=None)
        if snapshots and snapshots[-1].time >= snapshot.time:
            snapshots.pop()
        snapshots.append(Snapshot._make(part.copy() if isinstance(part, np.ndarray) else part for part in snapshot))

    policy.join(game)
    for seed in seeds:
        snapshots.clear()
        previous, game.on_frame = game.on_frame, keep
        try:
            episode, decisions = _play(game, policy, seed)
        finally:
            game.on_frame = previous
        keep()
        yield Take(episode, Frames.of(snapshots), decisions)


def _play(game: Game, policy: Policy, seed: int) -> tuple[Episode, Decisions]:
    turns, actions = [game.reset([0], [seed])], []
    policy.reset(np.array([0]), np.array([seed]))
    while turns[-1].deciding.any():
        given = policy.act(deepcopy(turns[-1]))  # a policy may write to its turn, and reuse its own array
        turns.append(game.step(given))
        actions.append(np.array(given))
    scripted = any(given.size == 0 for given in actions)
    episode = finished_episode(turns[-1], game.spec, 0, seed)
    return episode, Decisions.of(game.spec, turns, None if scripted else actions)
