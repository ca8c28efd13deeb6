"""Freeing the space of what nothing needs. Scans, lines and decisions in the catalogue are never touched."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from ichnos.flows.cards.marks import marks_stage
from ichnos.storage.archive import Archive
from ichnos.storage.errors import IchnosError
from ichnos.storage.runs import list_runs, read_manifest
from ichnos.storage.stages import STAGES
from ichnos.storage.store import SCRATCH
from ichnos.storage.tables import FIELD_RECORDS, RUNS

# A batch or a run's table that no entry names may belong to a command that is still going.
_ABANDONED_AFTER_S = 7 * 24 * 3600


@dataclass(frozen=True)
class Pruned:
    runs_forgotten: list[int]
    files: int
    bytes: int


def prune(archive: Archive, keep_last: int | None = None, forget: Sequence[int] = (), dry_run: bool = False) -> Pruned:
    """Forget some runs, if asked, then delete the stage outputs that no kept run uses, and what killed writers left."""
    store, runs = archive.store, list_runs(archive)
    if unknown := set(forget) - set(runs.index):
        raise IchnosError(f"There is no kept run {min(unknown)}. `ichnos runs` lists them.")
    dropped = runs.index.isin(forget)
    if keep_last is not None:
        dropped |= (runs.groupby("command").cumcount(ascending=False) >= keep_last).to_numpy()

    # The blobs found at ingest stay even with no run: they are why reanalysis reads no pixels.
    used = {marks_stage(store, "default").folder}
    for key in runs["manifest"][~dropped]:
        manifest = read_manifest(store, {"manifest": key})
        used |= {key, *manifest["uses"], *manifest["tables"].values()}
    doomed = {key: size for key, (size, _) in store.files(STAGES).items() if not _within(key, used)}
    doomed |= _leftovers(archive, used)

    if not dry_run:
        archive.commit("forget runs", {RUNS: runs[dropped].assign(withdrawn=True).to_dict("records")})
        for key in doomed:
            store.delete(key)
    return Pruned(runs.index[dropped].tolist(), len(doomed), sum(doomed.values()))


def _leftovers(archive: Archive, used: set[str]) -> dict[str, int]:
    spared = used | archive.snapshot().batches_ever_published()
    return {
        key: size
        for folder in (SCRATCH, "runs", *filter(None, (table.arrays for table in FIELD_RECORDS)))
        for key, (size, written) in archive.store.files(folder).items()
        if time.time() - written > _ABANDONED_AFTER_S and not _within(key, spared)
    }


def _within(key: str, folders: set[str]) -> bool:
    return key in folders or any(str(folder) in folders for folder in PurePosixPath(key).parents)
