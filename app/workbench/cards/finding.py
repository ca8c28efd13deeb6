"""Which cards a page's address asks for."""

import unicodedata
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ichnos.flows.cards.findings import Findings
from ichnos.flows.cards.tally import Tally
from ichnos.kernels.cards.tracking_index import TRACKED

FILTERS = ("words", "island", "survey", "species", "show")
SHOWS = {
    "all": "All cards",
    "queue": "Worth a look",
    "reviewed": "Reviewed",
    "identified": "Identified",
    "blank": "Blank",
    "unidentified": "Unidentified",
    "unreadable": "Unreadable or missing",
    "reference": "Reference cards",
}
_SEARCHED = ("file", "card_id", "region", "island", "site", "survey", "date")
_LABELS = ("line", "tunnel")


def find(tally: Tally, asked: Mapping[str, str]) -> np.ndarray:
    """The positions of the cards that pass every filter: the queue in its own order, others as they were added."""
    cards, show = tally.cards, asked.get("show", "all")
    chosen = pd.Series(True, cards.index)
    for name in ("island", "survey"):
        if asked.get(name):
            chosen &= cards[name] == asked[name]
    if species := asked.get("species"):
        chosen &= Findings(cards["final_status"], cards["final_species"]).state(species) == TRACKED
    for word in unicodedata.normalize("NFC", asked.get("words", "")).lower().split():
        within = [cards[name].str.lower().str.contains(word, regex=False) for name in _SEARCHED]
        chosen &= np.logical_or.reduce([*within, *(cards[name].str.lower() == word for name in _LABELS)])
    if show == "queue":
        return tally.queue[chosen.to_numpy()[tally.queue]]
    if show == "reviewed":
        chosen &= cards["decided_by"] == "review"
    elif show == "reference":
        chosen &= cards["reference"]
    elif show != "all":
        chosen &= (cards["final_status"] == show) & ~cards["reference"]
    return np.flatnonzero(chosen)
