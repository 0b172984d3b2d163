"""What is on show at each moment of a recording. Videos and the window both ask here."""

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.games.game import Snapshot
from robosoccer.viewer.recording.takes import Recording
from robosoccer.viewer.render.camera import Broadcast, Camera, Lens, overhead
from robosoccer.viewer.render.overlay import Caption, score_text

OUTCOME_TIME = 1.5  # s that an episode's last frame stays, with its outcome


class Director:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._tracked: tuple[int, str, Lens] | None = None
        self._track: Floats = np.zeros((0, 4))

    def moment(self, take: int, time: float, view: str, lens: Lens) -> tuple[Snapshot, Camera, Caption]:
        """`time` seconds into episode number `take`, through the camera named `view`."""
        recording, (episode, frames) = self._recording, self._recording.takes[take]
        snapshot, over = frames.at(time), bool(time >= frames.time[-1] - 1e-6)
        finished = [earlier.episode for earlier in recording.takes[: take + over]]
        caption = Caption(
            title=f"{recording.policy} \N{MIDDLE DOT} {recording.engine} \N{MIDDLE DOT} seed {episode.seed}",
            score=score_text(recording.stage, finished, snapshot),
            outcome=episode.outcome if over else "",
        )
        if view == "top" or not recording.articulated:
            return snapshot, overhead(recording.stage, lens), caption
        broadcast = Broadcast(recording.stage, lens)
        if self._tracked != (take, view, lens):
            self._tracked = (take, view, lens)
            if view == "still":
                self._track = broadcast.still(frames.poses, frames.ball).repeat(len(frames.time), axis=0)
            else:
                self._track = broadcast.track(frames.time, frames.poses, frames.ball)
        shot = np.array([np.interp(time, frames.time, column) for column in self._track.T])
        return snapshot, broadcast.camera(shot), caption
