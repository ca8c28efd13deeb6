"""Downloads of the results on screen, written by the code that the commands use; and reviews coming back."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint
from flask.typing import ResponseReturnValue

import ichnos.cards
from ichnos.cards.identification import write_results
from ichnos.flows.cards.identify import Identification
from ichnos.opening import Where
from ichnos.reports.cards import write_cards_report
from ichnos.storage.errors import InputError
from ichnos.storage.libraries import write_library
from ichnos.wording import counted
from ichnos.workbench.bench import Json, bench, flag, reviewer, start_job, text
from ichnos.workbench.cards.pages import ask_for_a_run, render_page
from ichnos.workbench.cards.results import NeedsRun, results
from ichnos.workbench.jobs import Outcome

routes = Blueprint("exporting", __name__)


class Export(NamedTuple):
    title: str
    holds: str
    write: Callable[[Identification, Path], object]


def _format(name: str) -> Callable[[Identification, Path], object]:
    return lambda found, folder: ichnos.cards.export(found, folder, formats=name)


EXPORTS = {
    "report": Export(
        "Report",
        "One page to read, print or send: alerts, indices and the cards worth a look.",
        lambda found, folder: write_cards_report(found, folder / "report.html"),
    ),
    "workbook": Export("Excel workbook", "Islands, alerts, cards and surveys, a sheet each.", _format("workbook")),
    "tables": Export("CSV tables", "Cards, prints, islands and alerts, with the report.", write_results),
    "darwin-core": Export("Darwin Core", "Occurrences, for GBIF and other atlases.", _format("darwin-core")),
    "histories": Export("Detection histories", "Tunnels by surveys, for occupancy models.", _format("histories")),
    "reviews": Export(
        "Cards for an expert",
        "The head of the queue as pictures, with a sheet to fill in and send back.",
        lambda found, folder: ichnos.cards.send_reviews(found, folder),
    ),
    "library": Export(
        "Library",
        "What these results were matched against, for use on another archive.",
        lambda found, folder: write_library(found.library, folder / "library.json"),
    ),
}


@routes.get("/export")
def export_page() -> ResponseReturnValue:
    try:
        return render_page("export.html", results(), exports=EXPORTS)
    except NeedsRun as error:
        return ask_for_a_run(error)


@routes.post("/api/export")
def export() -> Json:
    if (name := text("export")) not in EXPORTS:
        raise InputError(f"There is no export {name!r}. Choose from {', '.join(EXPORTS)}.")
    found, transfers = results(), bench().transfers

    def work(_: Where) -> Outcome:
        folder = transfers.new_folder() / f"cards-{name}"
        folder.mkdir()
        EXPORTS[name].write(found, folder)
        for hidden in folder.glob(".*"):
            hidden.unlink()
        files = list(folder.iterdir())
        file = files[0] if len(files) == 1 else Path(shutil.make_archive(str(folder), "zip", folder))
        return Outcome(f"{file.name} is in your downloads.", download=transfers.offer(file))

    return start_job("Writing the export", work)


@routes.post("/api/take-reviews")
def take_reviews() -> Json:
    archive, transfers, upload = bench().archive, bench().transfers, text("upload")
    by, replace = reviewer(), flag("replace")

    def work(_: Where) -> Outcome:
        with transfers.uploaded(upload) as folder:
            if (sheet := next(folder.glob("sheet/*"), None)) is None:
                raise InputError("Choose the expert's sheet first.")
            taken = ichnos.cards.take_reviews(archive, sheet, by=by, replace=replace)
        return Outcome(f"Recorded {counted(taken.recorded, 'review')}.", refused=taken.refused)

    return start_job("Taking in reviews", work)
