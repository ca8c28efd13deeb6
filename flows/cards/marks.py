"""The stage from pixels to blobs. It depends on no library, so it is computed once."""

import functools
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ichnos.kernels.cards.methods import METHODS
from ichnos.kernels.cards.records import Marks
from ichnos.kernels.errors import CannotFitError
from ichnos.storage.errors import DamageError
from ichnos.storage.scan_batches import Scan, read_scan
from ichnos.storage.stages import Stage
from ichnos.storage.store import Store

_SCHEMA = pa.schema(
    {"input": pa.string(), "problem": pa.string(), "card": pa.string(), "fields": pa.string(), "blobs": pa.binary()}
)


class Damage(str):
    """Why a scan could not be read this time. Unlike other problems it can be repaired, so it is never stored."""


def marks_stage(store: Store, method: str) -> Stage:
    return Stage(store, "marks", f"{method} {METHODS[method].marks_version}")


def load_marks(store: Store, method: str, scans: Sequence[Scan]) -> list[Marks | str]:
    """Each scan's marks, or why it has none. Whatever was not stored is computed and stored."""
    stage = marks_stage(store, method)
    batches = defaultdict(list)
    for scan in scans:
        batches[scan.batch].append(scan)
    found: dict[str, Marks | str] = {}
    for batch, members in batches.items():
        for row in stage.known_rows(batch, [scan.input for scan in members], _SCHEMA).to_pylist():
            found[row["input"]] = _from_row(row)
        fresh = {scan: _from_pixels(store, method, scan) for scan in members if scan.input not in found}
        save_marks(store, method, {scan: marks for scan, marks in fresh.items() if not isinstance(marks, Damage)})
        found |= {scan.input: marks for scan, marks in fresh.items()}
    return [found[scan.input] for scan in scans]


def find_marks(method: str, scan: Scan, grey: np.ndarray) -> Marks | str:
    try:
        return METHODS[method].find_marks(grey, scan.dpi, scan.adjustments)
    except CannotFitError as error:
        return str(error)


def save_marks(store: Store, method: str, marks: dict[Scan, Marks | str]) -> None:
    batches = defaultdict(list)
    for scan, of_scan in marks.items():
        batches[scan.batch].append({"input": scan.input, **_to_row(of_scan)})
    for batch, rows in batches.items():
        marks_stage(store, method).save_rows(batch, pa.Table.from_pylist(rows, _SCHEMA))


def _from_pixels(store: Store, method: str, scan: Scan) -> Marks | str:
    try:
        return find_marks(method, scan, read_scan(store, scan))
    except DamageError as error:
        return Damage(error)


def _to_row(marks: Marks | str) -> dict[str, Any]:
    if isinstance(marks, str):
        return {"problem": marks}
    card = json.dumps({name: float(value) for name, value in marks.card.items()})
    return {"card": card, "fields": json.dumps(marks.blobs.dtype.descr), "blobs": marks.blobs.tobytes()}


def _from_row(row: dict[str, Any]) -> Marks | str:
    if row["problem"] is not None:
        return str(row["problem"])
    return Marks(np.frombuffer(bytearray(row["blobs"]), _dtype(row["fields"])), json.loads(row["card"]))


@functools.cache
def _dtype(fields: str) -> np.dtype:
    return np.dtype([tuple(field) for field in json.loads(fields)])
