"""Choosing, naming and changing the catalogue's cards."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ichnos.kernels.cards.records import Adjustment
from ichnos.storage.archive import Archive
from ichnos.storage.card_tables import ADJUSTMENTS, CARDS
from ichnos.storage.errors import IchnosError
from ichnos.storage.log import Row
from ichnos.storage.scan_batches import Scan
from ichnos.storage.sheets import name_key
from ichnos.storage.snapshot import Snapshot

SCAN_COLUMNS = list(Scan._fields[:-1])
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Selection:
    """The cards that a run covers; by default, all. Dates are inclusive, as YYYY-MM-DD, and leave out undated cards."""

    islands: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None

    def covers(self, cards: pd.DataFrame) -> pd.Series:
        chosen = pd.Series(True, cards.index)
        if self.islands:
            wanted = set(map(name_key, self.islands))
            chosen &= cards["island"].isin([name for name in cards["island"].unique() if name_key(name) in wanted])
        if self.since:
            chosen &= cards["date"] >= self.since
        if self.until:
            chosen &= cards["date"].between("0", self.until)
        return chosen


def select_cards(
    snapshot: Snapshot, selection: Selection | None = None, columns: Sequence[str] = tuple(CARDS.columns)
) -> pd.DataFrame:
    """The chosen cards that are not withdrawn. There is at least one."""
    cards = snapshot.frame(CARDS, list(dict.fromkeys([*columns, "island", "date"])))
    if cards.empty:
        raise IchnosError("The archive holds no cards. Add some with `ichnos cards ingest`.")
    if selection is None or selection == Selection():
        return cards
    islands = {name_key(name): name for name in cards["island"].unique() if name}
    if unknown := [name for name in selection.islands if name_key(name) not in islands]:
        known = ", ".join(sorted(islands.values())[:30]) or "none"
        raise IchnosError(f"The archive has no island named {unknown[0]}. Its islands are: {known}.")
    if (cards := cards[selection.covers(cards)]).empty:
        raise IchnosError("No card falls within those dates. Undated cards are left out when dates are given.")
    return cards


def scans_of(snapshot: Snapshot, cards: pd.DataFrame, chosen: np.ndarray | None = None) -> Iterator[Scan]:
    """In order, those of the cards that have pixels. Choosing by a mask spares a copy of a large table."""
    adjustments = defaultdict(list)
    for scan_id, *area in snapshot.frame(ADJUSTMENTS, ["scan_id", *Adjustment._fields]).itertuples(index=False):
        adjustments[scan_id].append(Adjustment(*area))
    for start in range(0, len(cards), _ROWS_AT_ONCE):
        some = cards[SCAN_COLUMNS].iloc[start : start + _ROWS_AT_ONCE]
        some = some if chosen is None else some[chosen[start : start + _ROWS_AT_ONCE]]
        for scan in map(Scan, *(some[column].tolist() for column in SCAN_COLUMNS)):
            if scan.scan_id in adjustments:
                yield scan._replace(adjustments=tuple(sorted(adjustments[scan.scan_id])))
            elif scan.scan_id:
                yield scan


def find_cards(snapshot: Snapshot, names: Sequence[str]) -> list[Row]:
    """The card that each name means: its id, or its file where no other card has that file. Withdrawn cards too."""
    matches: dict[str, list[Row]] = defaultdict(list)
    for column in ("card_id", "file"):
        for row in snapshot.rows(CARDS, set(names) - matches.keys(), column):
            matches[row[column]].append(row)
    for name in names:
        if not matches[name]:
            raise IchnosError(f"No card has the id or file {name}. `ichnos cards list` shows them.")
        if len(matches[name]) > 1:
            choices = "; ".join(f"{row['card_id']} ({describe(row)})" for row in matches[name][:10])
            raise IchnosError(f"{len(matches[name])} cards have the file {name}. Give an id instead: {choices}.")
    return [matches[name][0] for name in names]


def change_cards(archive: Archive, action: str, names: Sequence[str], values: Row) -> None:
    """Give columns new values. The change is a new entry of the log, so nothing is lost."""
    archive.transact(action, lambda snapshot: {CARDS: [row | values for row in find_cards(snapshot, names)]})


def describe(card: Row) -> str:
    """Enough to tell a person which card this is."""
    place = [card["island"], card["survey"] or card["date"] or card["ingest"]]
    return ", ".join(filter(None, [file_and_page(card), *place]))


def file_and_page(card: Row) -> str:
    name = card["file"] or f"the card of line {card['line'] or '?'}, tunnel {card['tunnel'] or '?'}"
    return f"{name} page {card['page']}" if max(card["pages"], card["page"]) > 1 else name
