"""The one job runner: in this process, on local worker processes, or on a Dask cluster."""

import queue
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from robosoccer.core.errors import RobosoccerError, brief
from robosoccer.core.interrupts import Interrupts
from robosoccer.jobs.worker import Deliver, Failure, Job, Workers, attempt, packed

ATTEMPTS = 3  # a job that kills this many workers has failed
MAX_WORKERS = 1024


class Jobs:
    """A queue of functions of no arguments. One whose worker dies is called again, so it should resume its work."""

    def __init__(self, start: Callable[[Job, Deliver], Any], limit: int | None, slots: Callable[[], int] | None = None):
        self._start = start
        self._limit = limit
        self.slots = slots if slots and not limit else lambda: limit or 1  # how many jobs can run at once
        self._waiting: deque[tuple[Any, Job, int]] = deque()  # each with its label and the number of its attempt
        self._running = 0
        self._done: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()

    def __len__(self) -> int:
        """Jobs whose results have not been taken yet."""
        return len(self._waiting) + self._running

    def add(self, label: Any, job: Job) -> None:
        self._waiting.append((label, job, 1))

    def results(self) -> Iterator[tuple[Any, Any]]:
        """Each job's label with its result or Failure, as they finish. More jobs may be added meanwhile."""
        while self:
            # Without a limit a cluster gets every job at once, so that workers that join later find work.
            while self._waiting and self._running < (self._limit or len(self)):
                ticket = self._waiting.popleft()
                self._running += 1
                self._start(ticket[1], partial(lambda *done: self._done.put(done), *ticket))
            label, job, tries, result = self._done.get()
            self._running -= 1
            if isinstance(result, Failure) and result.kind == "died":
                if tries < ATTEMPTS:
                    self._waiting.appendleft((label, job, tries + 1))
                    continue
                result = result._replace(message=f"a job was tried {ATTEMPTS} times, and each time {result.message}")
            yield label, result


def check_count(name: str, value: int, low: int, high: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise RobosoccerError(f"{name} must be a whole number from {low:,} to {high:,}, got {brief(value)}")


def _run_here(job: Job, deliver: Deliver) -> None:
    with threadpool_limits(1):  # as in a worker, so that sums are added in the same order
        deliver(attempt(job))


@contextmanager
def job_runner(workers: int | None = None, scheduler: str | None = None) -> Iterator[Jobs]:
    """Jobs for the Dask `scheduler`, at most `workers` at a time; for that many local processes; or, given
    neither, for this process. Leaving the block for any reason, SIGTERM included, stops every job.
    """
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
    with Interrupts():
        if scheduler is not None:
            from robosoccer.jobs.cluster import Cluster

            with closing(Cluster(scheduler)) as cluster:
                yield Jobs(cluster.start, workers, cluster.slots)
        elif workers is not None:
            with closing(Workers()) as local:
                yield Jobs(lambda job, deliver: local.start(packed(job), deliver), workers)
        else:
            yield Jobs(_run_here, 1)
