"""What every public function starts with: an open archive, and somewhere to run."""

import getpass
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypedDict, Unpack

from ichnos.cluster.compute import Compute
from ichnos.cluster.errors import ClusterError
from ichnos.cluster.progress import progress_bars
from ichnos.cluster.runner import Runner
from ichnos.kernels.errors import CannotFitError
from ichnos.storage.archive import Archive, Location
from ichnos.storage.errors import IchnosError

AnyPath = str | os.PathLike[str]
AnyArchive = Archive | Location


class Where(TypedDict, total=False):
    """Where to run, as with ``--workers``, ``--scheduler`` and ``--cluster``.

    ``progress`` is called with a stage's name, the items done and their total. By default a terminal shows bars.
    """

    workers: int | None
    scheduler: str | None
    cluster: AnyPath | None
    progress: Callable[[str, int, int], None] | None


def open_archive(archive: AnyArchive, *, create: bool = False) -> Archive:
    return archive if isinstance(archive, Archive) else Archive(archive, create=create)


@contextmanager
def open_runner(**where: Unpack[Where]) -> Iterator[Runner]:
    if unknown := where.keys() - Where.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    try:
        with ExitStack() as stack:
            progress = where.get("progress") or stack.enter_context(progress_bars())
            cluster = Path(file) if (file := where.get("cluster")) else None
            yield stack.enter_context(Runner(Compute(where.get("workers"), where.get("scheduler"), cluster, progress)))
    except (ClusterError, CannotFitError) as error:  # those layers may not import it, but callers need one to catch
        raise IchnosError(str(error)) from error


def signature(by: str | None) -> str:
    """The name that a decision carries."""
    return (by or "").strip() or getpass.getuser()
