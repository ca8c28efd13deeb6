"""The cards whose species is known, which training and evaluation share."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, cast

import pandas as pd

from ichnos.cluster.runner import Runner
from ichnos.flows.batching import CRASHES, batched
from ichnos.flows.cards.catalogue import Selection, file_and_page, scans_of, select_cards
from ichnos.flows.cards.decisions import with_reviews
from ichnos.flows.cards.marks import load_marks
from ichnos.kernels.cards.records import Marks
from ichnos.storage.errors import DamageError, Refusal
from ichnos.storage.scan_batches import Scan
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.species import NONE, genus
from ichnos.storage.store import Store

MOST_CARDS_A_SPECIES = 200  # some 3,000 prints; more would only cost time
_CARDS_A_TASK = 32
_SECONDS_A_CARD = 0.04


class Known(NamedTuple):
    """``cards`` has the catalogue's columns and ``truth``. They are ordered by their pixels' digest, not by ingest."""

    cards: pd.DataFrame
    notes: list[str]


def cards_with_truth(snapshot: Snapshot, selection: Selection | None = None) -> pd.DataFrame:
    """The scanned cards. ``truth`` is the review's species or else the sheet's: names, ``none``, or empty."""
    cards = with_reviews(snapshot, select_cards(snapshot, selection))
    reviewed = cards["reviewed_species"].mask(cards["reviewed_status"] == "blank", NONE)
    cards = cards.assign(truth=reviewed.where(cards["reviewed_status"] != "", cards["known_species"]))
    return cards[cards["scan_id"] != ""]


def known_cards(cards: pd.DataFrame) -> Known:
    """Those of ``cards_with_truth`` that can be learnt from."""
    cards, notes = cards[cards["truth"] != ""].sort_values(["scan_id", "card_id"]).drop_duplicates("scan_id"), []
    names = {name for truth in cards["truth"].unique() for name in names_in(truth)}
    vague = names & {genus(name) for name in names if " " in name}
    unsure = cards["truth"].isin([truth for truth in cards["truth"].unique() if vague & set(names_in(truth))])
    if vague:
        notes.append(f"Cards known only as {' or '.join(sorted(vague))} are left out, since others name the species.")
    used = cards[~unsure].groupby("truth").head(MOST_CARDS_A_SPECIES)
    if len(used) < (~unsure).sum():
        notes.append(f"A sample of {MOST_CARDS_A_SPECIES} cards stands for each species that has more.")
    return Known(used, notes)


def names_in(truth: str) -> tuple[str, ...]:
    return () if truth == NONE else tuple(truth.split(";"))


def with_marks(
    snapshot: Snapshot, runner: Runner, cards: pd.DataFrame, method: str
) -> tuple[pd.DataFrame, list[Refusal]]:
    """Have the cards' marks stored. Returns the cards that have some, each with its ``scan``, and the others."""
    scans = list(scans_of(snapshot, cards))
    problems: dict[str, str] = {}
    for some in runner.map(
        partial(_problems, snapshot.store, method),
        batched(sorted(scans, key=lambda scan: (scan.batch, scan.slot)), _CARDS_A_TASK),
        label="Finding marks",
        total=len(scans),
        seconds=len(scans) * _SECONDS_A_CARD,
        crashed=lambda scan: {scan.card_id: CRASHES},
    ):
        problems |= some
    bad = cards["card_id"].isin(list(problems))
    refused = [Refusal(file_and_page(dict(row)), problems[row["card_id"]]) for _, row in cards[bad].iterrows()]
    return cards.assign(scan=pd.Series(scans, cards.index, object))[~bad], refused


def stored_marks(store: Store, method: str, scans: Sequence[Scan]) -> list[Marks]:
    """The marks of scans that ``with_marks`` kept."""
    marks = load_marks(store, method, scans)
    for scan, problem in zip(scans, marks, strict=True):
        if isinstance(problem, str):
            raise DamageError(f"{scan.file} was damaged while in use: {problem}")
    return cast(list[Marks], marks)


def _problems(store: Store, method: str, scans: Sequence[Scan]) -> dict[str, str]:
    marks = load_marks(store, method, scans)
    return {scan.card_id: str(each) for scan, each in zip(scans, marks, strict=True) if isinstance(each, str)}
