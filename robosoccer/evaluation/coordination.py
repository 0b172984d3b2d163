"""Whether the free kick's receiver anticipates the pass, or only reacts to it."""

import math
from statistics import fmean
from typing import NamedTuple

from robosoccer.games.game import Snapshot

_ATTACKERS = (0, 1)


class Reception(NamedTuple):
    """An episode's first completed pass. Its destination is where the ball lies as the receiver first touches it."""

    advance_m: float  # how much nearer the destination the receiver came between the start and the passer's kick
    gap_m: float  # how far from it the receiver still was at that kick
    wait_s: float  # from the kick to the receiver's touch


class PassWatcher:
    """Give it every frame of one world, and tell it when an episode ends."""

    def __init__(self) -> None:
        self.receptions: list[Reception] = []
        self.end_episode()

    def end_episode(self) -> None:
        self._first: Snapshot | None = None
        self._previous: Snapshot | None = None
        self._kicked: dict[int, Snapshot] = {}  # the moment of each attacker's latest kick
        self._received = False

    def see(self, frame: Snapshot) -> None:
        first, previous = self._first or frame, self._previous or frame
        self._first, self._previous = first, frame
        passer, receiver = previous.last_touch, frame.last_touch
        if not self._received and passer in self._kicked and receiver == 1 - passer:
            kick = self._kicked[passer]
            start, gap = (math.dist(moment.poses[receiver, :2], previous.ball[:2]) for moment in (first, kick))
            self.receptions.append(Reception(start - gap, gap, frame.time - kick.time))
            self._received = True
        self._kicked |= {robot: frame for robot in _ATTACKERS if frame.kicks[robot] > previous.kicks[robot]}

    def measures(self) -> dict[str, float]:
        """Means over the episodes that had a completed pass; nothing if none had."""
        if not self.receptions:
            return {}
        columns = zip(Reception._fields, zip(*self.receptions, strict=True), strict=True)
        return {f"receiver_{name}": fmean(values) for name, values in columns}
