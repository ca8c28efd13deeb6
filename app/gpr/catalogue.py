"""Listing, correcting, withdrawing and restoring an archive's lines and digs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ichnos.flows.gpr import decisions
from ichnos.flows.gpr.grids import Grid, GridName, Selection, corners, list_grids
from ichnos.flows.gpr.ingest import turtle
from ichnos.opening import AnyArchive, open_archive, signature
from ichnos.storage.errors import IchnosError, InputError
from ichnos.storage.gpr_tables import DIGS, ENDS, LINES
from ichnos.storage.line_batches import TIME, read_lines
from ichnos.storage.ordering import in_counting_order

if TYPE_CHECKING:
    import xarray as xr

_NAMES = ["grid", "site", "survey"]
_GREATEST_DEGREES = {"latitude": 90, "longitude": 180, "bearing": 360}
_LINE_COLUMNS = ["line_id", *_NAMES, "file", "channel", *ENDS, "species", "traces", "samples", "window_ns"]
_LINE_COLUMNS += ["antenna_mhz", "batch", "slot", "extra", "withdrawn"]
_DIG_COLUMNS = ["dig_id", *_NAMES, "x_m", "y_m", "found", "by", "time", "extra", "withdrawn"]


def grids(archive: AnyArchive, *, site: str | None = None, survey: str | None = None) -> pd.DataFrame:
    """A row for each grid that has a line which counts."""
    return pd.DataFrame(map(_grid_row, _chosen(archive, (), site, survey, withdrawn=False)))


def lines(
    archive: AnyArchive, grids: str | Sequence[str] = (), *, site: str | None = None, survey: str | None = None
) -> pd.DataFrame:
    """A row for each line, withdrawn ones too. No position on the globe is included."""
    chosen = _chosen(archive, grids, site, survey, withdrawn=True)
    rows = [line for grid in chosen for line in sorted(grid.lines, key=lambda line: in_counting_order(line["file"]))]
    return pd.DataFrame(rows, columns=_LINE_COLUMNS)


def digs(
    archive: AnyArchive, grids: str | Sequence[str] = (), *, site: str | None = None, survey: str | None = None
) -> pd.DataFrame:
    """A row for each hole, withdrawn ones too."""
    chosen = _chosen(archive, grids, site, survey, withdrawn=True)
    return pd.DataFrame([hole | grid.columns for grid in chosen for hole in grid.holes], columns=_DIG_COLUMNS)


def bscan(archive: AnyArchive, line_id: str) -> "xr.DataArray":
    """One line's samples, centred on zero and unfiltered, with each trace's position."""
    import xarray as xr

    opened = open_archive(archive)
    if not (rows := opened.snapshot().rows(LINES, [line_id])):
        raise IchnosError(f"There is no line {line_id}. `ichnos gpr lines` lists them, with their ids.")
    (line,) = read_lines(opened.store, rows)
    x_m, y_m = np.linspace(line.start_m, line.end_m, len(line.samples)).T
    coordinates = {
        "time": ("time", np.arange(line.samples.shape[1]) * line.interval_ns, {"units": TIME.units}),
        "x": ("trace", x_m, {"units": "m"}),
        "y": ("trace", y_m, {"units": "m"}),
    }
    return xr.DataArray(line.samples, coordinates, ("trace", "time"), "amplitude", {"file": rows[0]["file"]})


def correct(
    archive: AnyArchive,
    name: str,
    *,
    site: str | None = None,
    survey: str | None = None,
    at_m: tuple[float, float] | None = None,
    found: str | None = None,
    ends_m: tuple[float, float, float, float] | None = None,
    reverse: bool = False,
    species: str | None = None,
    origin: tuple[float, float, float] | None = None,
    by: str | None = None,
) -> pd.DataFrame:
    """Correct a dig or a line, named by its id, or a grid, named by its name. Returns the rows as they now are.

    A dig takes ``at_m`` and ``found``; a line ``ends_m`` (x0, y0, x1, y1) and ``reverse``; a grid ``species`` and
    ``origin`` (latitude, longitude, and the x axis's bearing).
    """
    opened = open_archive(archive)
    changes: dict[str, Any] = dict(zip(ENDS, map(float, ends_m), strict=True)) if ends_m else {}
    if species is not None:
        changes["species"] = species and turtle(species)
    for (column, greatest), degrees in zip(_GREATEST_DEGREES.items(), origin or (), strict=False):
        if not abs(degrees) <= greatest:
            raise InputError(f"A {column} lies between -{greatest} and {greatest} degrees.")
        changes[column] = float(degrees)
    if bool(at_m or found) == bool(changes or reverse):
        raise InputError("Say what to correct: a dig's place or finding, a line's ends, or a grid's species or origin.")
    if at_m or found:
        row = decisions.correct_dig(opened, name, at_m, found, signature(by))
        return digs(opened, row["grid_id"]).loc[lambda table: table["dig_id"] == row["dig_id"]]
    rows = decisions.correct_lines(opened, GridName(name, site, survey), changes, reverse=reverse)
    return pd.DataFrame(rows, columns=_LINE_COLUMNS)


def rename(
    archive: AnyArchive,
    grid: str,
    *,
    site: str | None = None,
    survey: str | None = None,
    new_name: str | None = None,
    new_site: str | None = None,
    new_survey: str | None = None,
) -> pd.DataFrame:
    """Give a grid another name, site or survey. Its digs go with it. Returns its lines, which have new ids."""
    given = zip(_NAMES, (new_name, new_site, new_survey), strict=True)
    if not (changes := {part: text for part, text in given if text is not None}):
        raise InputError("Give the grid's new name, site or survey.")
    rows = decisions.rename_grid(open_archive(archive), GridName(grid, site, survey), changes)
    return pd.DataFrame(rows, columns=_LINE_COLUMNS)


def withdraw(
    archive: AnyArchive, *names: str, site: str | None = None, survey: str | None = None, by: str | None = None
) -> pd.DataFrame:
    """Leave lines or digs (by id) or whole grids (by name) out of every result. Nothing is deleted."""
    return _set_withdrawn(archive, [GridName(name, site, survey) for name in names], True, by)


def restore(
    archive: AnyArchive, *names: str, site: str | None = None, survey: str | None = None, by: str | None = None
) -> pd.DataFrame:
    """Bring back what was withdrawn."""
    return _set_withdrawn(archive, [GridName(name, site, survey) for name in names], False, by)


def _set_withdrawn(archive: AnyArchive, names: list[GridName], withdrawn: bool, by: str | None) -> pd.DataFrame:
    changed = decisions.set_withdrawn(open_archive(archive), names, withdrawn, signature(by))
    kinds = zip(("line", "dig"), (LINES.key, DIGS.key), changed, strict=True)
    return pd.DataFrame([(kind, row[key]) for kind, key, rows in kinds for row in rows], columns=["kind", "id"])


def _chosen(
    archive: AnyArchive, names: str | Sequence[str], site: str | None, survey: str | None, *, withdrawn: bool
) -> list[Grid]:
    snapshot, selection = open_archive(archive).snapshot(), Selection.named(names, site, survey)
    return selection.of(list_grids(snapshot, withdrawn=withdrawn))


def _grid_row(grid: Grid) -> dict[str, object]:
    low_m, high_m = corners(grid.ends)
    return {
        **grid.columns,
        "lines": len(grid.lines),
        **dict(zip(("width_m", "height_m"), (high_m - low_m).round(3), strict=True)),
        "species": ";".join(grid.species),
        **grid.tally,
    }
