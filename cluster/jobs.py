"""The batch jobs of one run: submitted through dask-jobqueue, replaced when they end, and cancelled at the close."""

import asyncio
import contextlib
import functools
import itertools
import json
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

from distributed import Client

from ichnos.cluster.cluster_file import SYSTEMS, BatchQueue
from ichnos.cluster.errors import ClusterError

_FAILED_JOBS = 3  # This many jobs that end unheard from, while no worker is up, mean that the set-up is wrong.
_SILENCE_S = 180  # A job whose workers have been gone this long has lost its node. A restart takes seconds.


@contextlib.contextmanager
def submitted(queue: BatchQueue, client: Client, address: str, tls: dict[str, str]) -> Iterator["Jobs"]:
    """Jobs that join the scheduler at `address`. Their key lies in a folder that only this user can read."""
    with contextlib.ExitStack() as stack:
        try:
            queue.shared_folder.mkdir(parents=True, exist_ok=True)
            queue.log_folder.mkdir(parents=True, exist_ok=True)
            # NFS keeps a trace of a deleted file while a job has it open. That must not fail a finished run.
            private = tempfile.TemporaryDirectory(".run", ".ichnos-", queue.shared_folder, ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(private))
            (folder / "tls.json").write_text(json.dumps(tls), encoding="utf-8")
        except OSError as error:
            raise ClusterError(f"{queue.file}: cannot write to {error.filename}: {error.strerror}.") from error
        jobs = stack.enter_context(contextlib.closing(Jobs(queue, client, address, folder)))
        jobs.renew()
        yield jobs


def job_for(queue: BatchQueue, name: str, address: str, folder: Path) -> Any:
    """Dask-jobqueue's job, which runs our workers and deletes its marker, `name` in `folder`, when it ends.

    A job must add nothing to the folder: a cancelled one ends while the folder is being removed.
    """
    on_exit = f"trap {shlex.quote(shlex.join(['rm', '-f', str(folder / name)]))} EXIT"
    options = {
        "python": shlex.quote(sys.executable),
        **queue.job_options,
        "job_script_prologue": [on_exit, *queue.job_options.get("job_script_prologue", [])],
        "log_directory": str(queue.log_folder),
        "processes": 1,  # So that the job is told all of its cores, as --nthreads.
        "worker_command": "ichnos.cluster.job",
        "worker_extra_args": ["--tls", shlex.quote(str(folder / "tls.json"))],
    }
    try:
        return getattr(_dask_jobqueue(), SYSTEMS[queue.system]).job_cls(address, name=name, **options)
    except (TypeError, ValueError) as error:
        reason = str(error).replace("Job.__init__() got an unexpected keyword argument", "there is no setting")
        raise ClusterError(f"{queue.file}: {reason}") from error


@functools.cache
def _dask_jobqueue() -> ModuleType:
    """Left to itself, its import makes Ctrl-C exit with status 0, and fails outside the main thread."""
    try:
        with patch("signal.signal"):
            import dask_jobqueue
    except ImportError as error:
        raise ClusterError("--cluster needs dask-jobqueue. Install it with: pip install dask-jobqueue") from error
    return dask_jobqueue


class Jobs:
    """Keeps the cluster file's number of jobs in the queue, so that a run can outlast their time limit."""

    def __init__(self, queue: BatchQueue, client: Client, address: str, folder: Path) -> None:
        self._queue, self._client, self._address, self._folder = queue, client, address, folder
        self._names = (f"ichnos-{number}" for number in itertools.count())
        self._jobs: dict[str, Any] = {}
        self._last_heard: dict[str, float] = {}
        self._failures = 0

    def renew(self) -> None:
        workers = self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"].values()
        now = time.monotonic()
        self._last_heard |= {worker["name"].partition("/")[0]: now for worker in workers}
        ended = self._jobs.keys() - {marker.name for marker in self._folder.iterdir()}
        over = [name for name in self._jobs if name in ended or now - self._last_heard.get(name, now) > _SILENCE_S]
        self._failures = 0 if workers else self._failures + sum(name not in self._last_heard for name in over)
        self._cancel(over)
        if self._failures >= _FAILED_JOBS:
            raise ClusterError(
                f"{self._failures} jobs ended without a worker reaching the scheduler at {self._address}. Their logs "
                f"are in {self._queue.log_folder}. Check `python`, `job-script-prologue`, `interface` and "
                f"`shared-temp-directory` in {self._queue.file}."
            )
        while len(self._jobs) < self._queue.jobs:
            self._submit(next(self._names))

    def close(self) -> None:
        self._cancel(list(self._jobs))

    def _submit(self, name: str) -> None:
        (self._folder / name).touch()
        job = self._jobs[name] = job_for(self._queue, name, self._address, self._folder)
        try:
            self._client.sync(job.start)
        except FileNotFoundError as error:
            raise ClusterError(
                f"{job.submit_command.strip()} was not found. Run this on a machine that can submit to the queue."
            ) from error
        except (RuntimeError, ValueError) as error:
            reason = str(error).rpartition("stderr:")[2].strip()
            raise ClusterError(f"The queue refused the job that {self._queue.file} describes: {reason}") from error

    def _cancel(self, names: list[str]) -> None:
        jobs = [self._jobs.pop(name) for name in names]

        async def cancel() -> None:
            await asyncio.gather(*(job.close() for job in jobs), return_exceptions=True)

        self._client.sync(cancel)
