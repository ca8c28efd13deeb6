"""The stage from blobs to prints and verdicts, which is all that a new library has to redo.

Its outputs are stored by shelf: a run of places in the catalogue. A card never moves shelf, so adding or correcting
cards touches only their own shelves, and on those only their own rows.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import CRASHES
from ichnos.flows.cards.catalogue import scans_of
from ichnos.flows.cards.marks import Damage, load_marks
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.methods import METHODS
from ichnos.kernels.cards.records import Print, Reading, Verdict
from ichnos.storage.errors import DamageError
from ichnos.storage.scan_batches import Scan
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.stages import Stage, read_rows
from ichnos.storage.store import Store

CARDS_A_SHELF = 256
_SECONDS_A_CARD = {"default": 0.004, "paper": 0.06}

_TEXT, _NUMBER = pa.large_string(), pa.float64()
_PRINT = pa.struct(zip(Print._fields, [_TEXT, _TEXT, *[_NUMBER] * 5, pa.list_(pa.float32())], strict=True))
VERDICT = pa.schema(zip(Verdict._fields, [_TEXT, _TEXT, _NUMBER, pa.bool_(), _TEXT, pa.bool_()], strict=True))
_SCHEMA = pa.schema([("input", pa.string()), *VERDICT, ("prints", pa.list_(_PRINT))])

Placed = tuple[int, Scan]
"""A scan, after its card's place in the catalogue."""


class Piece(NamedTuple):
    """A stored table of readings, and the place in the catalogue of each of its rows."""

    key: str
    places: np.ndarray

    def load(self, store: Store) -> pa.Table:
        if (rows := read_rows(store, self.key)) is None:
            raise DamageError(f"{self.key} was damaged or pruned while in use. Run `ichnos cards identify` again.")
        return rows


class Readings(NamedTuple):
    """``verdicts`` is indexed by place. ``failures`` has the cause, by place, for each card that got none."""

    pieces: list[Piece]
    verdicts: pd.DataFrame
    failures: dict[int, str]
    computed: int


class _Done(NamedTuple):
    pieces: list[Piece]
    failures: dict[int, str]
    computed: int


def readings_stage(store: Store, method: str, library: Library) -> Stage:
    versions = METHODS[method]
    return Stage(store, "readings", f"{method} {versions.marks_version} {versions.reading_version} {library.id}")


def read_cards(snapshot: Snapshot, runner: Runner, cards: pd.DataFrame, method: str, library: Library) -> Readings:
    """Compute whichever of these cards' readings are not stored, and gather the verdicts of all."""
    store, stage = snapshot.store, readings_stage(snapshot.store, method, library)
    gathered: list[tuple[Piece, pa.Table]] = []
    waiting: dict[int, int] = {}
    for shelf, scans in _shelves(snapshot, cards):
        piece = Piece(stage.rows_key(str(shelf), [scan.input for _, scan in scans]), _places(scans))
        if (rows := read_rows(store, piece.key)) is None:
            waiting[shelf] = len(scans)
        else:
            gathered.append((piece, rows.select(VERDICT.names)))

    total = sum(waiting.values())
    failures: dict[int, str] = {}
    computed = 0
    for done in runner.map(
        partial(_read_shelf, store, method, library),
        (scans for _, scans in _shelves(snapshot, cards, set(waiting))),
        label="Matching prints",
        total=total,
        seconds=total * _SECONDS_A_CARD[method],
        crashed=lambda placed: _Done([], {placed[0]: CRASHES}, 0),
    ):
        gathered += [(piece, piece.load(store).select(VERDICT.names)) for piece in done.pieces]
        failures |= done.failures
        computed += done.computed

    gathered = sorted((pair for pair in gathered if len(pair[0].places)), key=lambda pair: pair[0].places[0])
    verdicts = pa.concat_tables([VERDICT.empty_table(), *(rows for _, rows in gathered)]).to_pandas()
    verdicts.index = np.concatenate([np.empty(0, int), *(piece.places for piece, _ in gathered)])
    return Readings([piece for piece, _ in gathered], verdicts, failures, computed)


def prints_in(store: Store, pieces: Sequence[Piece]) -> pd.DataFrame:
    """A row a print, indexed by its card's place."""
    prints = pa.concat_tables([piece.load(store) for piece in pieces])["prints"].combine_chunks()
    places = np.concatenate([piece.places for piece in pieces])
    columns = pa.Table.from_struct_array(prints.flatten()).drop_columns("toes_mm")
    return columns.to_pandas().set_axis(places[pc.list_parent_indices(prints).to_numpy()])


def prints_at(store: Store, piece: Piece, place: int) -> list[Print]:
    prints = piece.load(store)["prints"][int(np.searchsorted(piece.places, place))].as_py()
    return [Print(**fields | {"toes_mm": tuple(fields["toes_mm"])}) for fields in prints]


def _shelves(
    snapshot: Snapshot, cards: pd.DataFrame, only: set[int] | None = None
) -> Iterator[tuple[int, list[Placed]]]:
    chosen = (cards["scan_id"] != "").to_numpy()
    if only is not None:
        chosen = chosen & np.isin(cards.index // CARDS_A_SHELF, list(only))
    placed = zip(cards.index[chosen], scans_of(snapshot, cards, chosen), strict=True)
    return ((shelf, list(scans)) for shelf, scans in groupby(placed, lambda pair: pair[0] // CARDS_A_SHELF))


def _places(scans: Sequence[Placed]) -> np.ndarray:
    return np.array([place for place, _ in scans], int)


def _read_shelf(store: Store, method: str, library: Library, scans: Sequence[Placed]) -> _Done:
    stage, shelf = readings_stage(store, method, library), str(scans[0][0] // CARDS_A_SHELF)
    known = stage.known_rows(shelf, [scan.input for _, scan in scans], _SCHEMA)
    known_inputs = set(known["input"].to_pylist())
    fresh = {place: scan for place, scan in scans if scan.input not in known_inputs}
    marks = dict(zip(fresh, load_marks(store, method, list(fresh.values())), strict=True))
    legible = {place: of_card for place, of_card in marks.items() if not isinstance(of_card, str)}
    readings = dict(zip(legible, METHODS[method].read(list(legible.values()), library), strict=True))
    failures = {place: str(cause) for place, cause in marks.items() if isinstance(cause, Damage)}
    for place, cause in marks.items():
        if isinstance(cause, str) and place not in failures:
            readings[place] = Reading(unreadable(cause), ())

    new = [_row(fresh[place], reading) for place, reading in readings.items()]
    rows = pa.concat_tables([known, pa.Table.from_pylist(new, _SCHEMA)])
    kept = [(place, scan) for place, scan in scans if place not in failures]
    rows = rows.take(pc.index_in(pa.array([scan.input for _, scan in kept], pa.string()), rows["input"]))
    return _Done([Piece(stage.save_rows(shelf, rows), _places(kept))], failures, len(readings))


def unreadable(cause: str) -> Verdict:
    return Verdict("unreadable", (), 0.0, True, cause)


def _row(scan: Scan, reading: Reading) -> dict[str, object]:
    verdict = reading.verdict._asdict() | {"species": ";".join(reading.verdict.species)}
    return {"input": scan.input, **verdict, "prints": reading.prints}
