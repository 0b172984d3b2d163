"""Worker processes, which take one job after another.

They are fresh interpreters, so they never run the user's script again: scripts need no `__main__` guard, and notebooks
work. A worker saves and exits when its standard input closes, so also when its owner is killed. loky's workers outlive
a killed owner, and one death fails all their jobs; Dask's LocalCluster would take code from any user of the machine.
"""

import errno
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import IO, Any, Literal, NamedTuple

import cloudpickle

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.interrupts import Interrupts

GRACE = 20.0  # s that a dismissed worker has to save its run; SLURM allows 30 after SIGTERM
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EACCES)
# Ctrl-C reaches the whole process group, but it is the owner who decides what stops.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:];"
    "from robosoccer.jobs.worker import serve; serve()"
)

Job = Callable[[], Any]
Deliver = Callable[[Any], None]  # takes a job's result or Failure, in any thread


class Failure(NamedTuple):
    """What a job gives in place of its result. Unlike an exception, it always survives the trip between processes."""

    # Something that the user can mend; trouble that any other job would meet too; a fault in code; a dead process.
    kind: Literal["refused", "system", "crashed", "died"]
    message: str  # one line
    trace: str = ""

    def error(self) -> Exception:
        """The exception to raise: one line for the user, unless it is a fault in code."""
        return RuntimeError(f"a job crashed:\n{self.trace}") if self.trace else RobosoccerError(self.message)


def mendable(error: Exception) -> str | None:
    """One line for an error that the user can mend, and None for a fault in code."""
    message = " ".join(str(error).splitlines())
    if isinstance(error, MemoryError) or "DefaultCPUAllocator" in message:  # torch raises a RuntimeError
        return "out of memory; use fewer workers, or a smaller train.worlds, learner.memory or learner.layers"
    return message if isinstance(error, RobosoccerError | OSError) else None


def attempt(job: Job) -> Any:
    """The job's result, or its Failure."""
    try:
        return job()
    except Exception as error:
        message = " ".join(str(error).splitlines())
        if any(isinstance(cause, OSError) and cause.errno in _DISK_ERRORS for cause in (error, error.__context__)):
            return Failure("system", message)
        if line := mendable(error):
            return Failure("refused", line)
        return Failure("crashed", f"{type(error).__name__}: {message}", traceback.format_exc())


def packed(job: Job) -> bytes:
    """`job` as it travels. Classes defined in a script or notebook travel by value."""
    try:
        return cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise RobosoccerError(f"cannot send this job to a worker ({error}); run it without workers") from error


class Workers:
    """Processes with one compute thread each. They start when needed and stay, as importing torch takes seconds."""

    def __init__(self, folder: str | None = None) -> None:
        self._folder = folder
        self._all: list[Any] = []
        self._idle: list[Any] = []

    def start(self, job: bytes, deliver: Deliver) -> Any:
        """Give a `packed` job to a process, and return that."""
        try:
            process = self._idle.pop()
        except IndexError:
            command, pipe = [sys.executable, "-c", _START, *map(str, sys.path)], subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=self._folder, env=os.environ | _ONE_THREAD)
            self._all.append(process)
        Thread(target=lambda: deliver(self._run(process, job)), daemon=True).start()
        return process

    def _run(self, process: Any, job: bytes) -> Any:
        try:
            _send(job, process.stdin)
            answer = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            dismiss(process)
            return Failure("died", f"its worker process died (exit status {process.returncode})")
        self._idle.append(process)
        return attempt(lambda: pickle.loads(answer))

    def dismiss_idle(self) -> None:
        with suppress(IndexError):
            while True:
                dismiss(self._idle.pop())

    def close(self) -> None:
        dismiss(*self._all)


def dismiss(*processes: Any) -> None:
    """End workers as Ctrl-C ends a command, so that they save their runs and leave no partial files."""
    for process in processes:
        with suppress(OSError):  # what was left unsent has nowhere to go
            process.stdin.close()
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE)
        process.kill()
        process.wait()
        process.stdout.close()


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: IO[bytes], jobs: "queue.SimpleQueue[bytes]") -> None:
    try:
        while True:
            jobs.put(pickle.load(pipe))
    finally:
        jobs.put(b"")
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE)
        os._exit(1)


def serve() -> None:
    """The worker's main loop."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a job prints goes to standard error
    sys.stdout = sys.stderr
    logging.getLogger("robosoccer.core.kernel").disabled = True  # or every worker would say that it is compiling
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    with Interrupts():
        try:
            Thread(target=_listen, args=(requests, jobs), daemon=True).start()
            for job in iter(jobs.get, b""):
                answer = attempt(lambda: pickle.dumps(pickle.loads(job)()))  # noqa: B023
                _send(pickle.dumps(answer) if isinstance(answer, Failure) else answer, answers)
        finally:
            os._exit(1)  # an orderly exit would wait for the listening thread's pipe
