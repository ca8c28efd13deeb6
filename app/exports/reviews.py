"""Reviews by an expert elsewhere: a sheet and a page of pictures go out, and the sheet comes back filled in."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ichnos.flows.cards.decisions import Review, parse_verdict, review_cards
from ichnos.flows.cards.identify import Identification
from ichnos.reports.card_figures import cards_with_figures
from ichnos.reports.pages import write_page
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import CARDS, REVIEWS
from ichnos.storage.errors import InputError, Refusal
from ichnos.storage.log import Row
from ichnos.storage.sheets import read_table
from ichnos.storage.sheets.workbooks import add_table, new_workbook
from ichnos.storage.species import common_name

SHEET, PICTURES = "reviews.xlsx", "pictures.html"
_PICTURE_PIXELS = 2400  # 200 dpi on an A4 scan: toes show, and fifty cards still go by email.
_TO_FILL = ["verdict", "reviewer", "note"]
_CONTEXT = ["island", "survey", "line", "tunnel", "status", "species", "confidence", "why"]


class TakenReviews(NamedTuple):
    """Counts of the sheet's rows: recorded now, recorded already, and left empty. The rest were refused."""

    recorded: int
    unchanged: int
    empty: int
    refused: list[Refusal]


def write_review_pack(found: Identification, folder: Path, most: int) -> pd.DataFrame:
    """Write the head of the review queue into ``folder``, and return the sheet."""
    tally = found.tally
    cards = tally.queued(range(len(tally.queue))[:most])
    sheet = cards.assign(number=range(1, len(cards) + 1), **dict.fromkeys(_TO_FILL, ""))
    sheet = sheet[["number", "file", "page", *_TO_FILL, *_CONTEXT, "card_id"]].round({"confidence": 2})
    sheet = sheet.rename(columns={"status": "machine_status", "species": "machine_species"}).reset_index(drop=True)
    choices = [*map(common_name, tally.species), "blank", "unidentified", "unreadable"]
    with new_workbook(folder / SHEET) as book:
        worksheet = add_table(book, "Reviews", sheet)
        add_table(book, "Choices", pd.DataFrame({"choice": choices}))
        verdict = list(sheet.columns).index("verdict")
        worksheet.set_column(verdict, verdict + len(_TO_FILL) - 1, 24, book.add_format({"bg_color": "#fcf6e4"}))
        offer = {"validate": "list", "source": f"=Choices!$A$2:$A${len(choices) + 1}", "show_error": False}
        worksheet.data_validation(1, verdict, max(1, len(sheet)), verdict, offer)
    write_page(
        folder / PICTURES, "card_reviews.html", cards=cards_with_figures(found, cards, _PICTURE_PIXELS), sheet=SHEET
    )
    return sheet


def take_review_sheet(archive: Archive, path: Path, by: str, *, replace: bool = False) -> TakenReviews:
    """Record the verdicts in a sheet that has ``card_id`` and ``verdict``. ``by`` signs the rows with no ``reviewer``.

    Taking a sheet twice changes nothing. Unless ``replace`` is given, it never overturns a review in the archive,
    which may have been made while the sheet was away.
    """
    table = read_table(path, ["card_id", "verdict"], optional=_TO_FILL[1:])
    table = table[["card_id", *_TO_FILL]].apply(lambda column: column.str.strip())
    filled = table[table["verdict"] != ""]
    snapshot, ids = archive.snapshot(), set(filled["card_id"])
    known = {row["card_id"] for row in snapshot.rows(CARDS, ids)}
    standing = {row["card_id"]: row for row in snapshot.rows(REVIEWS, ids) if not row["withdrawn"]}
    disputed = filled.groupby("card_id")["verdict"].nunique() > 1

    reviews: dict[str, list[Review]] = {}
    refused, unchanged = [], 0
    for number, card_id, verdict, reviewer, note in filled.itertuples():
        try:
            if card_id not in known:
                raise InputError(f"the archive has no card with the id '{card_id}'")
            if disputed[card_id]:
                raise InputError("another row gives this card another verdict")
            if _is_new(parse_verdict(verdict), standing.get(card_id), replace):
                reviews.setdefault(reviewer or by, []).append(Review(card_id, verdict, note))
            else:
                unchanged += 1
        except InputError as error:
            refused.append(Refusal(f"{path.name}, row {number}", str(error)))
    for reviewer, theirs in reviews.items():
        review_cards(archive, theirs, reviewer)
    return TakenReviews(sum(map(len, reviews.values())), unchanged, len(table) - len(filled), refused)


def _is_new(verdict: dict[str, str], standing: Row | None, replace: bool) -> bool:
    if standing is None:
        return True
    if all(standing[name] == value for name, value in verdict.items()):
        return False
    if not replace:
        raise InputError(
            f"{standing['by']} has reviewed this card as {standing['species'] or standing['status']}; "
            "give --replace to overturn that"
        )
    return True
