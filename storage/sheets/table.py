"""The one reader of sheets: find the header, and gather the cells beneath it as text."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from ichnos.storage.errors import InputError
from ichnos.storage.sheets.formulas import restore
from ichnos.storage.sheets.rows import LIMITS, Reading, readings

_CELLS_AT_ONCE = 20_000
_NUMBERING = re.compile(r"(?<=.) (no|nr|num|number|name|id|code)$")
_FILE_SUFFIX = re.compile(r"\.[A-Za-z]\w{2,3}\s*$")
_ASIDE = re.compile(r"(grand |sub-?)?totals?\b:?( \(?\d.*)?|sum|count:?|(#|notes?:) \D.*", re.IGNORECASE | re.DOTALL)
_UNIT = re.compile(
    r"[-–—=_*`]*|[(\[]?(m|ft|metres|meters|feet|deg|degrees|°|dpi|yyyy-mm-dd|y/n|-)[)\]]?", re.IGNORECASE
)


class Table(NamedTuple):
    """``cells`` has the headings as written, is indexed by the spreadsheet's row numbers, and holds only text."""

    cells: pd.DataFrame
    delimiter: str
    notes: list[str]


class _Header(NamedTuple):
    reading: Reading
    row: int
    headings: list[str]
    lacking: list[str]
    known: int


def heading_key(heading: str) -> str:
    """Equal for ``Tunnel No.``, ``tunnel_id`` and ``TUNNEL``, and for ``X0 (m)`` and ``x0_m``."""
    words = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", heading).casefold()))
    return _NUMBERING.sub("", words).replace(" ", "")


def read_table(path: str | Path, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Every column of a sheet as text, indexed by row number.

    The columns asked for take the names given, however they are headed. An optional one that is absent is empty.
    """
    names = {heading_key(name): name for name in (*required, *optional)}
    with naming(path):
        cells = find_table(Path(path), lambda heading: names.get(heading_key(heading)), required).cells
        for name in names.values():
            heading = one_heading(name, [each for each in cells.columns if names.get(heading_key(each)) == name])
            cells = cells.assign(**{name: ""}) if heading is None else cells.rename(columns={heading: name})
    return cells


def one_heading(name: str, headings: list[str]) -> str | None:
    """Of the headings that could mean ``name``, the one that does. The name itself comes before any other."""
    headings = [heading for heading in headings if heading.strip().casefold() == name] or headings
    if len(headings) > 1:
        both = " and ".join(repr(heading.strip()) for heading in headings)
        raise InputError(f"the columns {both} could each be '{name}'. Rename or remove one.")
    return headings[0] if headings else None


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put the sheet's name before any cause."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{Path(path).name}: {error}") from error


def find_table(
    path: Path, recognise: Callable[[str], str | None], required: Collection[str], worksheet: str = ""
) -> Table:
    """The table whose header has the ``required`` columns, as named by ``recognise(heading)``.

    That header also settles a CSV file's delimiter. Of several worksheets that have it, one named ``worksheet`` wins.
    """
    headers, failures = [], []
    for reading in readings(path):
        try:
            headers.append(_best_header(reading, recognise, required))
        except InputError as error:  # Under the wrong delimiter, good CSV may not parse.
            failures.append(error)
    complete = [header for header in headers if not header.lacking]
    if not complete:
        raise failures[0] if failures else InputError(_no_header(headers))
    complete = [h for h in complete if h.reading.worksheet.strip().casefold() == worksheet] or complete
    if len(names := list(dict.fromkeys(header.reading.worksheet for header in complete))) > 1:
        raise InputError(
            f"the worksheets {', '.join(map(repr, names))} could each be the one. Gather their rows in one worksheet"
            + (f", or name the right one '{worksheet}'." if worksheet else ".")
        )
    return _gather(max(complete, key=lambda header: (header.known, len(header.headings))))


def _best_header(reading: Reading, recognise: Callable[[str], str | None], required: Collection[str]) -> _Header:
    best = _Header(reading, 0, [], list(required), 0)
    for number, row in enumerate(islice(reading.rows(), LIMITS.title_rows), 1):
        found = {recognise(cell) for cell in row[: LIMITS.columns]} - {None}
        lacking = [name for name in required if name not in found]
        if (-len(lacking), len(found)) > (-len(best.lacking), best.known) or (any(row) and not best.headings):
            best = _Header(reading, number, row, lacking, len(found))
    return best


def _no_header(headers: list[_Header]) -> str:
    best = max(headers, key=lambda header: (header.known, len(header.headings)), default=None)
    if best is None or not best.headings:
        return "the sheet is empty."
    seen = ", ".join(repr(heading[:30]) for heading in best.headings[:12] if heading)
    return f"no column is headed {' or '.join(map(repr, best.lacking))}. Row {best.row} has {seen}."


def _gather(header: _Header) -> Table:
    headings = [heading.strip() for heading in header.headings]
    if any(headings[LIMITS.columns :]):
        raise InputError(f"the sheet has more than {LIMITS.columns} columns.")
    headings = headings[: LIMITS.columns]
    width = len(headings)
    notes: list[str] = []
    rows = _body(header, width, notes)
    numbers: list[int] = []
    pieces: list[list[pa.Array]] = [[] for _ in headings]
    while chunk := list(islice(rows, _CELLS_AT_ONCE // width)):
        numbers += [number for number, _ in chunk]
        for piece, cells in zip(pieces, zip(*(row for _, row in chunk), strict=True), strict=True):
            piece.append(pa.array(cells, pa.large_string()))

    columns: dict[str, pd.Series] = {}
    for place, (heading, piece) in enumerate(zip(restore(pa.array(headings)).to_pylist(), pieces, strict=True), 1):
        texts = pd.Series(restore(pa.chunked_array(piece, pa.large_string()).combine_chunks()), dtype="str")
        if heading in columns and not texts.equals(columns[heading]):
            heading += " " * place  # Keeps both, under the same key, for the caller to judge.
        if heading or (texts.str.strip() != "").any():
            columns[heading or f"column {place}"] = texts
    frame = pd.DataFrame(columns).set_axis(pd.Index(numbers, dtype="int64", name="row"))
    return Table(frame, header.reading.delimiter, notes)


def _body(header: _Header, width: int, notes: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows of data, padded to ``width``, without empty rows, repeated headers or asides."""
    most_rows = min(LIMITS.rows, LIMITS.cells // width)
    first_heading = next(filter(None, map(str.strip, header.headings)))
    for number, row in enumerate(islice(header.reading.rows(), header.row, None), header.row + 1):
        if number - header.row > most_rows:
            raise InputError(f"the sheet has more than {most_rows:,} rows, the limit for {width} columns. Split it.")
        first = (row and row[0].strip()) or next((cell for cell in map(str.strip, row) if cell), "")
        if not first or (first.lstrip("\ufeff") == first_heading and row[1:] == header.headings[1:]):
            continue
        if _is_aside(first, row):
            if len(notes) < 10:
                notes.append(f"Row {number} ('{first[:40]}') was passed over as a total, a remark or units.")
            continue
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"row {number} has more cells than the header's {width}. "
                f"Put quotation marks round any value that holds {header.reading.delimiter!r}."
            )
        yield number, row if len(row) == width else (row + [""] * width)[:width]


def _is_aside(first: str, row: list[str]) -> bool:
    """Whether a row that starts so is a total, a remark or the columns' units. One that names a file is none."""
    if _ASIDE.fullmatch(first):
        return not any(_FILE_SUFFIX.search(cell) for cell in row if cell.strip() != first)
    return bool(_UNIT.fullmatch(first)) and all(_UNIT.fullmatch(cell.strip()) for cell in row)
