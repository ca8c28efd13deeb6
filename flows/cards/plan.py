"""What a sheet and the options say about each file of an ingest."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ichnos.storage.card_tables import SHEET_FIELDS
from ichnos.storage.log import Row
from ichnos.storage.scans import ScanFile
from ichnos.storage.sheets import read_cards_sheet, rows_of_files

ANY_PAGE = 0


class Plan:
    """Files are known by their place in the list. A sheet that is ambiguous is refused before any is read."""

    def __init__(self, files: Sequence[ScanFile], sheet: Path | None, dpi: float | None) -> None:
        self.has_sheet = sheet is not None
        self.notes: list[str] = []
        self._dpi = dpi
        self._rows: Sequence[dict[int, int]] = [{}] * len(files)
        self._columns: dict[str, list] = {"file": []}
        self._used: set[int] = set()
        if sheet is not None:
            rows = read_cards_sheet(sheet)
            self.notes += rows.attrs["notes"]
            self._rows = rows_of_files(rows, [file.name for file in files], [file.path for file in files])
            self._fields = [name for name in SHEET_FIELDS if name in rows.attrs["columns"]]
            rows = rows.assign(date=rows["date"].dt.strftime("%Y-%m-%d").fillna(""), page=rows["page"].fillna(1))
            self._columns = {name: rows[name].tolist() for name in [*self._fields, "file", "page", "dpi"]}

    def resolutions(self, file: int) -> dict[int, float]:
        """The dpi that a person gave, by page. It outranks the file's own."""
        given = {page: self._columns["dpi"][row] for page, row in self._rows[file].items()}
        everywhere = {} if self._dpi is None else {ANY_PAGE: self._dpi}
        return everywhere | {page: dpi for page, dpi in given.items() if pd.notna(dpi)}

    def fields(self, file: int, page: int) -> Row | None:
        """A card's values in the columns that the sheet has, or None if it has no row."""
        if (row := self._rows[file].get(page, self._rows[file].get(ANY_PAGE))) is None:
            return None
        self._used.add(row)
        return self._fields_of(row)

    def unused_rows(self) -> Iterator[tuple[Row, Row]]:
        """The file, page and cause, then the fields, of each row that no scan has claimed."""
        for row, file in enumerate(self._columns["file"]):
            if row not in self._used:
                problem = "the sheet lists this card, but there is no scan of it"
                yield {"file": file, "page": self._columns["page"][row], "problem": problem}, self._fields_of(row)

    def _fields_of(self, row: int) -> Row:
        return {name: self._columns[name][row] for name in self._fields}
