"""Detection histories for occupancy models: a row for each tunnel, and a column for each visit."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from ichnos.flows.cards.findings import Findings
from ichnos.flows.cards.identify import Identification
from ichnos.flows.cards.surveys import label_codes, number_groups, sorted_codes
from ichnos.flows.cards.tally import Tally
from ichnos.kernels.cards.tracking_index import CLEAR, MISSING, TRACKED
from ichnos.storage.sheets import one_spelling
from ichnos.storage.sheets.writing import CsvWriter, write_csv

_PLACE = ["island", "site", "line", "tunnel"]


def write_histories(found: Identification, folder: Path) -> None:
    write_csv(visits(found.tally), folder / "visits.csv")
    tables = detection_histories(found.tally)
    first = next(tables)
    with CsvWriter(folder / "histories.csv", list(first.columns)) as writer:
        for table in chain([first], tables):
            writer.write(table)


def visits(tally: Tally) -> pd.DataFrame:
    """Which survey each visit is. Every island counts its own from 1."""
    surveys = tally.surveys[["island", "survey", "first_date", "last_date", "fewest_nights", "most_nights"]].copy()
    surveys.insert(1, "visit", surveys.groupby("island").cumcount() + 1)
    return surveys


def detection_histories(tally: Tally) -> Iterator[pd.DataFrame]:
    """A table for each species: 1 tracked, 0 not tracked, and missing where not run, not read or unresolved.

    A card with no ``tunnel`` cannot be followed from visit to visit, so it has a row of its own, under its id.
    """
    cards, layout = tally.tallied, tally.layout
    _, example = number_groups(layout.tunnel)
    places = cards[[*_PLACE, "card_id"]].iloc[example]
    places = places.assign(tunnel=places["tunnel"].mask(places["tunnel"] == "", places["card_id"]))
    row, first = number_groups(sorted_codes(places["island"]), *(label_codes(places[name]) for name in _PLACE[1:]))
    places = places.assign(**{name: one_spelling(places[name]) for name in _PLACE[1:]})
    places = places[_PLACE].iloc[first].reset_index(drop=True)
    visit = visits(tally)["visit"].to_numpy()[layout.survey[layout.line]] - 1

    findings = Findings(cards["final_status"], cards["final_species"])
    for species in tally.species:
        states = np.full((visit.max(initial=0) + 1, len(places)), MISSING, np.int8)
        states[visit, row] = layout.highest(findings.state(species))
        columns = {
            f"visit_{number}": pd.arrays.IntegerArray(
                (state == TRACKED).astype(np.int8), (state != TRACKED) & (state != CLEAR)
            )
            for number, state in enumerate(states, 1)
        }
        yield places.assign(species=species, **columns)[["species", *_PLACE, *columns]]
