"""Running jobs on a Dask cluster.

A Dask worker runs its tasks in threads, where trainings would share torch's and NumPy's global state and could not be
stopped. So each task hands its job to a child process, the same one that local jobs use.
"""

import queue
import threading
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from robosoccer import __version__
from robosoccer.core.errors import RobosoccerError
from robosoccer.jobs.worker import Deliver, Failure, Job, Workers, dismiss, packed

try:
    import distributed
except ImportError:
    raise RobosoccerError("a scheduler needs Dask: install robosoccer with its cluster extra") from None

CONNECT_TIMEOUT = 10.0  # s
IDLE_LIMIT = 30.0  # s that a child waits for another job, in case its command was killed and cannot dismiss it
_children: dict[str, Workers] = {}  # on each Dask worker, by the command that they serve


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RobosoccerError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
        self._command = uuid.uuid4().hex
        self._futures: set[Any] = set()

    def slots(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def start(self, job: Job, deliver: Deliver) -> None:
        def finish(future: Any) -> None:
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = Failure("died", "its Dask worker died")
            except BaseException as error:  # cancellation included: the job must be answered for, whatever happened
                result = Failure("system", f"the cluster could not run a job: {' '.join(repr(error).split())}")
            self._futures.discard(future)
            deliver(result)

        arguments = (packed(job), self._command, str(Path.cwd()), __version__)
        future = self._client.submit(_run_in_child, *arguments, key=f"robosoccer-{uuid.uuid4().hex}")
        self._futures.add(future)
        future.add_done_callback(finish)

    def close(self) -> None:
        with self._client, suppress(OSError, RuntimeError):  # the scheduler may be what went wrong
            if self._client.status == "running":
                self._client.cancel(list(self._futures))
                self._client.run(_dismiss, self._command, on_error="ignore")


def _run_in_child(job: bytes, command: str, folder: str, version: str) -> Any:
    """The Dask task. Dask marks it cancelled when its command closes or is killed."""
    if version != __version__:
        return Failure("system", f"a Dask worker has robosoccer {__version__}, but this command is {version}")
    children = _children.setdefault(command, Workers(folder if Path(folder).is_dir() else None))
    dask_worker = distributed.get_worker()
    task = dask_worker.state.tasks[dask_worker.get_current_task()]
    answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
    child = children.start(job, answers.put)
    try:
        while task.state != "cancelled" and dask_worker.status.name not in ("closing", "closed"):
            with suppress(queue.Empty):
                return answers.get(timeout=0.2)
        dismiss(child)
        return answers.get()
    finally:
        timer = threading.Timer(IDLE_LIMIT, children.dismiss_idle)
        timer.daemon = True
        timer.start()


def _dismiss(command: str) -> None:
    _children.pop(command, Workers()).dismiss_idle()
