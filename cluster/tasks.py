"""What surrounds each piece of work, wherever it runs."""

import errno
import functools
import hashlib
import importlib.metadata
import importlib.util
import pickle
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import threadpoolctl

from ichnos.cluster.errors import ClusterError

Result = TypeVar("Result")

_RETRY_PAUSES_S = (0.2, 2.0)


def attempt(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a task, and again after a passing fault of the network or of a network file system.

    BLAS is held to one thread, since its sums, and so the results, would otherwise vary with the number of cores.
    """
    _reuse_buffers()
    with threadpoolctl.threadpool_limits(1):
        for pause_s in _RETRY_PAUSES_S:
            try:
                return function(*arguments)
            except OSError as error:
                if not isinstance(error, ConnectionError | TimeoutError) and error.errno != errno.ESTALE:
                    raise
                time.sleep(pause_s)
        return function(*arguments)


@functools.cache
def _reuse_buffers() -> None:
    """Once glibc has freed a block of this size, it keeps smaller ones for reuse.

    Until then each card's buffers go back to the system, and cost a thousand page faults to get again.
    """
    bytes(31 * 2**20)


def attempt_remotely(clients_release: str | None, work: bytes, *arguments: Any) -> Any:
    """Call a pickled task on a worker, unless the worker's Ichnos is not the client's."""
    if clients_release is not None and clients_release != release():
        raise ClusterError(
            f"The worker on {socket.gethostname()} has Ichnos {release()}, but this computer has {clients_release}. "
            "Install the same one on both, and restart the workers."
        )
    return attempt(pickle.loads(work), *arguments)


@functools.cache
def release() -> str:
    """The version, with a digest of the code that workers run, since installs from git can share a version."""
    digest = hashlib.sha256()
    for layer in ("cluster", "flows", "kernels", "storage"):
        spec = importlib.util.find_spec(f"ichnos.{layer}")
        assert spec is not None and spec.origin is not None
        for source in sorted(Path(spec.origin).parent.rglob("*.py"), key=Path.as_posix):
            digest.update(source.read_text(encoding="utf-8").encode())
    return f"{importlib.metadata.version('ichnos')} ({digest.hexdigest()[:8]})"
