"""What is on show at each moment of a recording, or of a game that is being played. Videos and the window ask here."""

import numpy as np

from robosoccer.core.arrays import Floats
from robosoccer.games.game import Snapshot
from robosoccer.games.play import score
from robosoccer.viewer.lineup import Lineup, counts_text
from robosoccer.viewer.recording.takes import Recording
from robosoccer.viewer.render.camera import BroadcastCamera, Camera, Lens, LiveCamera, overhead
from robosoccer.viewer.render.markers import DIVES
from robosoccer.viewer.render.overlay import Caption

BANNER_TIME = 1.5  # s that the picture holds at a goal, and at an episode's end


def holds(recording: Recording, take: int) -> list[float]:
    """The times at which an episode's picture holds under a banner, in order. The last is its end."""
    frames = recording.takes[take].frames
    return sorted({float(frames.time[frame]) for frame in (*frames.goals(recording.lineup), -1)})


def _before_dives(snapshot: Snapshot, headings: Floats) -> Snapshot:
    """A diver turns onto its front in the air, so its marker lies to the side of where it faced before: `headings`."""
    poses = snapshot.poses.copy()
    poses[:, 2] = np.where([word in DIVES for word in snapshot.activities], headings, poses[:, 2])
    return snapshot._replace(poses=poses)


class Timeline:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._tracked: tuple[int, str, Lens] | None = None
        self._track: Floats = np.zeros((0, 4))

    def moment(self, take: int, time: float, view: str, lens: Lens) -> tuple[Snapshot, Camera, Caption]:
        """`time` seconds into episode number `take`, through the camera named `view`."""
        recording, frames = self._recording, self._recording.takes[take].frames
        snapshot, frame = frames.at(time, recording.lineup.stride), frames.frame_at(time)
        if not recording.articulated and {*DIVES} & {*snapshot.activities}:
            since = np.isin(frames.activities[frame::-1], DIVES).argmin(axis=0)  # frames, for each robot
            snapshot = _before_dives(snapshot, frames.poses[frame - since, range(len(since)), 2])
        caption = self._caption(take, snapshot)
        if view == "top":
            return snapshot, overhead(recording.lineup, lens), caption
        broadcast = BroadcastCamera(recording.lineup, lens, recording.articulated)
        if self._tracked != (take, view, lens):
            self._tracked = (take, view, lens)
            if view == "still":
                self._track = broadcast.still(frames.poses, frames.ball).repeat(len(frames.time), axis=0)
            else:
                self._track = broadcast.track(frames.time, frames.poses, frames.ball)
        near = slice(frame, frame + (1 if broadcast.cuts(frames.ball[frame : frame + 2]).any() else 2))
        shot = np.array([np.interp(time, frames.time[near], column) for column in self._track[near].T])
        return snapshot, broadcast.camera(shot), caption

    def _caption(self, take: int, snapshot: Snapshot) -> Caption:
        recording, lineup = self._recording, self._recording.lineup
        episode, frames, _ = recording.takes[take]
        frame = frames.frame_at(snapshot.time)
        over, metric = frame == len(frames.time) - 1, lineup.metric
        caption = Caption(outcome=episode.outcome if over else "")
        title = f"{recording.engine} \N{MIDDLE DOT} seed {episode.seed}"
        if lineup.goal_columns:  # the scoreboard names the teams
            scorer = frames.goals(lineup).get(frame) if abs(snapshot.time - frames.time[frame]) < 1e-6 else None
            return caption._replace(
                title=(title, *recording.notes(but="against")), teams=recording.teams, scorer=scorer
            )
        tallies = (
            {} if snapshot.counts is None or lineup.side else dict(zip(lineup.counts, snapshot.counts, strict=True))
        )
        kicks = np.split(snapshot.kicks, [lineup.home_robots])[lineup.side].sum()
        text = counts_text({name: tallies[name] for name in metric.of if name in tallies} or {"kicks": kicks})
        if finished := [earlier.episode for earlier in recording.takes[: take + over]]:
            text += f"   {metric.name} {metric.text(score(finished, metric), 1 if metric.unit == 's' else 2)}"
        return caption._replace(title=(f"{recording.policy} \N{MIDDLE DOT} {title}", *recording.notes()), score=text)


class LiveTimeline:
    """For snapshots as they come. The picture cannot hold at a goal, so the banner stays while play goes on."""

    def __init__(self, lineup: Lineup) -> None:
        self._lineup, self._camera = lineup, LiveCamera(lineup)
        self._goals: Floats = np.zeros(len(lineup.goal_columns))
        self._scorer, self._scored_at = 0, np.inf
        self._headings: Floats = np.zeros(lineup.robots)

    def moment(self, snapshot: Snapshot, outcome: str, lens: Lens) -> tuple[Snapshot, Camera, Caption]:
        snapshot = _before_dives(snapshot, self._headings)
        self._headings = snapshot.poses[:, 2]
        goals = self._goals if snapshot.counts is None else snapshot.counts[self._lineup.goal_columns]
        if (goals != self._goals).any():
            rise = goals - self._goals
            self._scorer, self._scored_at = int(rise.argmax()), snapshot.time if rise.min() >= 0 else np.inf
        self._goals, recent = goals, 0 <= snapshot.time - self._scored_at < BANNER_TIME
        caption = Caption(outcome=outcome, scorer=self._scorer if recent else None)
        return snapshot, self._camera.follow(snapshot, lens), caption
