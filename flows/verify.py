"""Checking everything in an archive that cannot be computed again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import batched
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import CARDS
from ichnos.storage.errors import DamageError, Refusal
from ichnos.storage.gpr_tables import LINES
from ichnos.storage.groups import is_intact
from ichnos.storage.log import last_number, read_entry
from ichnos.storage.runs import list_runs, read_kept, read_manifest
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.store import Store
from ichnos.storage.table import Table

_SECONDS_A_BATCH = 0.03


@dataclass(frozen=True)
class Verified:
    """How many of each thing were checked, and each one that is damaged, with what to do."""

    entries: int
    cards: int
    lines: int
    damaged: list[Refusal]


def verify(archive: Archive, runner: Runner) -> Verified:
    """Stage outputs and checkpoints are left out: they are checked whenever read, and remade if damaged."""
    store = archive.store
    entries = last_number(store)
    if damaged := [found for number in range(1, entries + 1) for found in _check_entry(store, number)]:
        return Verified(entries, 0, 0, damaged)
    snapshot = archive.snapshot()
    (cards, bad_cards), (lines, bad_lines) = (_check_batches(snapshot, runner, table) for table in (CARDS, LINES))
    return Verified(entries, cards, lines, bad_cards + bad_lines + _check_kept_files(archive))


def damaged_batches(store: Store, runner: Runner, table: Table, batches: Sequence[str]) -> set[str]:
    check, seconds = partial(_damaged, store, table.arrays), len(batches) * _SECONDS_A_BATCH
    label = f"Checking stored {table.name}"
    return set(chain(*runner.map(check, batched(batches, 8), label=label, total=len(batches), seconds=seconds)))


def _damaged(store: Store, folder: str, batches: Sequence[str]) -> list[str]:
    return [batch for batch in batches if not is_intact(store, f"{folder}/{batch}")]


def _check_entry(store: Store, number: int) -> list[Refusal]:
    try:
        read_entry(store, number)
    except DamageError as error:
        return [Refusal(f"log entry {number}", str(error))]
    return []


def _check_batches(snapshot: Snapshot, runner: Runner, table: Table) -> tuple[int, list[Refusal]]:
    rows = snapshot.frame(table, ["file", "batch"], withdrawn=True).query("batch != ''")
    bad = rows[rows["batch"].isin(damaged_batches(snapshot.store, runner, table, list(rows["batch"].unique())))]
    return len(rows), [
        Refusal(file, f"its batch {table.arrays}/{batch} is missing or damaged; ingest the original again to repair it")
        for file, batch in bad.drop_duplicates().itertuples(index=False)
    ]


def _check_kept_files(archive: Archive) -> list[Refusal]:
    store, damaged = archive.store, []
    for number, manifest in list_runs(archive)["manifest"].items():
        try:
            for key in read_manifest(store, {"manifest": manifest})["tables"].values():
                read_kept(store, key)
        except DamageError as error:
            damaged.append(Refusal(f"run {number}", f"{error} Drop the run with `ichnos prune --forget {number}`."))
    for key in chain(store.files("libraries"), store.files("models")):
        try:
            read_kept(store, key)
        except DamageError:
            damaged.append(Refusal(key, "it is damaged; a run given the same library or model file repairs it"))
    return damaged
