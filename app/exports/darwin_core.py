"""Darwin Core occurrences, as GBIF and national atlases take them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ichnos.flows.cards.findings import Findings, in_doubt
from ichnos.flows.cards.identify import Identification
from ichnos.flows.cards.tally import Tally
from ichnos.storage.sheets.writing import CsvWriter
from ichnos.storage.species import common_name, rank

TERMS = [
    "occurrenceID",
    "basisOfRecord",
    "occurrenceStatus",
    "eventID",
    "parentEventID",
    "eventDate",
    "locationID",
    "islandGroup",
    "island",
    "locality",
    "scientificName",
    "vernacularName",
    "taxonRank",
    "samplingProtocol",
    "samplingEffort",
    "identifiedBy",
    "identificationVerificationStatus",
    "identificationRemarks",
    "associatedMedia",
    "decimalLatitude",
    "decimalLongitude",
]
_PROTOCOL = "ink tracking tunnel"
_RECORDS_AT_ONCE = 100_000


def write_occurrences(found: Identification, folder: Path) -> None:
    machine = f"Ichnos ({found.method} method, library {found.library.id})"
    with CsvWriter(folder / "occurrences.csv", TERMS) as writer:
        for piece in occurrences(found.tally, machine):
            writer.write(piece)


def occurrences(tally: Tally, machine: str) -> Iterator[pd.DataFrame]:
    """In pieces: a presence for each tunnel and species on it, and an absence for each survey that was clear of one.

    A survey with an unresolved or missing tunnel, or a card still in doubt, claims no absence. ``machine`` is credited
    with what no person named.
    """
    cards, settled = tally.tallied, _settled_surveys(tally)
    findings = Findings(cards["final_status"], cards["final_species"])
    for species in tally.species:
        named = np.flatnonzero(findings.any_species(species.__eq__))
        best = _best_of_each_tunnel(cards, named, tally.layout.tunnel[named])
        pieces = (cards.iloc[best[at : at + _RECORDS_AT_ONCE]] for at in range(0, len(best), _RECORDS_AT_ONCE))
        taxon = {"scientificName": species, "vernacularName": common_name(species), "taxonRank": rank(species)}
        for piece in pieces:
            yield _records(_presences(piece, machine), taxon)
        yield _records(_absences(tally, settled, species, machine), taxon)


def _best_of_each_tunnel(cards: pd.DataFrame, positions: np.ndarray, tunnel: np.ndarray) -> np.ndarray:
    ranked = cards[["decided_by", "card_id"]].iloc[positions].assign(tunnel=tunnel, at=positions)
    ranked["decided_by"] = ranked["decided_by"].map({"review": 0, "sheet": 1, "machine": 2})
    return ranked.sort_values(["tunnel", "decided_by", "card_id"]).drop_duplicates("tunnel")["at"].to_numpy()


def _presences(cards: pd.DataFrame, machine: str) -> pd.DataFrame:
    by_machine = cards["decided_by"] == "machine"
    survey = cards["island"] + ":" + cards["survey"]
    tunnel = cards["site"] + ":" + cards["line"] + ":" + cards["tunnel"].mask(cards["tunnel"] == "", cards["card_id"])
    nights = cards["nights"].map("{:g} tunnel-nights".format, na_action="ignore")
    return pd.DataFrame(
        {
            "occurrenceID": cards["card_id"],
            "basisOfRecord": np.where(by_machine, "MachineObservation", "HumanObservation"),
            "occurrenceStatus": "present",
            "eventID": survey + ":" + tunnel,
            "parentEventID": survey,
            "eventDate": cards["date"],
            "locationID": cards["island"] + ":" + tunnel,
            "islandGroup": cards["region"],
            "island": cards["island"],
            "locality": cards["site"],
            "samplingEffort": nights,
            "identifiedBy": cards["reviewed_by"].mask(by_machine, machine),
            "identificationVerificationStatus": np.where(by_machine, "unverified", "verified"),
            "identificationRemarks": ("in doubt: " + cards["reason"]).where(by_machine & cards["review"], ""),
            "associatedMedia": cards["file"],
            "decimalLatitude": cards["latitude"],
            "decimalLongitude": cards["longitude"],
        }
    )


def _settled_surveys(tally: Tally) -> pd.DataFrame:
    """Those with no card whose doubt awaits a person: a doubtful mouse may be the rat that an absence would deny."""
    cards = tally.cards
    doubtful = in_doubt(cards)
    doubtful[tally.queue[tally.queued_alerts :]] = True  # such as a predator that the sheet overlooks
    doubts = np.bincount(tally.layout.survey_of_cards, doubtful[~cards["reference"]], len(tally.surveys))
    return tally.surveys[doubts == 0]


def _absences(tally: Tally, settled: pd.DataFrame, species: str, machine: str) -> pd.DataFrame:
    rows = tally.islands[tally.islands["species"] == species]
    rows = rows[rows["tracked"] + rows["unresolved"] + rows["missing"] == 0].merge(settled, on=["island", "survey"])
    survey = rows["island"] + ":" + rows["survey"]
    first, last = rows["first_date"], rows["last_date"]
    return pd.DataFrame(
        {
            "occurrenceID": survey,
            "basisOfRecord": "MachineObservation",
            "occurrenceStatus": "absent",
            "eventID": survey,
            "eventDate": first.where(first == last, first + "/" + last),
            "locationID": rows["island"],
            "island": rows["island"],
            "samplingEffort": rows["cards"].astype("str") + " tunnels",
            "identifiedBy": machine,
            "identificationVerificationStatus": "unverified",
        }
    )


def _records(records: pd.DataFrame, taxon: dict[str, str]) -> pd.DataFrame:
    identifier = records["occurrenceID"] + ":" + taxon["scientificName"].replace(" ", "_")
    return records.assign(occurrenceID=identifier, samplingProtocol=_PROTOCOL, **taxon).reindex(columns=TERMS)
