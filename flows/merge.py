"""Bringing one archive's scans, lines and decisions into another.

Where the two differ about a row, their logs say which side has moved on. If both have, that is a conflict: the
receiving archive keeps its own, and the other's is listed. Merging again is therefore always safe.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, product, starmap
from typing import Any

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import batched
from ichnos.flows.cards.catalogue import describe
from ichnos.flows.cards.marks import marks_stage
from ichnos.flows.gpr.geometry import clash
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import CARDS
from ichnos.storage.errors import DamageError, IchnosError, Refusal
from ichnos.storage.gpr_tables import DIGS, LINES
from ichnos.storage.groups import copy_group, is_intact
from ichnos.storage.log import Row
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.store import Store
from ichnos.storage.table import Table
from ichnos.storage.tables import FIELD_RECORDS

# Where a row's arrays are, how it arrived, and who said the same thing when, are no grounds for a conflict.
_INCIDENTAL = {"batch", "slot", "source", "ingest", "former_scans", "listed", "by", "time"}
_ROWS_AN_ENTRY = 2000
_SECONDS_A_BATCH = 0.1


@dataclass(frozen=True)
class Merged:
    """Rows added and updated, by table. Nothing listed in ``conflicts`` was changed."""

    added: Counter[str]
    updated: Counter[str]
    conflicts: list[Refusal]


def merge(archive: Archive, other: Archive, runner: Runner) -> Merged:
    """``other`` is only read. Its runs and libraries stay behind, as results can be computed again."""
    if archive.store.location == other.store.location:
        raise IchnosError("Those are the same archive. Name the one to merge into, then the one to bring in.")
    ours, theirs, merged = archive.snapshot(), other.snapshot(), Merged(Counter(), Counter(), [])
    our_ids = _our_card_ids(ours, theirs)
    other_ground = _grids_on_other_ground(ours, theirs, merged)
    for table in FIELD_RECORDS:
        arriving = (
            _as_ours(row, our_ids)
            for rows in theirs.arrow(table).to_batches(_ROWS_AN_ENTRY)
            for row in rows.to_pylist()
            if row.get("grid_id") not in other_ground
        )
        new, differing = _compare(ours, table, arriving)
        newer = list(_newer(ours, theirs, table, differing, our_ids, merged))
        lost = _copy_batches(other.store, archive.store, runner, table, new + newer)
        for counts, rows in ((merged.added, new), (merged.updated, newer)):
            merged.conflicts.extend(
                Refusal(_name(theirs, table, row), f"it is damaged in {other.store.location}; ingest it there again")
                for row in rows
                if row.get("batch") in lost
            )
            for some in batched((row for row in rows if row.get("batch") not in lost), _ROWS_AN_ENTRY):
                archive.commit("merge", {table: some})
                counts[table.name] += len(some)
    archive.compact()
    return merged


def _our_card_ids(ours: Snapshot, theirs: Snapshot) -> dict[str, str]:
    """Our id for each of their cards that has one of our scans under another id, as after a rescan."""
    mine, others = (side.frame(CARDS, ["card_id", "scan_id"], withdrawn=True) for side in (ours, theirs))
    others = others[(others["scan_id"] != "") & ~others["card_id"].isin(mine["card_id"])]
    pairs = others.merge(mine[mine["scan_id"].isin(others["scan_id"])], on="scan_id")
    return dict(zip(pairs["card_id_x"], pairs["card_id_y"], strict=True))


def _as_ours(row: Row, our_ids: dict[str, str]) -> Row:
    return row | {"card_id": our_ids[row["card_id"]]} if row.get("card_id") in our_ids else row


def _grids_on_other_ground(ours: Snapshot, theirs: Snapshot, merged: Merged) -> set[str]:
    """Grids of one name whose lines clash, as another beach's would. They must never be mixed."""
    mine, others = _lines_unknown_to(theirs, ours), _lines_unknown_to(ours, theirs)
    clashing = {
        grid: lines[0]["grid"] for grid, lines in others.items() if any(starmap(clash, product(lines, mine[grid])))
    }
    cause = "both archives have a grid of this name with different lines; tell them apart with `ichnos gpr rename`"
    merged.conflicts.extend(Refusal(f"grid {name}", cause) for name in clashing.values())
    return set(clashing)


def _lines_unknown_to(one: Snapshot, other: Snapshot) -> dict[str, list[Row]]:
    """The other's lines, by grid."""
    lines = other.frame(LINES, ["line_id"])["line_id"]
    grids = defaultdict(list)
    for row in other.rows(LINES, lines[~lines.isin(one.frame(LINES, ["line_id"], withdrawn=True)["line_id"])]):
        grids[row["grid_id"]].append(row)
    return grids


def _compare(ours: Snapshot, table: Table, arriving: Iterator[Row]) -> tuple[list[Row], list[tuple[Row, Row]]]:
    """Their rows that we lack, and the pairs of ours and theirs that differ."""
    new, differing = [], []
    for rows in batched(arriving, _ROWS_AN_ENTRY):
        stored = {row[table.key]: row for row in ours.rows(table, [row[table.key] for row in rows])}
        for row in rows:
            if (mine := stored.get(row[table.key])) is None:
                new.append(row)
            elif _substance(mine) != _substance(row):
                differing.append((mine, row))
    return new, differing


def _newer(
    ours: Snapshot,
    theirs: Snapshot,
    table: Table,
    pairs: list[tuple[Row, Row]],
    our_ids: dict[str, str],
    merged: Merged,
) -> Iterator[Row]:
    """Their rows that follow on from ours. Those that ours follow on from are dropped, and the rest are conflicts."""
    their_ids = {our_id: their_id for their_id, our_id in our_ids.items()}
    keys = [mine[table.key] for mine, _ in pairs]
    our_past, their_past = ours.history(table, keys), theirs.history(table, [their_ids.get(key, key) for key in keys])
    for key, (mine, other) in zip(keys, pairs, strict=True):
        we_had_theirs = _stamped(other) in map(_stamped, our_past[key])
        they_had_ours = _stamped(mine) in (
            _stamped(_as_ours(row, our_ids)) for row in their_past[their_ids.get(key, key)]
        )
        if they_had_ours and not we_had_theirs:
            yield other
        elif they_had_ours or not we_had_theirs:
            said = [name for name in _substance(mine) if mine[name] != other[name]]
            cause = "; ".join(f"{name} is {mine[name]!r} here and {other[name]!r} there" for name in said)
            merged.conflicts.append(Refusal(_name(ours, table, mine), cause))


def _substance(row: Row) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in _INCIDENTAL}


def _stamped(row: Row) -> dict[str, Any]:
    """A decision made afresh is a new one, even if it says what an earlier one said."""
    return _substance(row) | {"time": None if row.get("listed") == row.get("found", "") else row.get("time")}


def _name(snapshot: Snapshot, table: Table, row: Row) -> str:
    if table is DIGS:
        grids = snapshot.rows(LINES, [row["grid_id"]], "grid_id")
        return f"the dig at {row['x_m']:g}, {row['y_m']:g} m in grid {grids[0]['grid'] if grids else row['grid_id']}"
    if table is LINES:
        return f"{row['file']}, grid {row['grid']}"
    cards = [row] if table is CARDS else snapshot.rows(CARDS, [row["card_id"]])
    card = describe(cards[0]) if cards else row["card_id"]
    return card if table is CARDS else f"{card} ({table.name.replace('_', ' ')})"


def _copy_batches(source: Store, target: Store, runner: Runner, table: Table, rows: list[Row]) -> set[str]:
    """Returns the batches that are damaged at the source."""
    batches = sorted({row["batch"] for row in rows if row.get("batch")})
    copy, seconds = partial(_copy, source, target, table.arrays), len(batches) * _SECONDS_A_BATCH
    label = f"Copying {table.name}"
    return set(chain(*runner.map(copy, batched(batches, 2), label=label, total=len(batches), seconds=seconds)))


def _copy(source: Store, target: Store, folder: str, batches: Sequence[str]) -> list[str]:
    lost = []
    for batch in batches:
        try:
            if not is_intact(target, f"{folder}/{batch}"):
                copy_group(source, target, f"{folder}/{batch}")
        except DamageError:
            lost.append(batch)
        for key in source.files(f"{marks_stage(source, 'default').folder}/{batch}"):
            target.write(key, source.read(key), durable=False)
    return lost
