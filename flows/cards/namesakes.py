"""Stored cards that share a name with an arriving one.

Scanners reuse file names, so a name alone identifies nothing. It takes the same place and time too, or an ingest that
is plainly being repeated.
"""

import functools
import re
from collections.abc import Mapping

import pandas as pd

from ichnos.storage.card_tables import CARDS
from ichnos.storage.log import Row
from ichnos.storage.sheets import name_key
from ichnos.storage.snapshot import Snapshot

ROUND = ("island", "survey", "date")
TUNNEL = (*ROUND, "line", "tunnel")
_FOLDERS_AND_SUFFIX = r"^.*[/\\]|\.[a-z][a-z0-9]{2,3}$"


class Namesakes:
    """``sources`` has the digest of each arriving file, by its name."""

    def __init__(self, snapshot: Snapshot, sources: Mapping[str, str], label: str) -> None:
        self._snapshot = snapshot
        self._cards = cards = snapshot.frame(CARDS, withdrawn=True)
        named = cards.loc[cards["file"].isin(list(sources)), ["file", "source", "scan_id", "ingest", *ROUND]]
        named = named[named["source"] != ""]
        differing = (named["source"] != named["file"].map(sources)).groupby(named["ingest"]).mean()
        self.other_rounds = set(differing.index[differing > 0.5])
        """Earlier ingests whose names mostly come back with other scans: they are other seasons."""
        self._repeated = {label, *cards.loc[cards["source"].isin(list(sources.values())), "ingest"]} - self.other_rounds
        self._placed = named[(named["scan_id"] != "") & (named[list(ROUND)] != "").any(axis="columns")]
        self._waiting = set(_stems(cards.loc[cards["scan_id"] == "", "file"]))

    def is_waiting(self, card: Row) -> bool:
        """Whether a card of this name lacks its scan. This is quick, and rarely true."""
        return bool(self._waiting) and _stem(card["file"]) in self._waiting

    def looks_rescanned(self, card: Row) -> bool:
        return (card["file"], *(card[name] for name in ROUND)) in self._placed_names

    def of_round(self, card: Row) -> list[Row]:
        """Stored cards that this one must be: the same name, in the same round."""
        alike = self._with_name(card)
        same = alike["ingest"].isin(self._repeated)
        if not card["file"]:  # a lost card is known by its tunnel
            return self._rows(alike[_agree(alike, card, TUNNEL) | (same & _agree(alike, card, ("line", "tunnel")))])
        if card["survey"] or card["date"]:
            exact = alike[_agree(alike, card, ROUND)]
            if len(exact):
                return self._rows(exact)
        return self._rows(alike[same])

    def anywhere(self, card: Row) -> list[Row]:
        """Stored cards with the same name, of which nothing given says otherwise."""
        alike = self._with_name(card)
        return self._rows(alike[_agree(alike, card, [name for name in ROUND if card[name]]) & ~alike["withdrawn"]])

    def _with_name(self, card: Row) -> pd.DataFrame:
        positions = self._by_stem.get_indexer_for(pd.Index([_stem(card["file"])]))
        alike = self._cards.iloc[positions[positions >= 0]]
        same_folders = alike["file"].map(lambda file: same_name(file, card["file"])).astype(bool)
        return alike[same_folders & (alike["page"] == card["page"])]

    def _rows(self, cards: pd.DataFrame) -> list[Row]:
        return list(self._snapshot.arrow(CARDS).take(cards.index.to_numpy()).to_pylist())

    @functools.cached_property
    def _by_stem(self) -> pd.Index:
        return pd.Index(_stems(self._cards["file"]).astype("category"))

    @functools.cached_property
    def _placed_names(self) -> set[tuple[str, ...]]:
        return set(zip(*(self._placed[name].tolist() for name in ("file", *ROUND)), strict=True))


def same_name(one: str, other: str) -> bool:
    """Whether two names could be one file's, written from different folders or without the suffix."""
    folders = [re.split(r"[/\\]", name.lower())[-2::-1] for name in (one, other)]
    return _stem(one) == _stem(other) and all(a == b for a, b in zip(*folders, strict=False))


def differ(one: Row, other: Row, columns: tuple[str, ...]) -> bool:
    return any(name_key(one[name]) != name_key(other[name]) for name in columns)


def _agree(cards: pd.DataFrame, card: Row, columns: tuple[str, ...] | list[str]) -> pd.Series:
    agree = pd.Series(True, cards.index)
    for name in columns:
        agree &= cards[name].isin([text for text in cards[name].unique() if name_key(text) == name_key(card[name])])
    return agree


def _stem(name: str) -> str:
    return re.sub(_FOLDERS_AND_SUFFIX, "", name.lower())


def _stems(names: pd.Series) -> pd.Series:
    return names.str.lower().str.replace(_FOLDERS_AND_SUFFIX, "", regex=True)
