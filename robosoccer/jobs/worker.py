"""A worker process, and the handle through which its owner gives it one job after another.

Workers are fresh interpreters, not `multiprocessing` children, so they never run the user's script again: scripts need
no `__main__` guard, and notebooks work. A worker exits when its standard input closes, which is to say when its owner
ends in any way, `kill -9` included.
"""

import errno
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Literal, NamedTuple

from robosoccer.core.errors import RobosoccerError

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EACCES)

# Ctrl-C reaches the whole process group, but it is the owner who decides what stops.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:];"
    "from robosoccer.jobs.worker import serve; serve()"
)


class Failure(NamedTuple):
    """What a job gives in place of its result. Unlike an exception, it always survives the trip between processes."""

    # A RobosoccerError; trouble with the disk or cluster that any other job would meet too; any other exception; a
    # dead process.
    kind: Literal["refused", "system", "crashed", "died"]
    message: str  # one line
    trace: str = ""

    def error(self) -> Exception:
        """The exception to raise: one line for the user, unless it is a fault in code."""
        return (
            RuntimeError(f"a job crashed:\n{self.trace}") if self.kind == "crashed" else RobosoccerError(self.message)
        )


def attempt(job: Callable[[], Any]) -> Any:
    """The job's result, or its Failure."""
    try:
        return job()
    except Exception as error:
        message = " ".join(str(error).splitlines())
        if any(isinstance(cause, OSError) and cause.errno in _DISK_ERRORS for cause in (error, error.__context__)):
            return Failure("system", message)
        if isinstance(error, RobosoccerError):
            return Failure("refused", message)
        return Failure("crashed", f"{type(error).__name__}: {message}", traceback.format_exc())


class Worker:
    """One child process with one compute thread."""

    def __init__(self, folder: str | None = None) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=os.environ | ONE_THREAD,
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: bytes) -> Any:
        """Wait for the result, or the Failure, of a pickled function of no arguments."""
        assert self._process.stdin and self._process.stdout
        try:
            _send(job, self._process.stdin)
            answer = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.stop()
            return Failure("died", f"its worker process died (exit status {self._process.returncode})")
        return attempt(lambda: pickle.loads(answer))

    def kill(self) -> None:
        """Safe from another thread, whose `run` then returns."""
        self._process.kill()

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError):  # what was left unsent has nowhere to go
            self._process.__exit__(None, None, None)
        self._process.wait()


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: IO[bytes], jobs: "queue.SimpleQueue[bytes]") -> None:
    try:
        while True:
            jobs.put(pickle.load(pipe))
    finally:
        os._exit(1)


def serve() -> None:
    """The worker's main loop."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a job prints goes to standard error
    sys.stdout = sys.stderr
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    try:
        while True:
            answer = attempt(lambda: pickle.dumps(pickle.loads(jobs.get())()))
            _send(pickle.dumps(answer) if isinstance(answer, Failure) else answer, answers)
    finally:
        os._exit(1)  # an orderly exit would wait for the listening thread's pipe
