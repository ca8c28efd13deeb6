"""Work on a dask cluster: a bounded window of tasks, and the search for an item that crashes workers."""

import collections
import contextlib
import functools
import itertools
import math
import operator
import pickle
import queue
import time
import uuid
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from ichnos.cluster.errors import ClusterError
from ichnos.cluster.graphs import Step
from ichnos.cluster.interrupts import ctrl_c_held
from ichnos.cluster.tasks import attempt_remotely


@dataclass(frozen=True)
class Pacing:
    # Results are taken in order, so workers need tasks in hand to stay busy while a slow one finishes.
    tasks_per_thread: int = 6
    # A crash costs a worker's restart, so a batch is cut into many pieces at once: two rounds search 64 items.
    pieces: int = 8
    # When this many items crash one after another, the fault is the machine's, and the items must not be blamed.
    crashes_in_a_row: int = 8
    # Times that a graph is sent again after its workers died.
    graph_retries: int = 2
    # A result that takes longer than this to arrive has been lost with its worker, and is being computed again.
    handover_s: float = 60.0
    check_every_s: float = 0.5


_PACING = Pacing()
_LOST = "The connection to the scheduler was lost. Finished work is kept: run the same command again."


class Session:
    """A client's use of a cluster. `check` is called while waiting, and raises if no workers can be had.

    Workers that are not this installation's own are held to the client's `release`.
    """

    def __init__(self, client: Client, check: Callable[[], None], release: str | None) -> None:
        self._client, self._check, self._release = client, check, release
        self._threads = 1
        self._next_check = 0.0
        self._crashes_in_a_row = 0
        self._priorities = itertools.count(step=-1)

    def map(
        self, function: Callable[[Any], Any], batches: Iterator[Sequence[Any]], crashed: Callable[[Any], Any]
    ) -> Generator[tuple[int, Any], None, None]:
        """Yield each batch's number of items and its result, in order."""
        window: collections.deque[tuple[Sequence[Any], Future]] = collections.deque()

        def fill() -> None:
            room = _PACING.tasks_per_thread * self._threads - len(window)
            for batch in itertools.islice(batches, max(room, 0)):
                window.append((batch, self._submit(function, batch)))

        try:
            fill()
            while window:
                self._wait(window[0][1], meanwhile=fill)
                batch, future = window.popleft()
                try:
                    results = [(len(batch), self._result(future))]
                except KilledWorker:
                    # Dask blames every task that a dead worker held. So let the rest end, and try this one alone.
                    for _, other in window:
                        self._wait(other)
                    results = list(self._search(function, batch, crashed))
                fill()
                yield from results
        finally:
            for _, future in window:
                future.release()

    def graph(self, steps: dict[Any, Step], keys: Sequence[Hashable], report: Callable[[int], None]) -> list[Any]:
        for _ in range(1 + _PACING.graph_retries):
            with contextlib.suppress(KilledWorker):
                return self._run_graph(steps, keys, report)
        raise ClusterError("The workers keep dying, most likely for lack of memory. Use fewer, or give them more.")

    def _search(
        self, function: Callable[[Any], Any], batch: Sequence[Any], crashed: Callable[[Any], Any]
    ) -> Iterator[tuple[int, Any]]:
        size = math.ceil(len(batch) / _PACING.pieces)
        for start in range(0, len(batch), size):
            piece = batch[start : start + size]
            try:
                yield len(piece), self._result(self._submit(function, piece))
            except KilledWorker:
                yield from (
                    self._search(function, piece, crashed) if len(piece) > 1 else [self._blame(piece[0], crashed)]
                )

    def _blame(self, item: Any, crashed: Callable[[Any], Any]) -> tuple[int, Any]:
        self._crashes_in_a_row += 1
        if self._crashes_in_a_row >= _PACING.crashes_in_a_row:
            raise ClusterError(
                f"{self._crashes_in_a_row} inputs in a row crashed their workers, the last being {item!r:.300}. "
                "The workers may lack memory: use fewer, or give them more."
            )
        return 1, crashed(item)

    def _run_graph(self, steps: dict[Any, Step], keys: Sequence[Hashable], report: Callable[[int], None]) -> list[Any]:
        names = {key: _unique_name() for key in steps}  # Another run on this scheduler may use the same keys.
        graph = {names[key]: self._task(step.function, *map(names.get, step.needs)) for key, step in steps.items()}
        wanted = {names[key] for key in keys}
        ended: queue.SimpleQueue[Future] = queue.SimpleQueue()
        with self._connected():
            futures = dict(zip(graph, self._client.get(graph, list(graph), sync=False), strict=True))
            for future in futures.values():
                future.add_done_callback(ended.put)
        try:
            results, done = {}, 0
            while done < len(futures):
                self._check_now_and_then()
                try:
                    future = ended.get(timeout=_PACING.check_every_s)
                except queue.Empty:
                    continue
                if future.key in wanted or future.status in ("error", "cancelled"):
                    results[future.key] = self._result(future)
                future.release()
                done += 1
                report(done)
            return [results[names[key]] for key in keys]
        finally:
            for future in futures.values():
                future.release()

    def _submit(self, function: Callable[[Any], Any], batch: Sequence[Any]) -> Future:
        name, task = _unique_name(), self._task(functools.partial(function, batch))
        with self._connected():
            return self._client.get({name: task}, name, sync=False, priority=next(self._priorities))

    def _task(self, work: Callable[..., Any], *needs: str | None) -> tuple[Any, ...]:
        """Work travels as bytes, so that the scheduler needs no Ichnos, and dask seeks no keys among the arguments."""
        call = functools.partial(attempt_remotely, self._release, cloudpickle.dumps(work))
        return (operator.call, (pickle.loads, pickle.dumps(call)), *needs)

    def _wait(self, future: Future, meanwhile: Callable[[], None] = lambda: None) -> None:
        while True:
            self._check_now_and_then()
            meanwhile()
            with self._connected(), contextlib.suppress(TimeoutError):
                future.exception(timeout=_PACING.check_every_s)
                return

    def _result(self, future: Future) -> Any:
        """The result, once it has come. A worker may die between finishing a task and handing it over."""
        try:
            while True:
                self._wait(future)
                if future.status == "error":
                    raise _explained(future.exception()).with_traceback(future.traceback())
                with self._connected(), contextlib.suppress(TimeoutError):
                    result = future.result(timeout=_PACING.handover_s)
                    self._crashes_in_a_row = 0
                    return result
        finally:
            future.release()

    def _check_now_and_then(self) -> None:
        if time.monotonic() >= self._next_check:
            with self._connected():
                self._check()
                self._threads = max(1, sum(self._client.nthreads().values()))
            self._next_check = time.monotonic() + _PACING.check_every_s

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        """Surrounds calls to the client. Each must be short, since Ctrl-C waits for it."""
        if self._client.status != "running":
            raise ClusterError(_LOST)
        try:
            with ctrl_c_held():
                yield
        except (CancelledError, CommClosedError) as error:
            raise ClusterError(_LOST) from error


def _unique_name() -> str:
    return f"ichnos-{uuid.uuid4().hex}"


def _explained(error: BaseException) -> BaseException:
    if isinstance(error, ModuleNotFoundError) and error.name in ("ichnos", "ichnos.cluster", "ichnos.cluster.tasks"):
        return ClusterError(
            "A worker has no Ichnos. Install this computer's version on every worker, and restart them."
        )
    return error
