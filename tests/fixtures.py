import errno
import itertools
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from robosoccer.cli.main import main
from robosoccer.core.records import write_record
from robosoccer.experiments.design import read_design
from robosoccer.experiments.results import Score, latest_score, read_experiment, run_folder
from robosoccer.games.provenance import first_release
from robosoccer.learning import run_folder as runs
from robosoccer.learning.config import load_config
from robosoccer.learning.metrics import MetricsRow, to_csv


def _wait_for(condition, timeout=240.0):
    deadline = time.monotonic() + timeout
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def _gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="session")
def wait_for():
    """Poll a function until it gives something true, and return that."""
    return _wait_for


@pytest.fixture(scope="session")
def wait_until_gone():
    return lambda processes: _wait_for(lambda: all(map(_gone, processes)), 60.0)


@pytest.fixture
def launch():
    """Start `python WORDS...` in its own process group, and see that it has ended when the test has."""
    started = []

    def start(*words, **options):
        # A suite run in the background ignores Ctrl-C, and its children would inherit that.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen([sys.executable, *map(str, words)], start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def dask_cluster(launch, tmp_path):
    """Start a real scheduler and `count` worker processes on 127.0.0.1; give its address and the workers."""

    def start(count):
        from distributed import Client

        contact = tmp_path / "scheduler.json"
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        common += ["--scheduler-file", contact]
        quiet = {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
        launch("-m", "dask", "scheduler", "--port", 0, *common, **quiet)
        _wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        own = ["--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
        workers = [launch("-m", "dask", "worker", *own, *common, **quiet) for _ in range(count)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=240)
        return address, [psutil.Process(worker.pid) for worker in workers]

    return start


@pytest.fixture(scope="session")
def tiny():
    """A config that trains in a fraction of a second, as a table. Copy it before changing it."""
    return {
        "preset": "classic-keepaway/homogeneous",
        "learner": {"layers": [8], "batch": 16, "memory": 500},
        "train": {"steps": 600, "worlds": 16, "validate_every": 150, "validation_episodes": 8}
        | {"updates_per_decision": 0.125, "keep": "best"},
    }


@pytest.fixture
def refused(capsys):
    """Run a command that must fail, and give its one line."""

    def run(*words):
        capsys.readouterr()
        assert main([str(word) for word in words]) == 2
        captured = capsys.readouterr()
        assert captured.out == "" and captured.err.count("\n") == 1
        return captured.err

    return run


@pytest.fixture
def full_disk(monkeypatch):
    """Make writes of files with this in their name fail half way, as on a full disk."""

    def fill(name):
        write = Path.write_bytes

        def write_half(path, content):
            if name not in path.name:
                return write(path, content)
            write(path, content[: len(content) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(Path, "write_bytes", write_half)

    return fill


@pytest.fixture
def interrupt_at(monkeypatch):
    """Press Ctrl-C once, at the given validation from now of runs in this process."""

    def arm(count):
        seen = itertools.count(1)

        def row_text(row, metric):
            if next(seen) == count:
                raise KeyboardInterrupt
            return ""

        monkeypatch.setattr("robosoccer.learning.trainer._row_text", row_text)

    return arm


@pytest.fixture(scope="session")
def staged_run():
    """Write a finished run folder whose validations, 100 steps apart, are `scores`."""

    def write(folder, scores, overrides, status="finished", **record):
        config = load_config("free-kick/joint", overrides)
        rows = [MetricsRow(100 * i, i, i, None, score, 0.1, {}, {}, {}) for i, score in enumerate(scores, 1)]
        folder.mkdir(parents=True)
        (folder / runs.CONFIG).write_text(config.to_toml())
        (folder / runs.METRICS).write_text(to_csv(rows))
        kept = rows[-1].steps if rows else None
        record = runs.RunRecord(status=status, seed=config.train.seed, versions={}, policy_steps=kept, **record)
        write_record(folder / runs.RECORD, "run", record)

    return write


@pytest.fixture(scope="session")
def staged_experiment(staged_run):
    """Write a free-kick experiment from each variant's final scores. None is a run that diverged at once."""

    def write(folder, finals, **table):
        variants = [{"name": name, "paper": {"successes": 2, "runs": 10}} for name in finals]
        record = read_design({"preset": "free-kick/joint", "variants": variants} | table, 2, None, {}).record
        folder.mkdir(exist_ok=True)
        write_record(folder / "experiment.json", "experiment", record)
        for variant in record.variants:
            for seed, score in enumerate(finals[variant.name]):
                run, diverged = run_folder(folder, variant, seed), score is None
                curve = [] if diverged else [0.0] * seed + [score] * (12 - seed)
                staged_run(run, curve, {"train.seed": seed}, "diverged" if diverged else "finished")
                measures = {} if diverged else {"score": score}
                made = first_release(load_config("free-kick/joint").game, "bullet")
                _, path = latest_score(run, variant, record.scorings[0])
                write_record(path, "score", Score(measures=measures, provenance=made))
        return read_experiment(folder)

    return write
