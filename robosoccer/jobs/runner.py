"""The one job runner: in this process, on local worker processes, or on a Dask cluster."""

import pickle
import queue
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol

import cloudpickle
from threadpoolctl import threadpool_limits

from robosoccer.core.errors import RobosoccerError
from robosoccer.jobs.worker import Failure, Worker, attempt

ATTEMPTS = 3  # a job that kills this many workers has failed
MAX_WORKERS = 1024

Job = Callable[[], Any]
Deliver = Callable[[Any], None]


class Place(Protocol):
    """Where jobs run."""

    def slots(self) -> int:
        """How many jobs can run at once."""

    def start(self, job: Job, deliver: Deliver) -> None:
        """Run `job`, and call `deliver` with its result or Failure, from any thread."""

    def close(self) -> None:
        """Stop whatever still runs."""


def packed(job: Job) -> bytes:
    """`job` as it travels. Classes defined in a script or notebook travel by value."""
    try:
        return cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise RobosoccerError(f"cannot send this job to a worker ({error}); run it without workers") from error


class ThisProcess:
    def slots(self) -> int:
        return 1

    def start(self, job: Job, deliver: Deliver) -> None:
        with threadpool_limits(1):  # as in a worker, so that sums are added in the same order
            deliver(attempt(job))

    def close(self) -> None:
        pass


class LocalWorkers:
    """Processes start when first needed and then stay, because importing torch takes seconds."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._threads = ThreadPoolExecutor(count)
        self._workers: list[Worker] = []
        self._idle: deque[Worker] = deque()

    def slots(self) -> int:
        return self._count

    def start(self, job: Job, deliver: Deliver) -> None:
        message = packed(job)
        if self._idle:
            worker = self._idle.pop()
        else:
            self._workers.append(worker := Worker())

        def finish(future: Future[Any]) -> None:
            if worker.alive:
                self._idle.append(worker)
            deliver(attempt(future.result))

        self._threads.submit(worker.run, message).add_done_callback(finish)

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()


class _Ticket(NamedTuple):
    label: Any
    job: Job
    attempt: int


class Jobs:
    """A queue of functions of no arguments. One whose worker dies is called again, so it should resume its work."""

    def __init__(self, place: Place, limit: int | None) -> None:
        self._place = place
        self._limit = limit
        self._waiting: deque[_Ticket] = deque()
        self._running = 0
        self._done: queue.SimpleQueue[tuple[_Ticket, Any]] = queue.SimpleQueue()

    def __len__(self) -> int:
        """Jobs whose results have not been taken yet."""
        return len(self._waiting) + self._running

    def slots(self) -> int:
        return self._limit or self._place.slots()

    def add(self, label: Any, job: Job) -> None:
        self._waiting.append(_Ticket(label, job, 1))

    def results(self) -> Iterator[tuple[Any, Any]]:
        """Each job's label with its result or Failure, as they finish. More jobs may be added meanwhile."""
        while self:
            # Without a limit a cluster gets every job at once, so that workers that join later find work.
            while self._waiting and self._running < (self._limit or len(self)):
                ticket = self._waiting.popleft()
                self._running += 1
                self._place.start(ticket.job, partial(self._deliver, ticket))
            ticket, result = self._done.get()
            self._running -= 1
            if isinstance(result, Failure) and result.kind == "died":
                if ticket.attempt < ATTEMPTS:
                    self._waiting.appendleft(ticket._replace(attempt=ticket.attempt + 1))
                    continue
                result = result._replace(message=f"a job was tried {ATTEMPTS} times, and each time {result.message}")
            yield ticket.label, result

    def _deliver(self, ticket: _Ticket, result: Any) -> None:
        self._done.put((ticket, result))


def check_count(name: str, value: int, low: int, high: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise RobosoccerError(f"{name} must be a whole number from {low:,} to {high:,}, got {value!r}")


@contextmanager
def job_runner(workers: int | None = None, scheduler: str | None = None) -> Iterator[Jobs]:
    """Jobs for the Dask `scheduler`, at most `workers` at a time; for that many local processes; or, given
    neither, for this process.

    Leaving the block, for any reason, stops every job.
    """
    if workers is not None:
        check_count("workers", workers, 1, MAX_WORKERS)
    place: Place
    if scheduler is not None:
        from robosoccer.jobs.cluster import Cluster

        place = Cluster(scheduler)
    elif workers is not None:
        place = LocalWorkers(workers)
    else:
        place, workers = ThisProcess(), 1
    with closing(place):
        yield Jobs(place, workers)
