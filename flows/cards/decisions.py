"""What people decide about cards. Decisions are signed, are kept apart from results, and no run changes them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ichnos.flows.cards.catalogue import find_cards
from ichnos.kernels.cards.records import FEET, Adjustment
from ichnos.storage.archive import Archive, Rows
from ichnos.storage.card_tables import ADJUSTMENTS, CARDS, PRINT_REVIEWS, REVIEWS
from ichnos.storage.digests import digest
from ichnos.storage.errors import InputError
from ichnos.storage.log import Row, now
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.species import NONE, parse_species
from ichnos.storage.table import Table

SAME_PRINT_MM = 2.0  # a pad's centre moves less than this between libraries, and the next pad is further off
_SENSITIVITIES = (0.2, 5.0)


class Review(NamedTuple):
    """``card`` is an id or a file. ``verdict`` is species joined by ';', or blank, unidentified or unreadable."""

    card: str
    verdict: str
    note: str = ""


Undo = Rows
"""The rows which put back what a decision changed, for ``undo``."""


def review_cards(archive: Archive, reviews: Sequence[Review], by: str) -> Undo:
    """Record them all, or none."""
    cards = find_cards(archive.snapshot(), [review.card for review in reviews])
    rows = [
        {"card_id": card["card_id"], **parse_verdict(review.verdict), "note": review.note}
        for card, review in zip(cards, reviews, strict=True)
    ]
    return _decide(archive, "review", REVIEWS, rows, by)


def parse_verdict(text: str) -> dict[str, str]:
    """The status and species that a reviewer's words mean."""
    if (word := text.strip().lower()) in ("blank", "unidentified", "unreadable"):
        return {"status": word, "species": ""}
    if (species := parse_species(text)) is None:
        raise InputError(f"'{text}' is no verdict. Give the species, or blank, unidentified or unreadable.")
    return {"status": "identified" if species else "blank", "species": ";".join(sorted(species))}


def review_print(
    archive: Archive, card: str, at_mm: tuple[float, float], species: str, foot: str, by: str, *, template: bool = False
) -> Undo:
    """Confirm or correct the print whose pad is at a place. The species ``none`` says that it is no print."""
    names = parse_species(species)
    if names is None or len(names) > 1 or (names and foot not in FEET) or not np.isfinite(at_mm).all():
        raise InputError(f"A print has a place, one species and one foot ({', '.join(FEET)}).")
    scan = _scan_of(archive, card)
    nearby = (
        row["print_id"]
        for row in archive.snapshot().rows(PRINT_REVIEWS, [scan["scan_id"]], "scan_id")
        if np.hypot(row["x_mm"] - at_mm[0], row["y_mm"] - at_mm[1]) < SAME_PRINT_MM
    )
    row = {"print_id": next(nearby, digest(scan["scan_id"], at_mm)), **scan, "x_mm": at_mm[0], "y_mm": at_mm[1]}
    row |= {"species": names[0], "foot": foot, "template": template} if names else {"species": NONE}
    return _decide(archive, "review a print", PRINT_REVIEWS, [row], by)


def adjust(archive: Archive, card: str, area: Adjustment, by: str) -> Undo:
    """Change the ink tolerance in an area of a card. The next run reads that card again."""
    low, high = _SENSITIVITIES
    if not (np.isfinite(area).all() and area.x0_mm < area.x1_mm and area.y0_mm < area.y1_mm):
        raise InputError("An area runs from its top left corner to its bottom right, in millimetres.")
    if not low <= area.sensitivity <= high:
        raise InputError(f"The sensitivity must lie between {low} and {high}.")
    scan = _scan_of(archive, card)
    row = {"adjustment_id": digest(scan["scan_id"], area[:4]), **scan, **area._asdict()}
    return _decide(archive, "adjust the tolerance", ADJUSTMENTS, [row], by)


def withdraw_decisions(archive: Archive, table: Table, keys: Iterable[str], by: str) -> Undo:
    rows = [row | {"withdrawn": True} for row in archive.snapshot().rows(table, keys) if not row["withdrawn"]]
    return _decide(archive, "withdraw a decision", table, rows, by)


def undo(archive: Archive, earlier: Undo) -> None:
    archive.commit("undo", earlier)


def with_reviews(snapshot: Snapshot, cards: pd.DataFrame) -> pd.DataFrame:
    names = {"status": "reviewed_status", "species": "reviewed_species", "by": "reviewed_by", "time": "reviewed_at"}
    reviews = snapshot.frame(REVIEWS).set_index("card_id")[list(names)].rename(columns=names)
    reviewed = cards["card_id"][cards["card_id"].isin(reviews.index)]
    reviews = reviews.loc[reviewed].set_axis(reviewed.index).reindex(cards.index, fill_value="")
    return pd.concat([cards, reviews], axis="columns")


def with_print_reviews(snapshot: Snapshot, prints: pd.DataFrame) -> pd.DataFrame:
    """Add ``reviewed_species`` and ``reviewed_foot`` to prints that have a ``scan_id`` and a place."""
    prints = prints.assign(reviewed_species="", reviewed_foot="")
    reviews = snapshot.frame(PRINT_REVIEWS, ["scan_id", "x_mm", "y_mm", "species", "foot"])
    if len(reviews):
        pairs = prints[["scan_id", "x_mm", "y_mm"]].reset_index(names="row").merge(reviews, on="scan_id")
        apart_mm = np.hypot(pairs["x_mm_x"] - pairs["x_mm_y"], pairs["y_mm_x"] - pairs["y_mm_y"])
        pairs = pairs[apart_mm < SAME_PRINT_MM].drop_duplicates("row", keep="last")
        prints.loc[pairs["row"], ["reviewed_species", "reviewed_foot"]] = pairs[["species", "foot"]].to_numpy()
    return prints


def _scan_of(archive: Archive, card: str) -> Row:
    (row,) = find_cards(archive.snapshot(), [card])
    if not row["scan_id"]:
        raise InputError(f"{row['file']} has no scan: {row['problem']}.")
    return {name: row[name] for name in (CARDS.key, "scan_id")}


def _decide(archive: Archive, action: str, table: Table, rows: Sequence[Mapping[str, Any]], by: str) -> Undo:
    signed = [{**row, "by": by, "time": now()} for row in rows]
    before = {row[table.key]: row for row in archive.snapshot().rows(table, [row[table.key] for row in signed])}
    archive.commit(action, {table: signed})
    return {table: [before.get(row[table.key], row | {"withdrawn": True}) for row in signed]}
