"""Reports and exports to download. They are the command line's own files."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Blueprint, render_template

from ichnos import gpr
from ichnos.flows.gpr.grids import list_grids
from ichnos.kernels.gpr.methods import METHODS
from ichnos.opening import Where
from ichnos.storage.errors import InputError, Refusal
from ichnos.workbench.bench import Json, bench, start_job, text
from ichnos.workbench.jobs import Outcome

routes = Blueprint("results", __name__)

Writer = Callable[..., tuple[Path, list[Refusal]]]


def _from(command: Callable[..., Any], name: str) -> Writer:
    return lambda archive, out, **options: (out / name, command(archive, out, **options).refused)


def _exported(format: str) -> Writer:
    def write(archive: Any, out: Path, **options: Any) -> tuple[Path, list[Refusal]]:
        done = gpr.export(archive, out / "export", format, **options)
        if len(done.files) == 1:
            return done.files[0], done.refused
        return Path(shutil.make_archive(str(out / "likelihood"), "zip", out / "export")), done.refused

    return write


def _trained(archive: Any, out: Path, method: str, **options: Any) -> tuple[Path, list[Refusal]]:
    return out / "model.json", gpr.train(archive, out / "model.json", **options).refused


_WRITERS: dict[str, Writer] = {
    "report": _from(gpr.locate, "report.html"),
    "dig-sheet": _from(gpr.locate, "dig-sheet.html"),
    "nests": _from(gpr.locate, "nests.csv"),
    "crossval": _from(gpr.crossval, "report.html"),
    "model": _trained,
    "netcdf": _exported("netcdf"),
    "geojson": _exported("geojson"),
}


@routes.get("/results")
def page() -> str:
    return render_template("radar/results.html", grids=list_grids(bench().archive.snapshot()), methods=METHODS)


@routes.post("/api/results")
def download() -> Json:
    if (write := _WRITERS.get(text("result"))) is None:
        raise InputError("Choose a result to download.")
    archive, transfers = bench().archive, bench().transfers
    options = {"method": text("method"), "grids": text("grid") or ()}

    def work(where: Where) -> Outcome:
        file, refused = write(archive, transfers.new_folder(), **options, **where)
        if refused:
            return Outcome(
                f"{file.name} is ready, but not whole.", refused=refused, link=("Download", transfers.offer(file))
            )
        return Outcome(f"Downloading {file.name}.", download=transfers.offer(file))

    return start_job("Writing results", work)
