"""From a CSV or xlsx file to rows of text."""

import csv
import datetime
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ichnos.storage.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet


@dataclass(frozen=True)
class SheetLimits:
    rows: int = 2_000_000  # Twice a national archive.
    columns: int = 500
    cells: int = 30_000_000  # Fifteen columns of the most rows.
    bytes: int = 256 * 2**20  # Of a CSV file, or of a workbook once unpacked.
    workbook_cells: int = 10_000_000  # A worksheet is held whole, with its empty cells, at 32 bytes each.
    row_characters: int = 1_000_000  # Of a line of CSV.
    cell_characters: int = 2_000  # In a column that is used; the longest path is less.
    title_rows: int = 100  # How far down the header may be.


LIMITS = SheetLimits()
DELIMITERS = (",", ";", "\t", "|")

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s(?:[^<>]*\s)?r=["\']([A-Za-z]+)(\d+)["\'][^<>]*(?<!/)>')
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class Reading(NamedTuple):
    """One way to take rows from a file: a worksheet, or a CSV file under one delimiter. Row 1 comes first."""

    worksheet: str
    delimiter: str
    rows: Callable[[], Iterator[list[str]]]


def readings(path: Path) -> list[Reading]:
    try:
        with path.open("rb") as file:
            head = file.read(4)
        _check_bytes(path.stat().st_size)
    except OSError as error:
        raise InputError(f"the sheet cannot be opened ({error.strerror}).") from error
    if head == _OLD_EXCEL:
        raise InputError("this is an old .xls workbook, or has a password. Save it as plain xlsx or as CSV UTF-8.")
    if head == _ZIP:
        return _worksheets(path)
    _check_lines(path)
    return [Reading("", delimiter, partial(_csv_rows, path, delimiter)) for delimiter in DELIMITERS]


def _check_bytes(size: int) -> None:
    if size > LIMITS.bytes:
        raise InputError(f"the sheet holds more than {LIMITS.bytes >> 20} MB. Split it.")


def _check_lines(path: Path) -> None:
    """Refuse too many lines, or too long a one, before any is parsed."""
    lines = 0
    with path.open("rb") as file:
        while block := file.read(LIMITS.row_characters):
            ends = max(block.count(b"\n"), block.count(b"\r"))
            if not ends and len(block) == LIMITS.row_characters:
                raise InputError(f"a line has more than {LIMITS.row_characters:,} characters, so this is no sheet.")
            lines += ends
    if lines > LIMITS.rows + 1:
        raise InputError(f"the sheet has more than {LIMITS.rows:,} rows. Split it.")


def _csv_rows(path: Path, delimiter: str) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        last_line = 0
        try:
            for row in reader:
                if reader.line_num - last_line > 1 and any(_swallowed_rows(cell, delimiter, len(row)) for cell in row):
                    raise csv.Error("a quotation mark is not closed")
                last_line = reader.line_num
                yield row
        except UnicodeDecodeError as error:
            raise InputError("the sheet is not UTF-8 text. Save it as 'CSV UTF-8' or as xlsx.") from error
        except csv.Error as error:
            raise InputError(f"line {last_line + 1} is not valid CSV: {error}.") from error


def _swallowed_rows(cell: str, delimiter: str, width: int) -> bool:
    """Whether a cell of several lines holds what look like further rows, as after a stray quotation mark."""
    return any(line.count(delimiter) >= max(1, width - 1) for line in cell.splitlines()[1:])


def _worksheets(path: Path) -> list[Reading]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_workbook(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [
                book.get_sheet_by_name(about.name, load_merged_cells=True)
                for about in book.sheets_metadata
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"the workbook is cut short or damaged ({error}). Save it again.") from error
    return [Reading(sheet.name, "", partial(_worksheet_rows, sheet)) for sheet in sheets]


def _check_workbook(path: Path) -> None:
    """Refuse what calamine would run out of memory on, or would read as an empty cell though it is not."""
    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("this is not an xlsx workbook. Save it as xlsx or as CSV UTF-8.")
        _check_bytes(sum(part.file_size for part in parts))
        cells = 0
        for part in parts:
            xml = archive.read(part)
            if b"sheetData" not in xml:
                continue
            column, row = b"A", 1
            for letters, digits in map(re.Match.groups, _FILLED_CELL.finditer(xml)):
                if (len(letters), letters) > (len(column), column):
                    column = letters
                row = max(row, int(digits))
            cells += row * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column.upper())))
            if cells > LIMITS.workbook_cells:
                raise InputError(
                    f"the workbook reaches to column {column.decode()} and row {row:,}, past the limit of "
                    f"{LIMITS.workbook_cells:,} cells. Clear stray cells far from the table, or save it as CSV UTF-8."
                )
            if formula := _FORMULA_WITHOUT_VALUE.search(xml):
                raise InputError(
                    f"cell {formula[1].decode()} is a formula with no stored value. Open the workbook in a spreadsheet "
                    "and save it again; if the cell is meant as text, start it with an apostrophe."
                )


def _worksheet_rows(sheet: "CalamineSheet") -> Iterator[list[str]]:
    """A cell merged down several rows counts in each, as it does to the eye."""
    if sheet.start is None:
        return
    first_column = sheet.start[1]
    carried: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if bottom > top and left >= first_column:
            carried.setdefault(top, []).append((left - first_column, bottom))
    merges: dict[int, tuple[int, str]] = {}
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows):
        row = [_text(cell) for cell in cells]
        merges.update({at: (bottom, row[at]) for at, bottom in carried.get(number, ()) if at < len(row)})
        for at, (bottom, text) in merges.items():
            if number <= bottom:
                row[at] = text
        yield row


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.15g}"  # All that Excel keeps; and 7.0 is tunnel 7.
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(getattr(cell, "value", cell))  # An error cell has a value, such as #REF!.
