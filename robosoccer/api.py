"""`train` and `watch` as the commands and `robosoccer.NAME` offer them. The other commands need no such layer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.interrupts import Interrupts
from robosoccer.core.settings import checked, overridden
from robosoccer.games.game import Game
from robosoccer.games.play import Episode, Policy
from robosoccer.games.registry import engine_for
from robosoccer.games.settings import GameSettings, without_plugins
from robosoccer.jobs.training import with_shorthands
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.run_folder import Run

if TYPE_CHECKING:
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
    against: str | Path | Sequence[str | Path] | None = None,
    overrides: Mapping[str, Any] = {},
    progress: bool = False,
    on_validation: Callable[[MetricsRow], None] | None = None,
) -> Run:
    """Train a team from a preset, a TOML file or a table, into the new folder `out` or a fresh one under runs/.

    `overrides` such as {"game.defender": False} change single settings. `init` is a learned policy to start from.
    `against` is the frozen policy of the other side, so naming an attack trains a defence. Several make a pool.
    `on_validation` hears of each row of metrics; an exception from it stops the run, which `resume` can finish.
    """
    opponents = [] if against is None else [against] if isinstance(against, str | Path) else list(against)
    pool = opponents if opponents[1:] else None
    shorthands: dict[str, Any] = {"train.seed": seed, "train.steps": steps, "train.engine": engine}
    shorthands |= {"game.against": opponents[0] if opponents else None, "pool.opponents": pool}
    changes = with_shorthands(overrides, shorthands)
    if pool:  # so that the kept weights are the best against them all
        changes = overridden({"train": {"validation_against": pool}}, changes)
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
    save_scene: str | Path | None = None,
    at: float | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    outcome: str | None = None,
    engine: str | None = None,
    game: str | GameSettings | Mapping[str, Any] | None = None,
    against: str | Path | Policy | None = None,
    progress: bool = False,
    on_start: "Callable[[Recording], None] | None" = None,
    on_episode: Callable[[Episode], None] | None = None,
    **presentation: Any,
) -> "Recording":
    """Play a policy or a recording into the files that are named or, with none, in a window.

    `source`, `game` and `against` are as for `evaluate`. `outcome`, such as "lost", skips the episodes that end in
    another way. The other keywords are `size`, `fps`, `speed`, `camera` and `beliefs`.
    `save_scene` writes the moment `at` so many seconds as a scene.
    `on_start` hears what is to be played, as a recording with no episodes yet.
    """
    from robosoccer.policies.catalog import load_policy
    from robosoccer.viewer import watch as viewer
    from robosoccer.viewer.outputs import Presentation, Viewing
    from robosoccer.viewer.recording.storage import meant_as_recording
    from robosoccer.viewer.recording.takes import Recording

    checked(Presentation, presentation := {name: value for name, value in presentation.items() if value is not None})
    files, chosen = {"video": video, "record": record, "plot": plot}, {"episodes": episodes, "seed": seed}
    viewing = checked(Viewing, files | chosen | {"outcome": outcome, "save_scene": save_scene, "at": at} | presentation)
    if isinstance(source, str | Path):
        source = user_path(source) if meant_as_recording(user_path(source)) else load_policy(source)
    if not isinstance(source, Path | Recording):
        takes, count = viewer.played(*_game_to_watch(source, game, against, engine), source, viewing, progress)
    elif game or against is not None or engine is not None:
        raise RobosoccerError("a recording has been played already, so --engine, --against and --game.KEY do not apply")
    else:
        takes, count = viewer.recorded(source, viewing)
    with Interrupts():
        return viewer.show(takes, count, viewing, progress, on_start, on_episode)


def _game_to_watch(
    policy: Policy, game: Any, against: str | Path | Policy | None, engine: str | None
) -> "tuple[Callable[[], Game], Callable[[Game], Recording]]":
    """How to open the game, and how to begin its recording once it is open."""
    from robosoccer.evaluation.matchup import described, name_of, opponent_object, settings_for
    from robosoccer.games.catalog import make_game
    from robosoccer.viewer.lineup import Lineup
    from robosoccer.viewer.recording.takes import Recording

    settings = settings_for(policy, game, against)
    opponent = opponent_object(policy, against)

    def begin(opened: Game) -> Recording:
        table, changed, trained = described(policy, opened.settings, opponent)
        lineup, other = Lineup.of(opened.spec), table.get("opponents") or table["against"]
        empty = Recording(without_plugins(table), opened.engine_name, name_of(policy), lineup, [], other, changed)
        return empty._replace(trained_with=trained, reward_terms=opened.spec.reward_terms)

    return partial(make_game, settings, engine_for(settings, engine), against=opponent), begin
