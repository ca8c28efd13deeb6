"""Sheets as people write them, in CSV or xlsx, behind one reader; and the one writer of CSV."""

from ichnos.storage.sheets.kinds import read_cards_sheet, read_digs_sheet, read_lines_sheet
from ichnos.storage.sheets.matching import rows_of_files
from ichnos.storage.sheets.spelling import name_key, one_spelling
from ichnos.storage.sheets.table import read_table

__all__ = [
    "name_key",
    "one_spelling",
    "read_cards_sheet",
    "read_digs_sheet",
    "read_lines_sheet",
    "read_table",
    "rows_of_files",
]
