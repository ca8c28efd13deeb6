"""Putting cards into an archive, and looking after them there. A card is named by its id, or by its file."""

import datetime
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from ichnos.flows.cards import ingest as ingesting
from ichnos.flows.cards.catalogue import Selection, change_cards, find_cards, scans_of
from ichnos.flows.cards.decisions import Review, review_cards, with_reviews, withdraw_decisions
from ichnos.flows.cards.register import Intent
from ichnos.kernels.units import INCH_MM
from ichnos.opening import AnyArchive, AnyPath, Where, open_archive, open_runner, signature
from ichnos.storage.card_tables import CARDS, REVIEWS
from ichnos.storage.errors import InputError
from ichnos.storage.scan_batches import GREY, read_scan
from ichnos.storage.scans import find_scans
from ichnos.storage.species import NONE, parse_species

if TYPE_CHECKING:
    import xarray as xr

Names = str | Iterable[str]
Day = str | datetime.date | None


def ingest(
    archive: AnyArchive,
    scans: AnyPath | Iterable[AnyPath],
    *,
    sheet: AnyPath | None = None,
    dpi: float | None = None,
    survey: str | None = None,
    reference: bool = False,
    replace: bool = False,
    **where: Unpack[Where],
) -> ingesting.Ingested:
    """Store scans, given as files or folders, in an archive, which is made if need be.

    A file that cannot be used is listed in the result's ``refused``, and the rest finish.
    """
    files = find_scans(map(Path, [scans] if isinstance(scans, str | os.PathLike) else scans))
    plan = ingesting.plan_ingest(files, Path(sheet) if sheet else None, dpi)
    intent = Intent(" ".join((survey or "").split()) or None, reference, replace)
    with open_runner(**where) as runner:
        return ingesting.ingest(open_archive(archive, create=True), runner, files, plan, intent)


def list_cards(archive: AnyArchive, *, islands: Names = (), since: Day = None, until: Day = None) -> pd.DataFrame:
    """The catalogue, with reviews, and with withdrawn cards marked. ``batch`` and ``slot`` say where the pixels are."""
    snapshot = open_archive(archive).snapshot()
    cards = snapshot.frame(CARDS, withdrawn=True)
    return with_reviews(snapshot, cards[selection(islands, since, until).covers(cards)]).reset_index(drop=True)


def open_scan(archive: AnyArchive, card: str) -> "xr.DataArray":
    """A card's stored pixels, checked against their checksum, with coordinates in millimetres."""
    import xarray as xr

    snapshot = open_archive(archive).snapshot()
    (row,) = find_cards(snapshot, [card])
    if not row["scan_id"]:
        raise InputError(f"{card} has no scan: {row['problem']}.")
    (scan,) = scans_of(snapshot, pd.DataFrame([row]))
    axes = {"y": (scan.height, scan.dpi_y), "x": (scan.width, scan.dpi_x)}
    centres = {
        axis: (axis, (np.arange(pixels) + 0.5) * INCH_MM / dpi, {"units": "mm"}) for axis, (pixels, dpi) in axes.items()
    }
    return xr.DataArray(read_scan(snapshot.store, scan), centres, tuple(axes), GREY.name, {"card_id": scan.card_id})


def correct(
    archive: AnyArchive,
    cards: Names,
    *,
    island: str | None = None,
    site: str | None = None,
    survey: str | None = None,
    line: str | None = None,
    tunnel: str | None = None,
    date: Day = None,
    species: str | None = None,
    dpi: float | None = None,
    disturbed: bool | None = None,
    reference: bool | None = None,
) -> None:
    """Change what is recorded of some cards; empty text clears a field. For many, ingest a corrected sheet."""
    text = {"island": island, "site": site, "survey": survey, "line": line, "tunnel": tunnel}
    values: dict[str, Any] = {name: " ".join(str(value).split()) for name, value in text.items() if value is not None}
    values |= {name: flag for name, flag in (("disturbed", disturbed), ("reference", reference)) if flag is not None}
    if date is not None:
        values["date"] = _iso(date)
    if species is not None:
        values["known_species"] = "" if (names := parse_species(species)) is None else ";".join(names) or NONE
    if dpi is not None:
        values["dpi_x"] = values["dpi_y"] = ingesting.checked_dpi(dpi)
    if not values:
        raise InputError("Say what to correct, such as the island, the date or the dpi.")
    change_cards(open_archive(archive), "cards correct", _listed(cards), values)


def withdraw(archive: AnyArchive, cards: Names) -> None:
    """Leave cards out of every result. Nothing is deleted."""
    change_cards(open_archive(archive), "cards withdraw", _listed(cards), {"withdrawn": True})


def restore(archive: AnyArchive, cards: Names) -> None:
    """Bring withdrawn cards back."""
    change_cards(open_archive(archive), "cards restore", _listed(cards), {"withdrawn": False})


def review(archive: AnyArchive, card: str, verdict: str | None, *, note: str = "", by: str | None = None) -> None:
    """Record a person's verdict, which outranks the sheet's and the machine's. None takes it back.

    A verdict is species' names joined by ``;``, or ``blank``, ``unidentified`` or ``unreadable``.
    """
    opened = open_archive(archive)
    if verdict is None:
        withdraw_decisions(opened, REVIEWS, [find_cards(opened.snapshot(), [card])[0]["card_id"]], signature(by))
    else:
        review_cards(opened, [Review(card, verdict, note)], signature(by))


def selection(islands: Names, since: Day, until: Day) -> Selection:
    return Selection(tuple(_listed(islands)), _iso(since), _iso(until))


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _iso(day: Day) -> str | None:
    try:
        return datetime.date.fromisoformat(str(day)[:10]).isoformat() if day else None
    except ValueError:
        raise InputError(f"{day} is not a date as YYYY-MM-DD.") from None
