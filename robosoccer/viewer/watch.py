"""Watching a policy or a recording: in the window, or through the files that are asked for."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.games.catalog import make_game
from robosoccer.games.game import MAX_SEED
from robosoccer.games.play import Episode, Policy
from robosoccer.games.registry import engine_for
from robosoccer.games.settings import GameSettings
from robosoccer.viewer.outputs import check_recording_path
from robosoccer.viewer.playback import Playback, play_in_window
from robosoccer.viewer.progress import tracked
from robosoccer.viewer.recording.storage import load_recording, save_recording
from robosoccer.viewer.recording.takes import Recording, Take
from robosoccer.viewer.recording.takes import record as record_takes
from robosoccer.viewer.video import Presentation, video_format, write_video
from robosoccer.viewer.window import SIZE, Window

MAX_EPISODES = 1000  # they are all kept in memory


class _Files(NamedTuple):
    video: Path | None
    record: Path | None
    plot: Path | None

    @classmethod
    def of(cls, *names: str | Path | None) -> "_Files":
        return cls._make(None if name is None else user_path(name) for name in names)

    def check(self, presentation: Presentation, episodes: int) -> None:
        if self.video:
            video_format(self.video, presentation)
        elif presentation.fps:
            raise RobosoccerError("fps is a video's frame rate, but no video was asked for")
        if self.record:
            check_recording_path(self.record)
        if self.plot:
            from robosoccer.viewer.plot import check_plot  # matplotlib is slow to import

            check_plot(self.plot, episodes)

    def write(self, recording: Recording, presentation: Presentation, progress: bool) -> None:
        if self.record:
            save_recording(recording, self.record)
        if self.plot:
            from robosoccer.viewer.plot import write_plot

            write_plot(recording, self.plot)
        if self.video:
            write_video(recording, self.video, presentation, progress)


def watch(
    policy: Policy,
    settings: GameSettings,
    *,
    engine: str | None = None,
    seed: int = 0,
    episodes: int | None = None,
    video: str | Path | None = None,
    record: str | Path | None = None,
    plot: str | Path | None = None,
    presentation: Presentation | None = None,
    progress: bool = False,
    on_episode: Callable[[Episode], None] | None = None,
) -> Recording:
    """Play episodes from `seed` upwards, and write the files that are named or, with none, show them in the window.

    By default files hold one episode, and the window goes on until it is closed.
    """
    files, shown = _Files.of(video, record, plot), presentation or Presentation()
    count = _checked_count(episodes) or (1 if any(files) else MAX_EPISODES)
    if not 0 <= seed <= MAX_SEED - (episodes or 1) + 1:
        raise RobosoccerError(f"seeds must be from 0 to {MAX_SEED}, got {seed}")
    engine = engine_for(settings, engine)
    files.check(shown, count)
    with ExitStack() as stack:
        window = None if any(files) else stack.enter_context(closing(Window(shown.size or SIZE)))
        game = stack.enter_context(closing(make_game(settings, engine)))
        recording = Recording.begin(game, getattr(policy, "name", type(policy).__name__))

        def takes() -> Iterator[Take]:
            for take in record_takes(game, policy, range(seed, min(seed + count, MAX_SEED + 1))):
                if on_episode:
                    on_episode(take.episode)
                yield take

        if window:
            recording.takes.append(next(more := takes()))
            play_in_window(window, Playback(recording, more, shown.speed, shown.camera), episodes is not None)
        else:
            recording.takes.extend(tracked(takes(), count, "Playing", progress))
    files.write(recording, shown, progress)
    return recording


def replay(
    source: Recording | str | Path,
    *,
    seed: int | None = None,
    episodes: int | None = None,
    video: str | Path | None = None,
    record: str | Path | None = None,
    plot: str | Path | None = None,
    presentation: Presentation | None = None,
    progress: bool = False,
) -> Recording:
    """As `watch`, for episodes that were recorded: by default all of them, else `episodes` from the one with `seed`."""
    files, shown = _Files.of(video, record, plot), presentation or Presentation()
    if not isinstance(source, Recording):
        path = user_path(source)
        source = load_recording(path)
        if files.record and files.record.exists() and files.record.samefile(path):
            raise RobosoccerError(f"{path} is the recording being read; choose another name")
    seeds = [take.episode.seed for take in source.takes]
    if seed is not None and seed not in seeds:
        raise RobosoccerError(f"the recording has no seed {seed}; its seeds run from {min(seeds)} to {max(seeds)}")
    takes = source.takes[0 if seed is None else seeds.index(seed) :]
    if (_checked_count(episodes) or 0) > len(takes):
        raise RobosoccerError(f"the recording has only {len(takes)} of the {episodes} episodes asked for")
    recording = source._replace(takes=takes[:episodes])
    files.check(shown, len(recording.takes))
    if not any(files):
        with closing(Window(shown.size or SIZE)) as window:
            play_in_window(window, Playback(recording, iter(()), shown.speed, shown.camera), episodes is not None)
    files.write(recording, shown, progress)
    return recording


def _checked_count(episodes: int | None) -> int | None:
    if episodes is not None and not 1 <= episodes <= MAX_EPISODES:
        raise RobosoccerError(f"episodes must be from 1 to {MAX_EPISODES}, got {episodes}")
    return episodes
