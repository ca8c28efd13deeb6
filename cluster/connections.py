"""The three ways to a session: with local workers, with a batch queue's, or with a given scheduler's."""

import contextlib
import functools
import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, Security

from ichnos.cluster.errors import ClusterError
from ichnos.cluster.nodes import MESSAGES, SHORT_LOGS, private_scheduler, worker_credentials
from ichnos.cluster.processes import Orders, WorkerProcesses
from ichnos.cluster.session import Session
from ichnos.cluster.tasks import release

_LOOPBACK = "127.0.0.1"
_CONNECT_TIMEOUT_S = 10
_PATIENCE_S = 5  # How long the user waits for workers before being told why nothing moves.
_TLS_SETTINGS = (
    "DASK_DISTRIBUTED__COMM__TLS__CA_FILE, DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT "
    "and DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY"
)

_log = logging.getLogger("ichnos")


@contextlib.contextmanager
def to_processes(processes: WorkerProcesses) -> Iterator[Session]:
    """Loopback is open to every user of a machine, so the cluster has a key of its own, made for this run."""
    security = Security.temporary()
    with _dask_silenced(), private_scheduler(security, host=_LOOPBACK) as scheduler:
        processes.join(Orders(scheduler.address, _LOOPBACK, worker_credentials(security)))
        with _own_client(scheduler.address, security) as client, contextlib.closing(processes):
            yield Session(client, check=processes.check, release=None)


@contextlib.contextmanager
def to_queue(file: Path | str, workers: int | None) -> Iterator[Session]:
    from ichnos.cluster.cluster_file import read_cluster_file
    from ichnos.cluster.jobs import submitted

    queue = read_cluster_file(Path(file), workers)
    security = Security.temporary() if queue.tls else Security(require_encryption=False)
    with (
        _dask_silenced(),
        private_scheduler(security, **queue.scheduler_options) as scheduler,
        _own_client(scheduler.address, security) as client,
        submitted(queue, client, scheduler.address, worker_credentials(security)) as jobs,
    ):
        waiting = _Waiting(client, f"Waiting for the queue to start {queue.jobs} job(s). Logs: {queue.log_folder}")

        def check() -> None:
            jobs.renew()
            waiting.check()

        yield Session(client, check=check, release=release())


@contextlib.contextmanager
def to_scheduler(address: str) -> Iterator[Session]:
    with _dask_silenced():
        try:
            client = _Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, TypeError, ValueError, RuntimeError) as error:
            raise ClusterError(
                f"No dask scheduler answered at {address}: {_reason(error)}. Check the address, and that the scheduler "
                f"is running. One that uses TLS needs a tls:// address, and {_TLS_SETTINGS} set to your files."
            ) from error
        with client:
            waiting = _Waiting(client, f"Waiting for workers: the scheduler at {address} has none.")
            yield Session(client, check=waiting.check, release=release())


def _reason(error: BaseException) -> str:
    if isinstance(error, TypeError):  # Dask's complaint of a missing SSL context.
        return "no TLS credentials are set"
    return str(error.__cause__ or error).rpartition(">: ")[2] or "no reply"


class _Client(Client):
    """Closes itself if it cannot connect. Otherwise the garbage collector does, from any thread, and may deadlock."""

    def start(self, **options: Any) -> None:
        try:
            super().start(**options)
        except BaseException:
            self.close()
            raise


class _Waiting:
    """Tells the user, once, when a cluster has no workers."""

    def __init__(self, client: Client, message: str) -> None:
        self._client, self._message = client, message
        self._due = time.monotonic() + _PATIENCE_S

    def check(self) -> None:
        if time.monotonic() > self._due and not self._client.nthreads():
            _log.warning(self._message)
            self._due = float("inf")


@contextlib.contextmanager
def _own_client(address: str, security: Security) -> Iterator[Client]:
    say_once = functools.cache(lambda message: _log.warning(message))
    with _Client(address, security=security, set_as_default=False) as client:
        client.subscribe_topic(MESSAGES, lambda event: say_once(event[1]))
        yield client


@contextlib.contextmanager
def _dask_silenced() -> Iterator[None]:
    """Dask logs pages about faults that the session mends or reports itself. Debug logging lets them through."""

    def debugging(_: logging.LogRecord) -> bool:
        return _log.isEnabledFor(logging.DEBUG)

    names = [name for name in list(logging.root.manager.loggerDict) if name.startswith(("distributed", "tornado"))]
    for name in names:
        logging.getLogger(name).addFilter(debugging)
    try:
        with dask.config.set(SHORT_LOGS):
            yield
    finally:
        for name in names:
            logging.getLogger(name).removeFilter(debugging)
