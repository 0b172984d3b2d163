"""Watching a policy or a recording: in the window, or through the files that are asked for."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from robosoccer.core.errors import RobosoccerError, brief
from robosoccer.core.progress import progress_bar
from robosoccer.games.game import CAUSES, ENDINGS, MAX_SEED, Game
from robosoccer.games.play import MATCH_RESULTS, Episode, Policy
from robosoccer.games.settings import NaoGameSettings
from robosoccer.viewer.lineup import Lineup, counts_text
from robosoccer.viewer.outputs import MAX_EPISODES, Viewing
from robosoccer.viewer.playback import Playback, play_in_window
from robosoccer.viewer.recording.moments import save_scene
from robosoccer.viewer.recording.storage import load_recording, save_recording
from robosoccer.viewer.recording.takes import Recording, Take, record
from robosoccer.viewer.video import find_ffmpeg, video_format, write_video
from robosoccer.viewer.window import SIZE, Window

# Inside the block: a recording with no episodes yet, and the episodes, each played only when it is asked for.
Source: TypeAlias = AbstractContextManager[tuple[Recording, Iterator[Take]]]
MAX_SKIPPED = 1000  # episodes in a row, in the search for an outcome


def played(
    open_game: Callable[[], Game], begin: Callable[[Game], Recording], policy: Policy, viewing: Viewing, progress: bool
) -> tuple[Source, int]:
    """New episodes, and how many. By default files hold one, and the window goes on until it is closed."""
    count, first = viewing.episodes or (1 if viewing.files else MAX_EPISODES), viewing.seed or 0
    if first + (viewing.episodes or 1) - 1 > MAX_SEED:
        raise RobosoccerError(f"seeds must be from 0 to {MAX_SEED}")

    @contextmanager
    def source() -> Iterator[tuple[Recording, Iterator[Take]]]:
        with closing(open_game()) as game:
            policy.join(game)  # a policy that cannot play it is refused before anything is announced
            recording, takes = begin(game), record(game, policy, range(first, MAX_SEED + 1))
            if viewing.outcome is not None:
                _check_outcome(viewing.outcome, recording.lineup, (*(game.spec.outcomes or ENDINGS), *game.spec.causes))
                takes = _ending_in(viewing.outcome, takes, progress)
            yield recording, islice(takes, count)

    return source(), count


def _check_outcome(outcome: str, lineup: Lineup, endings: Sequence[str] = (*ENDINGS, *CAUSES)) -> None:
    possible = MATCH_RESULTS if lineup.goal_columns else endings
    if outcome not in possible:
        raise RobosoccerError(f"this game has no outcome {brief(outcome)}; choose from {', '.join(possible)}")


def _ending_in(outcome: str, takes: Iterator[Take], progress: bool) -> Iterator[Take]:
    while True:
        seen: Counter[str] = Counter()
        with progress_bar("skipped", MAX_SKIPPED, progress) as advance:
            for take in islice(takes, MAX_SKIPPED):
                if take.episode.ends_in(outcome):
                    break
                seen[take.episode.result] += 1
                advance()
            else:
                raise RobosoccerError(
                    f"no episode has the outcome {outcome} among {seen.total()} in a row ({counts_text(seen)}); "
                    "`evaluate` tries more, and lists the seeds of each outcome"
                )
        yield take


def recorded(recording: Recording | Path, viewing: Viewing) -> tuple[Source, int]:
    """Recorded episodes, and how many. By default all of them, else `episodes` from the one with `seed`."""
    if isinstance(recording, Path):
        path, recording = recording, load_recording(recording)
        if viewing.record and viewing.record.exists() and viewing.record.samefile(path):
            raise RobosoccerError(f"{path} is the recording being read; choose another name")
    seed, seeds = viewing.seed, [take.episode.seed for take in recording.takes]
    if seed is not None and seed not in seeds:
        raise RobosoccerError(f"the recording has no seed {seed}; its seeds run from {min(seeds)} to {max(seeds)}")
    takes = recording.takes[0 if seed is None else seeds.index(seed) :]
    if viewing.outcome is not None:
        _check_outcome(viewing.outcome, recording.lineup)
        seen = Counter(take.episode.result for take in takes)
        if not (takes := [take for take in takes if take.episode.ends_in(viewing.outcome)]):
            raise RobosoccerError(f"no recorded episode has the outcome {viewing.outcome} ({counts_text(seen)})")
    if (viewing.episodes or 0) > len(takes):
        raise RobosoccerError(f"the recording has only {len(takes)} of the {viewing.episodes} episodes asked for")
    takes = takes[: viewing.episodes or (1 if viewing.save_scene else None)]
    return nullcontext((recording._replace(takes=[]), iter(takes))), len(takes)


def _check_fit(recording: Recording, viewing: Viewing) -> None:
    if viewing.save_scene and recording.engine not in NaoGameSettings.engines:
        raise RobosoccerError("only the games of NAOs have scenes")
    if viewing.beliefs is None:
        return
    if recording.game.get("senses") != "nao":
        raise RobosoccerError("--beliefs needs --game.senses nao, in a game of NAOs")
    if viewing.beliefs >= recording.lineup.robots:
        raise RobosoccerError(f"--beliefs counts robots from 0, and there are only {recording.lineup.robots}")


def show(
    source: Source,
    count: int,
    viewing: Viewing,
    progress: bool = False,
    on_start: Callable[[Recording], None] | None = None,
    on_episode: Callable[[Episode], None] | None = None,
) -> Recording:
    """Write the files that `viewing` names or, with none, open the window. Returns the episodes that were shown."""
    viewing.check(count)
    if viewing.video:
        video_format(viewing.video, viewing)
        find_ffmpeg()

    def announced(take: Take) -> Take:
        if on_episode:
            on_episode(take.episode)
        return take

    opened = nullcontext() if viewing.files else closing(Window(viewing.size or SIZE))
    with opened as window, source as (recording, takes):
        _check_fit(recording, viewing)
        if on_start:
            on_start(recording)
        more = map(announced, takes)
        if window:
            recording.takes.append(next(more))
            playback = Playback(recording, more, viewing.speed, viewing.view(recording.articulated))
            play_in_window(window, playback, close_at_end=viewing.episodes is not None, beliefs=viewing.beliefs)
        else:
            with progress_bar("episodes", count, progress) as advance:
                for take in more:
                    recording.takes.append(take)
                    advance()
    if viewing.record:
        save_recording(recording, viewing.record)
    if viewing.plot:
        from robosoccer.viewer.plots.figure import write_plot  # matplotlib is slow to import

        write_plot(recording, viewing.plot)
    if viewing.video:
        write_video(recording, viewing.video, viewing, progress)
    if viewing.save_scene:  # last, since its moment may turn out not to exist
        save_scene(recording, viewing.at or 0.0, viewing.save_scene)
    return recording
