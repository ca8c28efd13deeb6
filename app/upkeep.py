"""Looking after an archive, from Python."""

from collections.abc import Sequence
from typing import Unpack

import pandas as pd

from ichnos.flows import merge as merging
from ichnos.flows import prune as pruning
from ichnos.flows import verify as verifying
from ichnos.opening import AnyArchive, Where, open_archive, open_runner
from ichnos.storage.runs import list_runs


def verify(archive: AnyArchive, **where: Unpack[Where]) -> verifying.Verified:
    """Check every scan, line, log entry and kept run against its checksum. ``damaged`` lists what fails."""
    with open_runner(**where) as runner:
        return verifying.verify(open_archive(archive), runner)


def merge(archive: AnyArchive, other: AnyArchive, **where: Unpack[Where]) -> merging.Merged:
    """Bring the scans, lines and decisions of ``other`` into ``archive``. It can be repeated."""
    source = open_archive(other)
    with open_runner(**where) as runner:
        return merging.merge(open_archive(archive, create=True), source, runner)


def runs(archive: AnyArchive) -> pd.DataFrame:
    """The kept runs by number, each with its method, library or model, settings and version."""
    return list_runs(open_archive(archive))[["time", "command", "method", "model", "settings", "version"]]


def prune(
    archive: AnyArchive, *, keep_last: int | None = None, forget: Sequence[int] = (), dry_run: bool = False
) -> pruning.Pruned:
    """Delete the stage outputs that no kept run uses.

    First forget the runs numbered in ``forget``, and all but the ``keep_last`` newest of each command.
    """
    return pruning.prune(open_archive(archive), keep_last, forget, dry_run)
