"""The catalogue: every table as it stood at one entry of the log."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ichnos.storage.checkpoints import newest_checkpoint, read_checkpoint, write_checkpoint
from ichnos.storage.errors import IchnosError
from ichnos.storage.log import Row, read_entry
from ichnos.storage.store import Store
from ichnos.storage.table import Table
from ichnos.storage.tables import TABLES

_ROWS_AT_ONCE = 20_000  # bounds the Python objects alive while replaying


class Snapshot:
    """Rows come in the order in which their keys first appeared, which never changes."""

    def __init__(self, store: Store, number: int, earlier: "Snapshot | None" = None) -> None:
        self.store, self.number = store, number
        self.checkpoint: int = earlier.checkpoint if earlier else newest_checkpoint(store, number)
        self._loaded: dict[str, pa.Table] = {}
        self._tail: dict[str, list[pa.Table]] = {}
        later = _replay(store, earlier.number if earlier else self.checkpoint, number)
        for name in TABLES:
            self._tail[name] = (earlier._tail[name] if earlier else []) + later[name]
            if earlier and name in earlier._loaded:
                self._loaded[name] = _upsert(TABLES[name], earlier._loaded[name], later[name])

    @property
    def rows_since_checkpoint(self) -> int:
        return sum(piece.num_rows for pieces in self._tail.values() for piece in pieces)

    def arrow(self, table: Table) -> pa.Table:
        """Every row, withdrawn ones too."""
        if table.name not in self._loaded:
            self._loaded[table.name] = _upsert(table, self._at_checkpoint(table), self._tail[table.name])
        return self._loaded[table.name]

    def frame(self, table: Table, columns: Sequence[str] | None = None, *, withdrawn: bool = False) -> pd.DataFrame:
        """The rows that count, or with ``withdrawn`` all of them. The index is each row's lasting position."""
        rows = self.arrow(table)
        chosen = rows.select(list(columns or table.columns))
        if withdrawn or not pc.any(rows["withdrawn"]).as_py():
            return chosen.to_pandas(use_threads=False)
        positions = np.flatnonzero(~rows["withdrawn"].to_numpy())
        return _take_runs(chosen, positions).to_pandas(use_threads=False).set_axis(positions)

    def rows(self, table: Table, keys: Iterable[str], column: str | None = None) -> list[Row]:
        """The rows with these keys, or with these values in another column; withdrawn ones too."""
        rows = self.arrow(table)
        wanted = pc.is_in(rows[column or table.key], pa.array(list(keys), pa.large_string()))
        return rows.filter(wanted).to_pylist()

    def history(self, table: Table, keys: Iterable[str]) -> dict[str, list[Row]]:
        """Every state that these rows have had, oldest first. It reads the whole log."""
        states: dict[str, list[Row]] = {key: [] for key in keys}
        for _, row in _logged_rows(self.store, 0, self.number if states else 0, table.name):
            if row[table.key] in states:
                states[row[table.key]].append(row)
        return states

    def batches_ever_published(self) -> set[str]:
        """The key of every batch that an entry has named, replaced scans' too. It reads the whole log."""
        logged = _logged_rows(self.store, 0, self.number)
        return {f"{TABLES[name].arrays}/{row['batch']}" for name, row in logged if TABLES[name].arrays}

    def write_checkpoint(self) -> None:
        write_checkpoint(self.store, self.number, ((name, self.arrow(table)) for name, table in TABLES.items()))
        self.checkpoint, self._tail = self.number, {name: [] for name in TABLES}

    def _at_checkpoint(self, table: Table) -> pa.Table:
        if (rows := read_checkpoint(self.store, self.checkpoint, table.name)) is None:
            return _upsert(table, table.to_arrow([]), _replay(self.store, 0, self.checkpoint)[table.name])
        return rows


def _logged_rows(store: Store, after: int, last: int, only: str | None = None) -> Iterator[tuple[str, Row]]:
    for number in range(after + 1, last + 1):
        for name, rows in read_entry(store, number).rows.items():
            if name not in TABLES:
                raise IchnosError(f"{store.location} was changed by a newer Ichnos. Upgrade to open it.")
            if only in (None, name):
                yield from ((name, row) for row in rows)


def _replay(store: Store, after: int, last: int) -> dict[str, list[pa.Table]]:
    pieces: dict[str, list[pa.Table]] = {name: [] for name in TABLES}
    logged = _logged_rows(store, after, last)
    while some := list(islice(logged, _ROWS_AT_ONCE)):
        for name in {name for name, _ in some}:
            pieces[name].append(TABLES[name].to_arrow([row for of, row in some if of == name]))
    return pieces


def _upsert(table: Table, base: pa.Table, pieces: list[pa.Table]) -> pa.Table:
    """Each key's last row, in the place of its first."""
    if not pieces:
        return base
    rows = pa.concat_tables([base, *pieces])
    later = rows[table.key].slice(base.num_rows)
    touched = np.flatnonzero(pc.is_in(rows[table.key], pc.unique(later)).to_numpy())
    codes, keys = pd.factorize(rows[table.key].take(touched).to_pandas())
    if len(keys) == len(touched):
        return rows
    versions = pd.Series(touched).groupby(codes).agg(["first", "last"])
    chosen = np.arange(rows.num_rows)
    chosen[touched] = -1
    chosen[versions["first"]] = versions["last"]
    return _take_runs(rows, chosen[chosen >= 0])


def _take_runs(rows: pa.Table, positions: np.ndarray) -> pa.Table:
    """A few corrections to a million rows are made of slices, which copy nothing."""
    starts = np.flatnonzero(np.diff(positions, prepend=-2) != 1)
    if not 0 < len(starts) <= 1000:
        return rows.take(positions)
    lengths = np.diff(starts, append=len(positions))
    return pa.concat_tables([rows.slice(positions[s], n) for s, n in zip(starts, lengths, strict=True)])
