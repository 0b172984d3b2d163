"""Training into a run folder, and resuming from one."""

import shlex
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.interrupts import Interrupts
from robosoccer.core.locks import locked
from robosoccer.core.progress import progress_bar
from robosoccer.core.settings import overridden, plain_key
from robosoccer.core.text import notice
from robosoccer.games.metrics import Metric
from robosoccer.games.provenance import UNKNOWN, Provenance, policy_hash, provenance_of
from robosoccer.learning import run_folder as runs
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.divergence import Diverged
from robosoccer.learning.loop import Training
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.run_writer import RunWriter
from robosoccer.policies.catalog import load_policy
from robosoccer.policies.learned import LearnedPolicy, read_policy

OnValidation = Callable[[MetricsRow], None]


def train(
    config: Config,
    out: str | Path,
    *,
    init: str | Path | LearnedPolicy | None = None,
    progress: bool = False,
    on_validation: OnValidation | None = None,
) -> runs.Run:
    """Train into the new or empty folder `out`, from scratch or from the learned policy `init`.

    An exception from `on_validation` stops the run and propagates. A run that diverges raises `Diverged`.
    """
    out = user_path(out)
    runs.refuse_if_used(out)
    start = load_policy(init) if isinstance(init, str | Path) else init
    if start is not None and not isinstance(start, LearnedPolicy):
        raise RobosoccerError(f"cannot start from {start.name}: it is scripted, so it has no weights")
    with ExitStack() as stack:
        training = Training(config, start, stack)  # before the folder, so that a mistake leaves nothing behind
        record = runs.RunRecord(
            seed=config.train.seed,
            versions=runs.versions(),
            provenance=run_provenance(config),
            metric=training.spec.metric,
        )
        stack.enter_context(locked(out, runs.FILES))
        runs.refuse_if_used(out)
        writer = RunWriter(out, training, record, notice if progress else warnings.warn)
        writer.begin()
        _run(training, writer, progress, on_validation)
        return runs.read_run(out)


def resume(
    out: str | Path,
    *,
    plugins: Mapping[str, str] = {},
    progress: bool = False,
    on_validation: OnValidation | None = None,
) -> runs.Run:
    """Finish the run in `out` exactly as if it had never stopped. A finished run is left as it is.

    If the simulator has changed since, its open episodes start again, and a warning says so.
    A name found in a folder is never imported, so a run with plugins needs them again, as in `Config.plugins`.
    Validations after the last checkpoint are repeated, and `on_validation` hears of them again.
    """
    out = user_path(out)
    if (run := runs.read_run(out)).finished:
        return run
    if {plain_key(key): name for key, name in plugins.items() if name} != run.plugins:
        needs = plugin_flags(run.plugins).strip() or "no plugins"
        raise RobosoccerError(f"{out} was trained with {needs}; resuming needs the same, given by you")
    config = load_config(overridden(run.config.to_table(), run.plugins))
    if (opponent := Path(config.game.against)).is_absolute() and not opponent.exists():
        raise RobosoccerError(
            f"{out} trains against {opponent}, which is not there now; give its new place in {out / runs.CONFIG}"
        )
    with locked(out, runs.FILES), ExitStack() as stack:
        if (run := runs.read_run(out)).finished:  # by the command that held the lock a moment ago
            return run
        provenance = run_provenance(config)
        changed = _changes(run, provenance)
        training = Training(config, read_policy(out / runs.INIT) if (out / runs.INIT).exists() else None, stack)
        writer = RunWriter(out, training, run.record, notice if progress else warnings.warn)
        if not writer.rewind(same_game=not changed):
            writer.checkpoint()  # first, so that no record of the new game stands beside episodes of the old one
            earlier = (*run.record.earlier, run.provenance) if training.counters.steps else ()
            writer.note(provenance=provenance, earlier=earlier)
            cause = " and ".join(changed) or "the processor or a library"
            writer.tell(f"{cause} changed since {out} stopped, so its open episodes start again")
        _run(training, writer, progress, on_validation)
        return runs.read_run(out)


def run_provenance(config: Config) -> Provenance:
    """What would make a run of this config now."""
    found = provenance_of(config.game, config.train.engine, config.plugins)
    hashes = [found.opponent, *(policy_hash(load_policy(name)) for name in config.fixed_teams)]
    return found.model_copy(update={"opponent": " ".join(filter(None, hashes))})


def _changes(run: runs.Run, now: Provenance) -> list[str]:
    """What has changed since the run stopped. An upgrade must not strand it; a user's files can be put back."""
    before = run.provenance
    known = {key: now.plugins.get(key, "") if source == UNKNOWN else source for key, source in before.plugins.items()}
    before = before.model_copy(update={"plugins": known})
    ours = {"simulator"} if getattr(run.config.game, "calibration", "") else {"simulator", "calibration"}
    if theirs := before.model_copy(update={name: getattr(now, name) for name in ours}).differences(now):
        raise RobosoccerError(
            f"cannot resume {run.folder}: {' and '.join(theirs)} changed since it began; put that back, or start a new "
            f"run from it with --init"
        )
    return before.differences(now)


def _run(training: Training, writer: RunWriter, progress: bool, on_validation: OnValidation | None) -> None:
    config, counters, metric = training.config, training.counters, training.spec.metric
    drawn, drawn_at = training.spent, 0.0
    bar = progress_bar("steps" if config.train.steps else "episodes", training.budget, progress, drawn)
    with _one_thread(), Interrupts() as interrupts, bar as advance:
        start = f", from step {counters.steps:,}" if counters.steps else ""
        advance(0, f"Training {config.game.name} on {config.train.engine} into {writer.folder}{start}")
        try:
            while True:
                if training.validation_due:
                    validation = training.validation()
                    interrupts.hold()
                    row = training.add_row(*validation)
                    writer.add_row()
                    interrupts.release()
                    advance(0, _row_text(row, metric))
                    if on_validation:
                        on_validation(row)
                if training.over:
                    break
                interrupts.hold()
                if writer.checkpoint_due:
                    writer.checkpoint()
                training.advance()
                interrupts.release()
                if time.monotonic() - drawn_at > 0.2:  # a step of one world can take less time than the bar
                    status = f"{metric.name} {metric.text(counters.recent_score)} in training"
                    advance(training.spent - drawn, status=status)
                    drawn, drawn_at = training.spent, time.monotonic()
            writer.checkpoint()
            writer.note(status="finished", test_score=training.test_score())
        except KeyboardInterrupt:
            if not interrupts.held:  # otherwise a step is half done, and the last checkpoint has to serve
                writer.checkpoint()
            again = f"--resume {shlex.quote(str(writer.folder))}{plugin_flags(config.plugins)}"
            raise KeyboardInterrupt(f"interrupted; continue with: robosoccer train {again}") from None
        except Diverged as error:
            writer.note(status="diverged")
            where = f"after {counters.steps:,} steps; {writer.folder} keeps the last good checkpoint"
            raise Diverged(f"{error} ({where})") from None


def _row_text(row: MetricsRow, metric: Metric) -> str:
    counts = f"{row.steps:>11,} steps {row.episodes:>9,} episodes"
    return f"{counts}   validation {metric.name} {metric.text(row.validation_score)}"


@contextmanager
def _one_thread() -> Iterator[None]:
    """These networks are too small to gain from threads, and the thread count can change the order of a sum."""
    import torch
    from threadpoolctl import threadpool_limits

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        torch.set_num_threads(threads)


def plugin_flags(plugins: Mapping[str, str]) -> str:
    return "".join(f" --{key} {name}" for key, name in plugins.items())
