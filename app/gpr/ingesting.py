"""Getting radar lines and digs into an archive."""

import dataclasses
from collections import Counter
from pathlib import Path
from typing import Unpack

import pandas as pd

from ichnos.flows.gpr import ingest as flow
from ichnos.flows.gpr.layout import Layout, lay_out
from ichnos.opening import AnyArchive, AnyPath, Where, open_archive, open_runner, signature
from ichnos.reports.radar import write_layout_page
from ichnos.storage.errors import InputError
from ichnos.storage.gpr_tables import ENDS, GRID_FACTS
from ichnos.storage.log import Row
from ichnos.storage.radar import read_radar
from ichnos.storage.results import results_folder
from ichnos.storage.sheets import read_digs_sheet, read_lines_sheet
from ichnos.storage.sheets.writing import write_csv
from ichnos.wording import counted


def info(file: AnyPath) -> pd.Series:
    """What a radar file's header says. Remarks on the file are in ``attrs["notes"]``."""
    try:
        radar = read_radar(Path(file))
    except InputError as error:
        raise InputError(f"{file}: {error}.") from error
    facts = pd.Series(radar.info(), dtype=object)
    facts.attrs["notes"] = radar.notes
    return facts


def ingest(
    archive: AnyArchive,
    lines: AnyPath | None = None,
    digs: AnyPath | None = None,
    *,
    layout: Layout | None = None,
    grid: str | None = None,
    site: str | None = None,
    survey: str | None = None,
    species: str | None = None,
    channel: int | None = None,
    replace: bool = False,
    by: str | None = None,
    **where: Unpack[Where],
) -> flow.Ingest:
    """Add lines, digs or both to an archive, which is made if need be.

    ``lines`` is a sheet, or one grid's folder with its ``layout``; that grid is named after the folder, or ``grid``.
    ``site``, ``survey``, ``species`` and ``channel`` serve wherever a sheet gives none. With ``replace``, a line takes
    over from a stored one of its name or place, which is withdrawn.
    """
    if lines is None and digs is None:
        raise InputError("There is nothing to ingest. Give a lines sheet, a folder of lines or a digs sheet.")
    given = {"site": site, "survey": survey, "species": species, "channel": channel}
    line_rows, line_notes = ([], []) if lines is None else _lines(Path(lines), layout, grid)
    dig_rows, dig_notes = ([], []) if digs is None else _rows(read_digs_sheet(Path(digs)))
    line_rows, dig_rows = flow.filled_in(line_rows, given), flow.filled_in(dig_rows, given)
    opened = open_archive(archive, create=lines is not None)
    with open_runner(**where) as runner:
        done = flow.ingest(opened, runner, line_rows, dig_rows, replace=replace, by=signature(by))
    return dataclasses.replace(done, notes=line_notes + dig_notes + done.notes)


def preview(lines: AnyPath, out: AnyPath, *, layout: Layout | None = None, grid: str | None = None) -> pd.DataFrame:
    """Draw a sheet's or a folder's lines in ``out/layout.html``, and ingest nothing.

    A folder's layout is also written as ``lines.csv``, to be edited and ingested.
    """
    rows, notes = _lines(Path(lines), layout, grid)
    rows = flow.filled_in(rows, {})
    table = pd.DataFrame(rows, columns=["grid", "file", *ENDS])
    with results_folder(out) as draft:
        write_layout_page(rows, draft / "layout.html")
        if layout:
            files = [Path(row["path"]).as_posix() for row in rows]
            write_csv(table.assign(file=files, **dict.fromkeys(GRID_FACTS, "")), draft / "lines.csv")
    table.attrs["notes"] = notes
    return table


def summary(done: flow.Ingest) -> str:
    """What an ingest did, in a sentence or two."""
    worded = {"withdrawn": "left withdrawn", "replaced": "replaced (the old ones are withdrawn)"}
    lines = f"{counted(len(done.lines), 'line')} in {counted(done.lines['grid_id'].nunique(), 'grid')}"
    sentences = []
    for subject, table in ((lines, done.lines), (counted(len(done.digs), "dig"), done.digs)):
        if counts := Counter(table["outcome"]).most_common():
            sentences.append(f"{subject}: {', '.join(f'{n:,} {worded.get(said, said)}' for said, n in counts)}.")
    return " ".join(sentences) or "Nothing was ingested."


def _lines(path: Path, layout: Layout | None, grid: str | None) -> tuple[list[Row], list[str]]:
    if not path.is_dir():
        if layout or grid:
            raise InputError(f"{path} is not a folder. A layout and a grid's name go with a folder, not with a sheet.")
        return _rows(read_lines_sheet(path))
    if layout is None:
        raise InputError(f"{path} is a folder, so say how its lines were laid out, starting with their spacing.")
    rows, notes = lay_out(path, layout)
    return [row | {"grid": (grid or "").strip() or row["grid"]} for row in rows], notes


def _rows(sheet: pd.DataFrame) -> tuple[list[Row], list[str]]:
    columns = sheet.astype(object).where(sheet.notna(), None)
    return [{str(name): value for name, value in row.items()} for row in columns.to_dict("records")], sheet.attrs[
        "notes"
    ]
