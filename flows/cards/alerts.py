"""First detections of predators on islands, and the order in which cards deserve a person's look."""

from typing import Any

import numpy as np
import pandas as pd

from ichnos.flows.cards.findings import ALL_RATS, Findings, in_doubt, species_order
from ichnos.kernels.cards.tracking_index import CLEAR, TRACKED, UNRESOLVED
from ichnos.storage.species import common_name, genus, is_predator

_ALERT_COLUMNS: dict[str, Any] = {
    "island": "str",
    "survey": "str",
    "date": "str",
    "species": "str",
    "returned": bool,
    "clear_surveys": int,
    "latest": bool,
    "confirmed": bool,
    "open": bool,
    "scans": int,
    "card_id": "str",
    "file": "str",
    "confidence": float,
}


def find_alerts(
    cards: pd.DataFrame,
    findings: Findings,
    survey: np.ndarray,
    surveys: pd.DataFrame,
    settled_after: int,
    since: str | None,
) -> pd.DataFrame:
    """A row for each predator's first detection on each island, and for its return, the most pressing first.

    ``survey`` is each card's row in ``surveys``. ``clear_surveys`` counts those just before that did not find the
    species, ``latest`` says that the island has none that is known to be later, and ``confirmed`` that a person named
    the species on one of the cards. The card given is that one, or else the surest. ``open`` alerts still call for
    action: they are their island's latest news, or nobody has checked them and the species is not yet established.
    If the cards go back only to the day ``since``, a first detection says so.
    """
    island = pd.factorize(surveys["island"])[0]
    in_order = surveys["in_order"].to_numpy()
    found = [
        _detections(findings.state(name), survey, island, in_order, settled_after).assign(species=name)
        for name in species_order(filter(is_predator, findings.species)) or [ALL_RATS]
    ]
    alerts = _best_cards(pd.concat(found, ignore_index=True), cards, surveys, island)
    genera = alerts["species"].str.replace(" .*", "", regex=True)
    # "A rat" adds nothing to "a ship rat" in the same survey.
    alerts = alerts[
        (genera != alerts["species"]) | ~alerts.assign(g=genera).duplicated(["island", "survey", "g"], False)
    ]
    urgency = alerts[["open", "latest"]].assign(new=alerts["clear_surveys"] > 0, rat=genera == ALL_RATS)
    keys = pd.concat([~urgency.loc[alerts.index].astype(bool), alerts[["island", "date", "species"]]], axis=1)
    alerts = alerts.loc[keys.sort_values(list(keys.columns)).index].reset_index(drop=True)
    return alerts.assign(message=pd.array([_message(alert, since) for alert in alerts.itertuples()], dtype="str"))


def _detections(
    state: np.ndarray, survey: np.ndarray, island: np.ndarray, in_order: np.ndarray, settled_after: int
) -> pd.DataFrame:
    """A row for each card that shows a species in a survey where it is news. ``island`` is each survey's."""
    highest, lowest = np.zeros(len(island), np.int8), np.full(len(island), TRACKED, np.int8)
    np.maximum.at(highest, survey, state)
    np.minimum.at(lowest, survey, state)
    present = highest == TRACKED
    earlier_detections = pd.Series(present).groupby(island).cumsum().to_numpy() - present
    clear = (lowest == CLEAR) & (highest < UNRESOLVED) & in_order
    clear_surveys = pd.Series(clear).groupby([island, earlier_detections]).cumsum().to_numpy()
    alerting = present & ((earlier_detections == 0) | (clear_surveys >= settled_after))
    established = np.bincount(island, present)[island] - earlier_detections > settled_after

    hits = np.flatnonzero((state == TRACKED) & alerting[survey])
    at = survey[hits]
    return pd.DataFrame(
        {
            "card": hits,
            "at": at,
            "scans": np.bincount(at)[at],
            "returned": earlier_detections[at] > 0,
            "clear_surveys": clear_surveys[at],
            "established": established[at],
        }
    )


def _best_cards(found: pd.DataFrame, cards: pd.DataFrame, surveys: pd.DataFrame, island: np.ndarray) -> pd.DataFrame:
    shown = cards[["card_id", "file", "confidence", "date", "decided_by"]].iloc[found["card"]].reset_index(drop=True)
    shown = pd.concat([shown, found], axis="columns").assign(confirmed=shown["decided_by"] != "machine")
    surest_first = shown.sort_values(["confirmed", "confidence", "card_id"], ascending=[False, False, True])
    best = surest_first.drop_duplicates(["species", "at"])
    at = best["at"].to_numpy()
    dated = surveys["first_date"].to_numpy() != ""
    latest = ~np.append((island[1:] == island[:-1]) & dated[1:], False)[at]
    return best.assign(
        island=surveys["island"].array.take(at),
        survey=surveys["survey"].array.take(at),
        latest=latest,
        open=latest | ~(best["confirmed"] | best["established"]),
    )[list(_ALERT_COLUMNS)].astype(_ALERT_COLUMNS)


def _message(alert: Any, since: str | None) -> str:
    animal = common_name(alert.species)
    where = f" on {alert.island}" if alert.island else ""
    when = f" since {since}" if since else ""
    news = f"Return of {animal}{where}" if alert.returned else f"First detection of {animal}{where}{when}"
    clear = f", after {alert.clear_surveys} survey{'s' * (alert.clear_surveys > 1)} without" * (alert.clear_surveys > 0)
    return news + clear


def review_queue(cards: pd.DataFrame, findings: Findings, alerts: pd.DataFrame) -> pd.Series:
    """Why each card is worth a look, indexed by its label in ``cards``, the most pressing first.

    First comes the surest card of each unchecked alert, however sure it is; if a person rejects it, the next takes
    its place. Then come predators that the sheet overlooks, unknown animals, doubtful rats, other doubtful predators,
    other doubts and unreadable cards, each with the least sure first.
    """
    unchecked = alerts[alerts["open"] & ~alerts["confirmed"]]
    news = unchecked.groupby("card_id", sort=False)["message"].agg(". ".join)
    heading = cards.loc[cards["card_id"].isin(news.index), "card_id"]
    heads = pd.Series(news.array, pd.Series(heading.index, heading.array)[news.index].array)

    machine, overlooked = Findings(cards["status"], cards["species"]), np.zeros(len(cards), bool)
    for kind in {genus(name) for name in machine.species if is_predator(name)}:
        overlooked |= (machine.state(kind) == TRACKED) & (findings.state(kind) != TRACKED)
    overlooked &= (cards["decided_by"] == "sheet").to_numpy()
    tiers = [
        overlooked,
        (cards["status"] == "unidentified").to_numpy(),
        findings.state(ALL_RATS) == TRACKED,
        findings.any_species(is_predator),
        (cards["status"] != "unreadable").to_numpy(),
    ]
    waiting = (overlooked | in_doubt(cards)) & ~cards.index.isin(heads.index)
    rest = cards.loc[waiting, ["confidence", "card_id", "reason"]]
    rest = rest.assign(
        tier=np.argmax([*(tier[waiting] for tier in tiers), waiting[waiting]], axis=0),
        reason=rest["reason"].mask(overlooked[waiting], "the tracks look like a predator that the sheet does not name"),
    )
    return pd.concat([heads, rest.sort_values(["tier", "confidence", "card_id"])["reason"]])
