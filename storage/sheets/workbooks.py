"""The one writer of xlsx. Text is always stored as text, so it is never a formula, a number or a date."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

_MOST_ROWS = 1_048_575  # All that Excel allows beneath a header.
_ROWS_AT_ONCE = 20_000
_WIDEST = 60


@contextmanager
def new_workbook(path: str | Path) -> Iterator[xlsxwriter.Workbook]:
    """Rows go to disk as they are written, so each worksheet must be written from the top down."""
    options = {"constant_memory": True, "use_zip64": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(str(path), options) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same results give the same bytes.
        yield book


def add_table(book: xlsxwriter.Workbook, name: str, frame: pd.DataFrame) -> Any:
    """Add a worksheet and return it. A table too long for one goes on in ``name 2`` and so forth."""
    starts = range(0, max(1, len(frame)), _MOST_ROWS)
    sheets = [
        _add_sheet(book, f"{name} {part}" if part > 1 else name, frame.iloc[start : start + _MOST_ROWS])
        for part, start in enumerate(starts, 1)
    ]
    return sheets[0]


def _add_sheet(book: xlsxwriter.Workbook, name: str, frame: pd.DataFrame) -> Any:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(frame), len(frame.columns) - 1)
    writers = []
    for place, (heading, column) in enumerate(frame.items()):
        sheet.write_string(0, place, str(heading), bold)
        longest = max([len(str(heading)) + 2, *(len(str(cell)) for cell in column.head(200))])
        sheet.set_column(place, place, min(_WIDEST, longest + 2))
        by_kind = {"b": sheet.write_boolean} | dict.fromkeys("iuf", sheet.write_number)
        writers.append(by_kind.get(column.dtype.kind, sheet.write_string))
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        piece = frame.iloc[start : start + _ROWS_AT_ONCE].round(6)
        columns = [column.to_numpy(object, na_value="").tolist() for _, column in piece.items()]
        for row, cells in enumerate(zip(*columns, strict=True), start + 1):
            for place, cell in enumerate(cells):
                if cell != "":
                    writers[place](row, place, cell)
    return sheet
