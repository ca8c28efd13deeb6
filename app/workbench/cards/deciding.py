"""A reviewer's decisions. Each is on disk before it is answered, and the answer says how to undo it."""

import secrets

from flask import Blueprint

from ichnos.flows.cards import decisions
from ichnos.flows.cards.decisions import Review, Undo
from ichnos.flows.cards.print_reviews import correct_print
from ichnos.kernels.cards.records import Adjustment, Print
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import ADJUSTMENTS, REVIEWS
from ichnos.storage.errors import IchnosError, InputError
from ichnos.storage.log import Row
from ichnos.workbench.bench import Json, bench, flag, number, reviewer, text
from ichnos.workbench.cards.results import card_in, results

routes = Blueprint("deciding", __name__, url_prefix="/api")

_LONGEST_TEXT = 2000


class Undoings:
    """How to put back each decision made since the server started."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._kept: dict[str, tuple[Undo, list[Row]]] = {}

    def keep(self, undo: Undo) -> Json:
        self._kept[key := secrets.token_hex(8)] = undo, self._rows_now(undo)
        return {"undo": key}

    def undo(self, key: str) -> None:
        if key not in self._kept:
            raise IchnosError("That can no longer be undone here. Open the card, and decide again.")
        undo, as_left = self._kept[key]
        if self._rows_now(undo) != as_left:
            raise IchnosError("That was not undone, because someone has decided differently since.")
        decisions.undo(self._archive, undo)
        del self._kept[key]

    def _rows_now(self, undo: Undo) -> list[Row]:
        snapshot = self._archive.snapshot()
        now = (snapshot.rows(table, [row[table.key] for row in rows]) for table, rows in undo.items())
        return [row for rows in now for row in rows if not row["withdrawn"]]


@routes.post("/card/<card_id>/verdict")
def review_card(card_id: str) -> Json:
    review = Review(card_id, text("verdict"), text("note"))
    if max(len(review.verdict), len(review.note)) > _LONGEST_TEXT:
        raise InputError(f"A verdict or a note holds up to {_LONGEST_TEXT:,} characters.")
    return _answer(decisions.review_cards(bench().archive, [review], reviewer()))


@routes.post("/card/<card_id>/take-back")
def take_back(card_id: str) -> Json:
    return _answer(decisions.withdraw_decisions(bench().archive, REVIEWS, [card_id], reviewer()))


@routes.post("/card/<card_id>/print")
def review_print(card_id: str) -> Json:
    found = results()
    card, prints = card_in(found, card_id), found.prints_of([card_id])[card_id]
    said = Print(text("species"), text("foot"), number("x"), number("y"), 0.0, 0.0, 1.0, ())
    return _answer(correct_print(bench().archive, card, prints, said, reviewer(), template=flag("template")))


@routes.post("/card/<card_id>/area")
def adjust(card_id: str) -> Json:
    area = Adjustment(*map(number, Adjustment._fields))
    return _answer(decisions.adjust(bench().archive, card_id, area, reviewer()))


@routes.post("/area/<adjustment_id>/remove")
def remove_area(adjustment_id: str) -> Json:
    return _answer(decisions.withdraw_decisions(bench().archive, ADJUSTMENTS, [adjustment_id], reviewer()))


@routes.post("/undo")
def undo() -> Json:
    bench().keep(Undoings).undo(text("undo"))
    return {}


def _answer(undo: Undo) -> Json:
    return bench().keep(Undoings).keep(undo)
