"""The one writer of CSV, through which every result table passes."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ichnos.storage.sheets.formulas import defuse

_DECIMALS = 6  # A tenth of a metre in degrees of latitude, and ample for all else.
_ROWS_AT_ONCE = 100_000


class CsvWriter:
    """Write a table in pieces, so that it opens rightly in Excel and reads back as it was.

    The file is UTF-8 with a byte-order mark. Booleans are ``true`` and ``false``, dates are ISO, a missing value is
    empty, and text that a spreadsheet would run as a formula gets a leading apostrophe.
    """

    def __init__(self, target: str | Path | BinaryIO, columns: Sequence[str]) -> None:
        self._columns = list(columns)
        self._owned = isinstance(target, str | Path)
        self._file: BinaryIO = Path(target).open("wb") if isinstance(target, str | Path) else target  # noqa: SIM115
        header = io.StringIO()
        csv.writer(header, lineterminator="\n").writerow(defuse(pa.array(self._columns, pa.string())).to_pylist())
        self._file.write(header.getvalue().encode("utf-8-sig"))

    def write(self, frame: pd.DataFrame) -> None:
        """Append the writer's columns of ``frame``."""
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            piece = frame.iloc[start : start + _ROWS_AT_ONCE]
            table = pa.table([_cells(piece[name]) for name in self._columns], names=self._columns)
            text = pa.BufferOutputStream()
            pyarrow.csv.write_csv(table, text, pyarrow.csv.WriteOptions(include_header=False))
            self._file.write(text.getvalue())

    def close(self) -> None:
        if self._owned:
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


def write_csv(frame: pd.DataFrame, target: str | Path | BinaryIO) -> None:
    with CsvWriter(target, list(frame.columns)) as writer:
        writer.write(frame)


def _cells(column: pd.Series) -> pa.Array:
    cells = pa.array(column, from_pandas=True)
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        return defuse(pc.if_else(pc.equal(cells, ""), None, cells))
    if pa.types.is_floating(cells.type):
        return pa.array(column.round(_DECIMALS) + 0, from_pandas=True)  # Adding zero turns -0 into 0.
    if pa.types.is_timestamp(cells.type):
        days_only = cells.type.tz is None and pc.all(pc.equal(pc.floor_temporal(cells, unit="day"), cells)).as_py()
        return cells.cast(pa.date32() if days_only else pa.timestamp("s", cells.type.tz), safe=False)
    return cells
