"""Worker processes on this machine, restarted when they die, and never outliving the process that started them.

Dask's own nanny starts workers through multiprocessing, which runs the user's script again in each one unless it has a
``__main__`` guard. These are plain subprocesses. Each takes its orders, keys included, from a pipe on its standard
input, and ends when that pipe closes.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ichnos.cluster.errors import ClusterError

CONNECTED = b"connected\n"
"""What a worker prints once it has joined the scheduler."""

_ENVIRONMENT = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_FAILED_STARTS = 3  # In a row. Fewer can be bad luck, such as a kill during start-up.


@dataclass(frozen=True)
class Orders:
    """Where a worker finds its scheduler, and where it listens. `tls` holds the arguments of dask's Security."""

    scheduler: str
    host: str
    tls: dict[str, str]
    name: str = "local"
    timeout_s: float = 60.0


class WorkerProcesses:
    """Keeps a number of one-thread workers running. They wait for `join` to tell them of a scheduler.

    If they are `dismissible`, as in a batch job, one that closes because its scheduler has gone is not restarted.
    """

    def __init__(self, dismissible: bool = False) -> None:
        self._dismissible = dismissible
        self._orders: Orders | None = None
        self._ordered = threading.Event()
        self._lock = threading.Lock()
        self._closed = False
        self._running: set[subprocess.Popen[bytes]] = set()
        self._keepers: list[threading.Thread] = []
        self._failure: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def grow(self, count: int) -> None:
        while len(self._keepers) < count:
            self._keepers.append(threading.Thread(target=self._keep_one_running, name="ichnos-worker", daemon=True))
            self._keepers[-1].start()

    def join(self, orders: Orders) -> None:
        self._orders = orders
        self._ordered.set()

    def check(self) -> None:
        """Raise if no worker can be started."""
        if self._failure is not None and not any(keeper.is_alive() for keeper in self._keepers):
            raise ClusterError(f"The workers could not start: {self._failure}")

    def wait(self) -> None:
        """Return when the scheduler has dismissed every worker."""
        for keeper in self._keepers:
            keeper.join()
        self.check()

    def close(self) -> None:
        """Kill the workers. They hold nothing that needs saving."""
        with self._lock:
            self._closed = True
            for process in self._running:
                process.kill()
        self._ordered.set()
        for keeper in self._keepers:
            keeper.join()

    def _keep_one_running(self) -> None:
        failed_starts = 0
        while failed_starts < _FAILED_STARTS:
            try:
                connected, status, last_words = self._run_one()
            except OSError as error:
                connected, status, last_words = False, 1, str(error)
            if self._closed or (connected and status == 0 and self._dismissible):
                return
            failed_starts = 0 if connected else failed_starts + 1
        self._failure = last_words or f"exit status {status}"

    def _run_one(self) -> tuple[bool, int, str]:
        """Run a worker to its end. Returns whether it connected, its exit status, and its last line of errors."""
        with contextlib.ExitStack() as stack:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="ichnos-", ignore_cleanup_errors=True))
            errors = stack.enter_context(tempfile.TemporaryFile())
            with self._lock:
                if self._closed:
                    return False, 0, ""
                process = stack.enter_context(_start_worker(Path(scratch), errors.fileno()))
                self._running.add(process)
            assert process.stdin is not None and process.stdout is not None
            self._ordered.wait()
            if self._orders is not None:
                with contextlib.suppress(OSError):  # It has died already.
                    process.stdin.write(json.dumps(asdict(self._orders)).encode() + b"\n")
            connected = CONNECTED in process.stdout
            status = process.wait()
            with self._lock:
                self._running.remove(process)
            errors.seek(0)
            return connected, status, errors.read().decode(errors="replace").strip().rpartition("\n")[2]


def _start_worker(scratch: Path, errors: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ichnos.cluster.worker", str(scratch)],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env={**os.environ, **_ENVIRONMENT, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        # Out of the terminal's reach, so that Ctrl-C goes to the command alone.
        process_group=None if sys.platform == "win32" else 0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
