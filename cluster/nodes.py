"""Dask's scheduler and worker, with nothing listening but the port that asks for a certificate."""

import asyncio
import concurrent.futures
import contextlib
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

import dask.config
from distributed import Scheduler, Security, Worker

from ichnos.cluster.errors import ClusterError

MESSAGES = "ichnos-messages"
"""The topic on which workers pass remarks for the user to the client."""

SHORT_LOGS = {"distributed.admin.low-level-log-length": 20}
"""Each connection logs its latest messages whole. The usual thousand would hold a thousand copies of a library."""

LEAN = {
    **SHORT_LOGS,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.disk": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}
"""Settings that spare the CPU time which dask spends on feeding its dashboard."""

_CONFIGURING = threading.Lock()  # Dask's settings are global, and the workbench starts runs from several threads.


class _WithoutHttp:
    """Dask serves task names and logs over HTTP to anyone, even with the dashboard off, and has no switch for that."""

    def start_http_server(self, *_: Any, **__: Any) -> None:
        pass


class PrivateScheduler(_WithoutHttp, Scheduler):
    pass


class PrivateWorker(_WithoutHttp, Worker):
    pass


def worker_credentials(security: Security) -> dict[str, str]:
    """The arguments with which a worker rebuilds its share of `security`."""
    fields = ("tls_ca_file", "tls_worker_cert", "tls_worker_key")
    return {field: getattr(security, field) for field in fields} if security.require_encryption else {}


@contextlib.contextmanager
def private_scheduler(security: Security, **where: Any) -> Iterator[Scheduler]:
    """Run a scheduler in a thread of this process. `where` holds its host or interface, and perhaps its port."""
    started: concurrent.futures.Future[Scheduler] = concurrent.futures.Future()
    stop: concurrent.futures.Future[None] = concurrent.futures.Future()

    async def serve(scratch: str) -> None:
        try:
            with _CONFIGURING, dask.config.set(LEAN):
                # One death may be an accident. After a second, the session looks for the item that is to blame.
                scheduler = PrivateScheduler(
                    security=security,
                    protocol="tls" if security.require_encryption else "tcp",
                    allowed_failures=1,
                    local_directory=scratch,
                    **where,
                )
            started.set_result(await scheduler)
        except Exception as error:
            started.set_exception(ClusterError(f"The scheduler could not start: {error.__cause__ or error}"))
            return
        await asyncio.wrap_future(stop)
        await scheduler.close()

    # Dask puts its scratch folder on sys.path, so that folder must not lie in one that other users could have made.
    with tempfile.TemporaryDirectory(prefix="ichnos-", ignore_cleanup_errors=True) as scratch:
        thread = threading.Thread(target=lambda: asyncio.run(serve(scratch)), name="ichnos-scheduler", daemon=True)
        thread.start()
        try:
            yield started.result()
        finally:
            stop.set_result(None)
            thread.join()
