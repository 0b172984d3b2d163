import errno
import os
import signal
import subprocess
import threading
from functools import partial

import psutil
import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.jobs.runner import ATTEMPTS, job_runner

# No __main__ guard, and a function that only this script knows: as users write them.
SLEEPERS = """
import os, sys, time
from pathlib import Path
from robosoccer.core.files import replacing
from robosoccer.jobs.runner import job_runner

def sleep():
    with replacing(Path("result.txt")) as scratch:
        scratch.write_text("half")
        Path(f"{os.getpid()}.started").touch()
        time.sleep(600)

print("script ran", flush=True)
try:
    with job_runner(2, *sys.argv[1:]) as jobs:
        for label in range(3):
            jobs.add(label, sleep)
        list(jobs.results())
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture
def start_sleepers(launch, wait_for, tmp_path):
    def start(count, *scheduler):
        (tmp_path / "script.py").write_text(SLEEPERS)
        parent = launch("script.py", *scheduler, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        wait_for(lambda: len(list(tmp_path.glob("*.started"))) == count)
        return parent, [psutil.Process(int(path.stem)) for path in tmp_path.glob("*.started")]

    return start


def test_workers_are_reused_have_one_thread_and_keep_off_standard_output(capfd, monkeypatch):
    def describe():
        print("chatter")
        return os.getpid(), os.environ["OMP_NUM_THREADS"]

    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    with job_runner(2) as jobs:
        for label in range(6):
            jobs.add(label, describe)
        results = dict(jobs.results())
    pids = {pid for pid, _ in results.values()}
    assert sorted(results) == list(range(6))
    assert len(pids) == 2 and not any(map(psutil.pid_exists, pids))
    assert {threads for _, threads in results.values()} == {"1"}
    captured = capfd.readouterr()
    assert captured.out == "" and captured.err.count("chatter") == 6


def test_a_dead_workers_job_is_retried_a_bounded_number_of_times(tmp_path):
    def die(log, times):
        with log.open("a") as file:
            file.write("x")
        if len(log.read_text()) <= times:
            os.kill(os.getpid(), signal.SIGKILL)
        return "done"

    with job_runner(2) as jobs:
        jobs.add("once", partial(die, tmp_path / "once", 1))
        jobs.add("always", partial(die, tmp_path / "always", 99))
        results = dict(jobs.results())
    assert results["once"] == "done"
    assert results["always"].kind == "died"
    assert len((tmp_path / "always").read_text()) == ATTEMPTS


@pytest.mark.parametrize("workers", [None, 2])
def test_a_failing_job_fails_alone(workers):
    def fill_disk():
        raise OSError(errno.ENOSPC, "No space left on device")

    def refuse():
        raise RobosoccerError("no such thing")

    with job_runner(workers) as jobs:
        jobs.add("refused", refuse)
        jobs.add("memory", lambda: bytes(2**60))
        jobs.add("crashed", lambda: 1 / 0)
        jobs.add("system", fill_disk)
        jobs.add("fine", lambda: 7)
        results = dict(jobs.results())
    assert results.pop("fine") == 7
    assert str(results.pop("memory").error()).startswith("out of memory")
    assert all(failure.kind == label for label, failure in results.items())
    assert str(results["refused"].error()) == "no such thing"
    assert "ZeroDivisionError" in str(results["crashed"].error())


def test_a_job_that_cannot_travel_gets_one_line():
    with pytest.raises(RobosoccerError, match="cannot send"), job_runner(2) as jobs:
        jobs.add(0, partial(print, threading.Lock()))
        list(jobs.results())


@pytest.mark.parametrize("workers", [0, -1, 1.5, True, 10**6])
def test_impossible_worker_counts_are_refused(workers):
    with pytest.raises(RobosoccerError, match="workers must be"), job_runner(workers):
        pass


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_and_sigterm_leave_no_process_partial_file_or_noise(start_sleepers, tmp_path, send, ending):
    parent, workers = start_sleepers(2)
    assert len(list(tmp_path.glob(".*.partial.*"))) == 2
    send(parent.pid, ending)
    assert parent.communicate(timeout=60) == (b"script ran\n", b"")
    assert parent.returncode == 130
    assert not any(worker.is_running() for worker in workers)
    assert not list(tmp_path.glob(".*.partial.*"))


def test_workers_end_when_their_parent_is_killed(start_sleepers, wait_until_gone):
    parent, workers = start_sleepers(2)
    parent.kill()
    wait_until_gone(workers)


def test_a_cluster_drops_the_jobs_of_a_stopped_command(dask_cluster, start_sleepers, wait_until_gone, tmp_path):
    address, (dask_worker,) = dask_cluster(1)
    for ending in (signal.SIGINT, signal.SIGKILL):
        parent, children = start_sleepers(1, address)
        parent.send_signal(ending)
        assert parent.communicate(timeout=60)[1] == b""
        wait_until_gone(children)
        (tmp_path / f"{children[0].pid}.started").unlink()
    with job_runner(scheduler=address) as jobs:
        jobs.add("first", os.getpid)
        jobs.add("second", os.getpid)
        pids = {pid for _, pid in jobs.results()}
    assert len(pids) == 1
    assert dask_worker.children() == []


def test_a_malformed_scheduler_address_gets_one_line():
    with pytest.raises(RobosoccerError, match="cannot reach a Dask"), job_runner(scheduler="nonsense://127.0.0.1:1"):
        pass
