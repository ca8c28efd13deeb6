"""The pages that show results. They draw the reports' own tables and charts, from the same tally."""

from contextlib import suppress
from typing import Any

import numpy as np
from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from ichnos.flows.cards.findings import species_order
from ichnos.flows.cards.identify import Identification
from ichnos.flows.cards.tally import group_name
from ichnos.kernels.cards.records import FEET
from ichnos.reports.card_figures import species_colour
from ichnos.reports.cards import SHOWN, islands_context
from ichnos.reports.pages import TEMPLATES, sentence
from ichnos.storage.card_tables import CARDS
from ichnos.workbench.bench import bench
from ichnos.workbench.cards.finding import FILTERS, SHOWS, find
from ichnos.workbench.cards.results import NeedsRun, results

routes = Blueprint("pages", __name__)

_ROWS_A_PAGE = 100
# Offered first whatever the library knows: a person can name more than the machine, and each keeps its key.
_USUAL_SPECIES = (
    "Rattus",
    "Rattus rattus",
    "Rattus norvegicus",
    "Rattus exulans",
    "Mus musculus",
    "Mustela erminea",
    "Erinaceus europaeus",
)


def render_page(template: str, found: Identification | None = None, **context: Any) -> str:
    if found is None:
        with suppress(NeedsRun):
            found = results()
    return render_template(f"cards/{template}", **{"found": found, "colour": species_colour} | context)


@routes.errorhandler(NeedsRun)
def ask_for_a_run(error: NeedsRun) -> ResponseReturnValue:
    if not (waiting := len(bench().archive.snapshot().frame(CARDS, ["card_id"]))):
        return redirect(url_for("cards.running.add_page"))
    return render_template("cards/not_run.html", found=None, why=str(error), waiting=waiting)


@routes.get("/report.css")
def report_style() -> Response:
    return send_file(TEMPLATES / "cards.css", "text/css")


@routes.get("/")
def islands() -> str:
    found = results()
    tally, island = found.tally, request.args.get("island", "")
    alerts, cards = tally.alerts[tally.alerts["open"]], tally.tallied
    every_island = sorted(filter(None, tally.surveys["island"].unique()))
    island = island if island in every_island else ""
    if island:
        alerts, cards = alerts[alerts["island"] == island], cards[cards["island"] == island]
    return render_page(
        "islands.html",
        found,
        chosen=island,
        every_island=every_island,
        alerts=alerts.head(SHOWN.alerts).to_dict("records"),
        alert_count=len(alerts),
        card_count=len(cards),
        statuses=cards["final_status"].value_counts().to_dict(),
        waiting=len(find(tally, {"island": island, "show": "queue"})),
        **islands_context(tally, island),
    )


@routes.get("/find")
def listing() -> str:
    found = results()
    tally, asked = found.tally, {name: value for name in FILTERS if (value := request.args.get(name))}
    asked.setdefault("show", "all")
    positions = find(tally, asked)
    pages = max(1, -(-len(positions) // _ROWS_A_PAGE))
    page = min(max(request.args.get("page", 1, type=int), 1), pages)
    shown = positions[(page - 1) * _ROWS_A_PAGE :][:_ROWS_A_PAGE]
    surveys = tally.surveys[tally.surveys["island"] == asked["island"]] if "island" in asked else tally.surveys
    return render_page(
        "find.html",
        found,
        asked=asked,
        shows=SHOWS,
        islands=[(name, name) for name in sorted(tally.surveys["island"].unique()) if name],
        surveys=[(name, name) for name in sorted(surveys["survey"].unique(), reverse=True)],
        species=[(name, sentence(group_name(name))) for name in tally.species],
        rows=tally.cards.iloc[shown].assign(queued=np.isin(shown, tally.queue)).to_dict("records"),
        total=len(positions),
        page=page,
        pages=pages,
    )


@routes.get("/review")
def review() -> str:
    found = results()
    others = species_order({*found.tally.species, *found.library.species} - set(_USUAL_SPECIES))
    return render_page("review.html", found, species=[*_USUAL_SPECIES, *others], feet=FEET)
