"""Runs a flow's work in the place that the user chose, or that its size calls for."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ichnos.cluster.compute import Compute, Sizing
from ichnos.cluster.crash_notes import CrashNotes
from ichnos.cluster.errors import ClusterError
from ichnos.cluster.interrupts import ctrl_c_held
from ichnos.cluster.processes import WorkerProcesses
from ichnos.cluster.tasks import attempt

if TYPE_CHECKING:
    from ichnos.cluster.session import Session

Item = TypeVar("Item")
Result = TypeVar("Result")


class Runner:
    """A context in which work runs. It starts workers when they are first needed, and stops them on leaving.

    Tasks must be safe to run twice, and their results must not depend on how items are batched.
    """

    def __init__(self, compute: Compute | None = None) -> None:
        self.compute = compute or Compute()
        self._stack = contextlib.ExitStack()
        self._session: Session | None = None
        self._processes: WorkerProcesses | None = None

    def __enter__(self) -> Self:
        return self

    @ctrl_c_held()
    def __exit__(self, *_: object) -> None:
        self._session = self._processes = None
        self._stack.close()

    def map(
        self,
        function: Callable[[Any], Result],
        batches: Iterable[Sequence[Item]],
        *,
        label: str,
        total: int,
        seconds: float,
        crashed: Callable[[Item], Result] | None = None,
    ) -> Iterator[Result]:
        """Yield ``function(batch)`` for each batch in order, taking only a window of batches ahead.

        `total` counts the items, and `seconds` estimates the CPU time of them all. A batch that kills its worker is
        split, and gives a result for each piece. ``crashed(item)`` stands in for the result of an item that kills a
        worker by itself; without `crashed`, such an item is an error.
        """
        batches = iter(batches)
        if (first := next(batches, None)) is None:
            return
        batches = itertools.chain([first], batches)
        notes = CrashNotes(label)
        earlier_crashes = notes.left_by_the_dead()

        def stand_in(item: Item) -> Result:
            earlier_crashes.clear()  # The next run will meet this item too, so the notes stay.
            if crashed is None:
                raise ClusterError(f"{label}: {item!r:.300} crashes its worker, or needs more memory than there is.")
            return crashed(item)

        done = 0
        self._report(label, done, total)
        with contextlib.ExitStack() as stack:
            if session := self._session_for(seconds, isolated=bool(earlier_crashes)):
                results = stack.enter_context(contextlib.closing(session.map(function, batches, stand_in)))
            else:
                stack.enter_context(notes.under_way())
                results = ((len(batch), attempt(function, batch)) for batch in batches)
            for count, result in results:
                done += count
                self._report(label, done, total)
                yield result
        for note in earlier_crashes:
            note.unlink(missing_ok=True)

    def graph(self, graph: Mapping[Any, Any], keys: Sequence[Hashable], *, label: str, seconds: float) -> list[Any]:
        """The results of `keys` in a dask graph. Each task that they need runs once."""
        if not keys:
            return []
        from ichnos.cluster import graphs

        steps = graphs.steps(graph, keys)
        report = functools.partial(self._report, label, total=len(steps))
        report(0)
        if session := self._session_for(seconds):
            return session.graph(steps, keys, report)
        return graphs.run_in_process(steps, keys, report)

    def _report(self, label: str, done: int, total: int) -> None:
        if self.compute.progress:
            self.compute.progress(label, done, total)

    @ctrl_c_held()
    def _session_for(self, seconds: float, isolated: bool = False) -> "Session | None":
        if self.compute.remote:
            self._session = self._session or self._connect()
        elif workers := max(Sizing().workers(self.compute.workers, seconds), int(isolated)):
            # The workers start first, so that they import dask while this process does.
            self._processes = self._processes or self._stack.enter_context(WorkerProcesses())
            self._processes.grow(workers)
            self._session = self._session or self._connect()
        return self._session

    def _connect(self) -> "Session":
        from ichnos.cluster import connections

        if self.compute.scheduler is not None:
            return self._stack.enter_context(connections.to_scheduler(self.compute.scheduler))
        if self.compute.cluster is not None:
            return self._stack.enter_context(connections.to_queue(self.compute.cluster, self.compute.workers))
        assert self._processes is not None
        return self._stack.enter_context(connections.to_processes(self._processes))
