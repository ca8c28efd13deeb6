"""Adding lines from the browser: one at a time, as a folder with a layout, or with their sheets."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from flask import Blueprint, render_template

from ichnos import gpr
from ichnos.flows.gpr.grids import list_grids
from ichnos.gpr.ingesting import summary
from ichnos.opening import Where
from ichnos.storage.errors import InputError
from ichnos.storage.radar import SUFFIXES, find_radar_files
from ichnos.storage.sheets import read_lines_sheet
from ichnos.storage.sheets.matching import find_beside
from ichnos.storage.sheets.writing import write_csv
from ichnos.workbench.bench import Json, bench, flag, number, optional_number, reviewer, start_job, text
from ichnos.workbench.jobs import Outcome
from ichnos.workbench.radar.maps import TURTLES

routes = Blueprint("adding", __name__)

_FILES = "files"  # the upload's zone of radar files


@routes.get("/add")
def page() -> str:
    return render_template("radar/add.html", turtles=TURTLES, total=len(list_grids(bench().archive.snapshot())))


@routes.post("/api/line")
def add_line() -> Json:
    unit, grid = "ft" if text("units") == "ft" else "m", text("grid")
    ends = {f"{end}_{unit}": number(end) for end in ("x0", "y0", "x1", "y1")}
    if not grid:
        raise InputError("Name the grid.")

    def arguments(upload: Path) -> dict[str, Any]:
        folder = _radar_folder(upload)
        if len(files := find_radar_files(folder)) > 1:
            raise InputError("Choose one line's file, with its header file if it has one.")
        write_csv(pd.DataFrame([{"grid": grid, "file": files[0].name, **ends}]), folder / "line.csv")
        return {"lines": folder / "line.csv"}

    return _start(arguments, stay=flag("stay"))


@routes.post("/api/folder")
def add_folder() -> Json:
    grid, cross_lines = text("grid"), optional_number("cross_lines")
    layout = gpr.Layout(
        spacing=number("spacing"),
        length=optional_number("length"),
        along="y" if text("along") == "y" else "x",
        zigzag=flag("zigzag"),
        cross_lines=None if cross_lines is None else int(cross_lines),
        feet=text("units") == "ft",
    )

    def arguments(upload: Path) -> dict[str, Any]:
        if (folder := _radar_folder(upload)) == upload / _FILES and not grid:
            raise InputError("Name the grid, or choose its whole folder.")
        return {"lines": folder, "layout": layout, "grid": grid}

    return _start(arguments)


@routes.post("/api/sheets")
def add_sheets() -> Json:
    def arguments(upload: Path) -> dict[str, Any]:
        lines, digs = (next((upload / zone).glob("*"), None) for zone in ("lines", "digs"))
        return {"lines": lines and _put_beside_its_files(lines, upload / _FILES), "digs": digs}

    return _start(arguments)


def _start(arguments: Callable[[Path], dict[str, Any]], *, stay: bool = False) -> Json:
    archive, transfers, upload = bench().archive, bench().transfers, text("upload")
    options: dict[str, Any] = {name: text(name) for name in ("site", "survey", "species")}
    options |= {"channel": int(optional_number("channel") or 1), "replace": flag("replace"), "by": reviewer()}
    if not upload:
        raise InputError("Choose some files first.")

    def work(where: Where) -> Outcome:
        with transfers.uploaded(upload) as folder:
            done = gpr.ingest(archive, **arguments(folder), **options, **where)
        grids = list(done.lines["grid_id"].unique())
        link = ("See the map", f"/radar/grids/{grids[0]}") if len(grids) == 1 else ("See the maps", "/radar/")
        added = len(done.lines) + len(done.digs) > 0
        return Outcome(summary(done), done.notes, done.refused, link if added and not stay else None, failed=not added)

    return start_job("Adding lines", work)


def _folders(root: Path) -> list[Path]:
    return [root, *sorted(path for path in root.rglob("*") if path.is_dir())] if root.is_dir() else []


def _radar_folder(upload: Path) -> Path:
    folders = [folder for folder in _folders(upload / _FILES) if find_radar_files(folder)]
    if not folders:
        raise InputError(f"None of those is a radar file ({', '.join(sorted(SUFFIXES))}).")
    if len(folders) > 1:
        raise InputError("Those lines lie in several folders. Add one grid's folder at a time, or use a sheet.")
    return folders[0]


def _put_beside_its_files(sheet: Path, root: Path) -> Path:
    """A browser does not say where a sheet lay, so it goes to the folder from which most of its files are found."""
    if not (folders := _folders(root)):
        raise InputError("Choose the folder of radar files that the sheet lists.")
    files = read_lines_sheet(sheet)["file"][:20]
    home = max(folders, key=lambda folder: sum(find_beside(folder, file).is_file() for file in files))
    return sheet.replace(home / sheet.name)
