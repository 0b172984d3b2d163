"""Training into a run folder, and resuming from one."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path
from robosoccer.core.interrupts import Interrupts
from robosoccer.core.locks import locked
from robosoccer.games.provenance import provenance_of
from robosoccer.learning import run_folder as runs
from robosoccer.learning.config import Config, load_config
from robosoccer.learning.learners.learner import Diverged
from robosoccer.learning.loop import Training
from robosoccer.learning.metrics import MetricsRow
from robosoccer.learning.progress import ProgressBar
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
    out = Path(out)
    runs.refuse_if_used(out)
    start = load_policy(init) if isinstance(init, str | Path) else init
    if start is not None and not isinstance(start, LearnedPolicy):
        raise RobosoccerError(f"cannot start from {start.name}: it is scripted, so it has no weights")
    with ExitStack() as stack:
        training = Training(config, start, stack)  # before the folder, so that a mistake leaves nothing behind
        stack.enter_context(locked(out, runs.FILES))
        runs.refuse_if_used(out)
        writer = RunWriter(
            out,
            training,
            runs.RunRecord(
                seed=config.train.seed,
                versions=runs.versions(),
                provenance=provenance_of(config.game, config.train.engine),
                metric=training.game.spec.metric,
            ),
        )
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

    A name found in a folder is never imported, so a run with plugins needs them again, as in `Config.plugins`.
    Validations after the last checkpoint are repeated, and `on_validation` hears of them again.
    """
    out = user_path(out)
    if (run := runs.read_run(out)).finished:
        return run
    config = load_config(run.config, plugins)
    if config.plugins != run.plugins:
        needs = _flags(run.plugins).strip() or "no plugins"
        raise RobosoccerError(f"{out} was trained with {needs}; resuming needs the same, given by you")
    with locked(out, runs.FILES), ExitStack() as stack:
        if (run := runs.read_run(out)).finished:  # by the command that held the lock a moment ago
            return run
        training = Training(config, read_policy(out / runs.INIT) if (out / runs.INIT).exists() else None, stack)
        writer = RunWriter(out, training, run.record)
        writer.rewind()
        _run(training, writer, progress, on_validation)
        return runs.read_run(out)


def _run(training: Training, writer: RunWriter, progress: bool, on_validation: OnValidation | None) -> None:
    with _one_thread(), Interrupts() as interrupts, ProgressBar(training, progress) as bar:
        bar.announce(writer.folder)
        try:
            while True:
                if training.validation_due:
                    validation = training.validation()
                    interrupts.hold()
                    row = training.add_row(*validation)
                    writer.add_row()
                    interrupts.release()
                    bar.show(row)
                    if on_validation:
                        on_validation(row)
                if training.over:
                    break
                interrupts.hold()
                if writer.checkpoint_due:
                    writer.checkpoint()
                training.advance()
                interrupts.release()
                bar.update()
            writer.checkpoint()
            writer.note(status="finished", test_score=training.test_score())
        except KeyboardInterrupt:
            if not interrupts.held:  # otherwise a step is half done, and the last checkpoint has to serve
                writer.checkpoint()
            again = f"robosoccer train --resume {shlex.quote(str(writer.folder))}{_flags(training.config.plugins)}"
            raise KeyboardInterrupt(f"interrupted; continue with: {again}") from None
        except Diverged as error:
            writer.note(status="diverged")
            where = f"after {training.tally.steps:,} steps; {writer.folder} keeps the last good checkpoint"
            raise Diverged(f"{error} ({where})") from None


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


def _flags(plugins: Mapping[str, str]) -> str:
    return "".join(f" --{key} {name}" for key, name in plugins.items())
