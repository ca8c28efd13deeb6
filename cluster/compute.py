"""The user's choice of where to compute, and what is chosen for one who makes none."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ichnos.cluster.errors import ClusterError

Progress = Callable[[str, int, int], None]
"""Called with a step's label, the items done, and the items in all."""


@dataclass(frozen=True)
class Compute:
    """Where to compute. With nothing set, small jobs run in this process and large ones on every core.

    ``workers`` is a number of worker processes, ``scheduler`` the address of a running dask scheduler, and ``cluster``
    a file that describes a batch queue. With ``cluster``, ``workers`` overrides the file's number of jobs.
    """

    workers: int | None = None
    scheduler: str | None = None
    cluster: Path | str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise ClusterError(f"The number of workers must be 1 or more, not {self.workers}.")
        if self.scheduler is not None and (self.workers is not None or self.cluster is not None):
            raise ClusterError("A scheduler brings its own workers: give --scheduler without --workers or --cluster.")

    @property
    def remote(self) -> bool:
        return self.scheduler is not None or self.cluster is not None


@dataclass(frozen=True)
class Sizing:
    """How many local workers a job repays."""

    # A worker takes about 2 s to import its libraries, so it needs twice that much work to be of use.
    seconds_per_worker: float = 4.0
    # No process of ours passes this, even on a 1200 dpi card.
    bytes_per_worker: int = 2**30
    # Above any one machine's cores. More is a slip of the keyboard, and would exhaust the memory.
    most_workers: int = 512

    def workers(self, asked: int | None, seconds: float) -> int:
        """The worker processes to use for `seconds` of CPU time. None of them means this process."""
        if asked is not None and asked > self.most_workers:
            raise ClusterError(f"At most {self.most_workers} workers can run on one machine. For more, use --cluster.")
        if asked is not None and asked > 1:
            return asked
        repaid = int(seconds / self.seconds_per_worker)
        if repaid < 2:
            return 0
        return asked or min(repaid, self._room())

    def _room(self) -> int:
        # Dask's figures honour the limits of a container or a batch job.
        from dask.system import CPU_COUNT
        from distributed.system import MEMORY_LIMIT

        return max(1, min(CPU_COUNT, MEMORY_LIMIT // self.bytes_per_worker - 1))
