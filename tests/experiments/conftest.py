import json
import subprocess
import sys
import time

import psutil
import pytest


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
