"""What the review page asks for: the cards to come, and each one's facts, picture, ink and best templates."""

import math
from typing import Any

import numpy as np
import pandas as pd
from flask import Blueprint, Response, get_template_attribute, request, url_for

from ichnos.flows.cards.catalogue import find_cards, scans_of
from ichnos.flows.cards.identify import Identification
from ichnos.flows.cards.marks import load_marks
from ichnos.flows.cards.print_reviews import StandingPrint, standing_prints
from ichnos.kernels.cards.records import Marks
from ichnos.kernels.cards.starter import starter_library
from ichnos.kernels.cards.templates import best_templates
from ichnos.kernels.units import INCH_MM
from ichnos.reports.card_figures import most_telling, ring_round, species_colour
from ichnos.reports.pages import sentence
from ichnos.reports.pictures import picture_bytes
from ichnos.storage.card_tables import ADJUSTMENTS, REVIEWS
from ichnos.storage.errors import IchnosError
from ichnos.storage.log import Row
from ichnos.storage.scan_batches import read_scan
from ichnos.storage.species import NONE, common_name
from ichnos.workbench.bench import Json, bench
from ichnos.workbench.cards.finding import find
from ichnos.workbench.cards.results import card_in, results

routes = Blueprint("viewing", __name__)

_PICTURE_PIXELS = 4200  # a whole card at 300 dpi, and within what a tablet will decode
_MOST_BLOBS = 5000
_ADDED_PRINT_MM = 12.0
_ELLIPSE = ("x_mm", "y_mm", "major_mm", "minor_mm", "angle_rad")


@routes.get("/api/list")
def cards_to_come() -> Json:
    """The first ``most`` cards that pass the filters. Outside the queue, they start from the ``card`` given."""
    tally = results().tally
    asked = {"show": "queue", **request.args.to_dict()}
    positions = everything = find(tally, asked)
    if asked["show"] != "queue" and "card" in asked:
        positions = positions[positions >= (tally.cards["card_id"] == asked["card"]).to_numpy().argmax()]
    first = positions[: max(request.args.get("most", 20, type=int), 0)]
    return {"cards": tally.cards["card_id"].iloc[first].tolist(), "total": len(everything)}


@routes.get("/api/card/<card_id>")
def card(card_id: str) -> Json:
    found = results(recent="recent" in request.args)
    row, tally = card_in(found, card_id), found.tally
    queued = tally.queued(np.flatnonzero(tally.cards["card_id"].iloc[tally.queue] == card_id).tolist())
    review = next((each for each in found.snapshot.rows(REVIEWS, [card_id]) if not each["withdrawn"]), None)
    name, place, verdict = (get_template_attribute("card_figure.html", part) for part in ("name", "place", "verdict"))
    return {
        "id": card_id,
        "name": name(row).unescape(),
        "place": place(row).unescape(),
        "reference": row["reference"],
        "alert": bool(queued["alert"].any()),
        "queued": not queued.empty,
        "reasons": [sentence(reason) for reason in dict.fromkeys([*queued["why"], row["reason"]]) if reason],
        "machine": verdict(row["status"], row["species"]).unescape(),
        "sure_pct": math.floor(100 * row["confidence"]) if row["status"] in ("identified", "blank") else None,
        "sheet": row["known_species"] and verdict("blank", row["known_species"].removeprefix(NONE)).unescape(),
        "review": review and {key: review[key] for key in ("by", "time", "note")},
        "verdict": row["final_species"] or row["final_status"],
        "verdict_name": verdict(row["final_status"], row["final_species"]).unescape(),
        "scan": _scan(found, row) if row["scan_id"] else None,
    }


@routes.get("/card/<card_id>/<scan_id>.jpg")
def picture(card_id: str, scan_id: str) -> Response:
    """The address names the pixels, so a browser may keep them."""
    snapshot = bench().archive.snapshot()
    for scan in scans_of(snapshot, pd.DataFrame(find_cards(snapshot, [card_id]))):
        if scan.scan_id == scan_id:
            content = picture_bytes(read_scan(snapshot.store, scan), _PICTURE_PIXELS)
            return Response(content, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
    raise IchnosError("That scan has been replaced.")


@routes.get("/api/card/<card_id>/ink")
def ink(card_id: str) -> Json:
    """The blobs that were taken for ink, the largest first."""
    found = results(recent=True)
    if (marks := _marks(found, card_id, found.method)) is None:
        return {"blobs": []}
    blobs = marks.blobs[np.argsort(-marks.blobs["area_mm2"])[:_MOST_BLOBS]]
    return {"blobs": _rounded(np.column_stack([blobs[name] for name in _ELLIPSE]))}


@routes.get("/api/card/<card_id>/templates")
def templates(card_id: str) -> Json:
    """The library's shapes that best fit the print nearest ``x`` and ``y``."""
    found, at = results(recent=True), [request.args.get(axis, 0.0, type=float) for axis in "xy"]
    prints, marks = found.prints_of([card_id])[card_id], _marks(found, card_id, "default")
    if not prints or marks is None:
        return {"templates": []}
    nearest = min(prints, key=lambda each: math.dist(at, (each.x_mm, each.y_mm)))
    library = found.library if "default" in found.library.parts else starter_library()
    return {
        "templates": [
            {**_names(each.species, each.foot), "fit_pct": round(100 * each.score), "pads": _rounded(each.pads)}
            for each in best_templates(marks, nearest, library)
        ]
    }


def _scan(found: Identification, row: Row) -> Json:
    prints = most_telling(found.prints_of([row["card_id"]])[row["card_id"]])
    areas = found.snapshot.rows(ADJUSTMENTS, [row["scan_id"]], "scan_id")
    return {
        "picture": url_for(".picture", card_id=row["card_id"], scan_id=row["scan_id"]),
        "width": row["width"] * INCH_MM / row["dpi_x"],
        "height": row["height"] * INCH_MM / row["dpi_y"],
        "library": found.library.id,
        "prints": [_print(each) for each in standing_prints(found.snapshot, row["scan_id"], prints)],
        "areas": [area for area in areas if not area["withdrawn"]],
    }


def _print(standing: StandingPrint) -> Json:
    each, machine, review = standing
    ring = ring_round(each if machine else each._replace(width_mm=_ADDED_PRINT_MM))
    return {
        **_names(each.species, each.foot),
        "x": each.x_mm,
        "y": each.y_mm,
        "ring": [ring.x, ring.y, ring.radius],
        "toes": ring.toes,
        "machine": machine and {**_names(machine.species, machine.foot), "sure_pct": math.floor(100 * each.confidence)},
        "review": review and {key: review[key] for key in ("by", "time", "template")},
    }


def _names(species: str, foot: str) -> Json:
    name = "Not a print" if species == NONE else sentence(common_name(species))
    return {"species": species, "name": name, "foot": foot, "colour": species_colour(species)}


def _marks(found: Identification, card_id: str, method: str) -> Marks | None:
    (marks,) = load_marks(found.snapshot.store, method, [found.scan(card_id)])
    return None if isinstance(marks, str) else marks


def _rounded(figures: np.ndarray) -> Any:
    return np.nan_to_num(figures.astype(float)).round(2).tolist()
