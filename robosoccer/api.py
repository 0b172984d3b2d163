"""`train` and `watch` as the commands and `robosoccer.NAME` offer them. The other commands need no such layer."""

from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.settings import checked, overridden
from robosoccer.games.play import Episode, Policy
from robosoccer.games.settings import GameSettings
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.metrics import MetricsRow

if TYPE_CHECKING:
    from robosoccer.learning.run_folder import Run
    from robosoccer.policies.learned import LearnedPolicy
    from robosoccer.viewer.recording.takes import Recording


def train(
    config: str | Path | Mapping[str, Any] | Config,
    out: str | Path | None = None,
    *,
    seed: int | None = None,
    steps: int | None = None,
    engine: str | None = None,
    init: "str | Path | LearnedPolicy | None" = None,
    against: str | Path | None = None,
    overrides: Mapping[str, Any] = {},
    progress: bool = False,
    on_validation: Callable[[MetricsRow], None] | None = None,
) -> "Run":
    """Train a team from a preset, a TOML file or a table, into the new folder `out` or a fresh one under runs/.

    `overrides` such as {"game.defender": False} change single settings. `init` is a learned policy to start from.
    `against` is the frozen policy of the other side, so naming an attack trains a defence.
    `on_validation` hears of each row of metrics; an exception from it stops the run, which `resume` can finish.
    """
    changes = overridden({}, overrides)
    for key, value in {
        "train.seed": seed,
        "train.steps": steps,
        "train.engine": engine,
        "game.against": against,
    }.items():
        section, _, name = key.partition(".")
        if value is not None:
            if isinstance(given := changes.get(section), Mapping) and given.get(name, value) != value:
                raise RobosoccerError(f"{name} and {key} disagree")
            changes = overridden(changes, {key: value})
    chosen = load_config(config, changes)

    from robosoccer.learning import trainer

    label = Path(config).stem if isinstance(config, str | Path) else chosen.team.wrapper
    folder = user_path(out) if out else _fresh_folder(f"{chosen.game.name}-{label.lower()}")
    try:
        return trainer.train(chosen, folder, init=init, progress=progress, on_validation=on_validation)
    finally:
        if not out and not any(folder.iterdir()):
            folder.rmdir()


def _fresh_folder(name: str) -> Path:
    """Making the folder is what claims it, so runs that start together get one each."""
    Path("runs").mkdir(exist_ok=True)
    for number in count(1):
        folder = Path("runs", f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def watch(
    source: "str | Path | Policy | Recording",
    *,
    video: str | Path | None = None,
    record: str | Path | None = None,
    plot: str | Path | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    engine: str | None = None,
    game: str | GameSettings | Mapping[str, Any] | None = None,
    progress: bool = False,
    on_episode: Callable[[Episode], None] | None = None,
    **presentation: Any,
) -> "Recording":
    """Play a policy or a recording into the files that are named or, with none, in a window.

    `source` and `game` are as for `evaluate`. The other keywords are `size`, `fps`, `speed` and `camera`.
    """
    from robosoccer.policies.catalog import load_policy
    from robosoccer.viewer import watch as viewer
    from robosoccer.viewer.recording.storage import meant_as_recording
    from robosoccer.viewer.recording.takes import Recording
    from robosoccer.viewer.video import Presentation

    options: dict[str, Any] = {"video": video, "record": record, "plot": plot, "episodes": episodes}
    options |= {"presentation": checked(Presentation, presentation), "progress": progress}
    if isinstance(source, str | Path) and not meant_as_recording(user_path(source)):
        source = load_policy(source)
    if not isinstance(source, str | Path | Recording):
        from robosoccer.evaluation.evaluate import settings_for

        settings = settings_for(source, game)
        return viewer.watch(source, settings, engine=engine, seed=seed or 0, on_episode=on_episode, **options)
    if engine or game:
        raise RobosoccerError("a recording has been played already, so --engine and --game.KEY do not apply")
    recording = viewer.replay(source, seed=seed, **options)
    if on_episode:
        for take in recording.takes:
            on_episode(take.episode)
    return recording
