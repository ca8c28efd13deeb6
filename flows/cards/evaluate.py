"""Cross-validation: every known card is read by a library trained without it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from ichnos.cluster.runner import Runner
from ichnos.flows.cards.catalogue import Selection
from ichnos.flows.cards.known import cards_with_truth, known_cards, names_in, stored_marks, with_marks
from ichnos.flows.cards.train import SECONDS_A_CARD
from ichnos.kernels.cards import evaluation as measures
from ichnos.kernels.cards.library import Library
from ichnos.kernels.cards.methods import METHODS
from ichnos.kernels.cards.records import Print, Reading, Verdict
from ichnos.kernels.errors import CannotFitError
from ichnos.storage.card_tables import PRINT_REVIEWS
from ichnos.storage.errors import IchnosError, Refusal
from ichnos.storage.scan_batches import Scan
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.species import NONE
from ichnos.storage.store import Store

_NAMING = ["card_id", "file", "page", "island", "known_species", "fold"]


@dataclass(repr=False, eq=False)
class Evaluation:
    """``cards``, ``prints``, ``table1``, ``confusion`` and ``calibration`` are the tables that its CSV files hold."""

    method: str
    hold_out: str
    known: pd.DataFrame
    held_out: list[measures.HeldOut]
    notes: list[str]
    refused: list[Refusal]

    @cached_property
    def cards(self) -> pd.DataFrame:
        verdicts = pd.DataFrame([card.reading.verdict for card in self.held_out], columns=list(Verdict._fields))
        verdicts["species"] = [";".join(names) for names in verdicts["species"]]
        verdicts["right"] = [measures.is_right(card.reading.verdict, card.species) for card in self.held_out]
        return pd.concat([self.known, verdicts], axis="columns")

    @cached_property
    def prints(self) -> pd.DataFrame:
        rows = [
            (*naming, *each[:-1])
            for naming, card in zip(self.known.itertuples(index=False), self.held_out, strict=True)
            for each in card.reading.prints
        ]
        return pd.DataFrame(rows, columns=[*_NAMING, *Print._fields[:-1]])

    @cached_property
    def table1(self) -> pd.DataFrame:
        return pd.DataFrame(measures.table_one(self.held_out), columns=list(measures.TableOneRow._fields))

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Counts of cards: a row for each known species, and a column for each verdict."""
        cards = self.cards
        called = cards["species"].where(cards["status"] == "identified", cards["status"].replace("blank", NONE))
        counts = pd.crosstab(cards["known_species"], called).rename_axis(columns=None)
        return counts.reindex(columns=[*counts.index, *counts.columns.difference(counts.index)], fill_value=0)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Cards that got a verdict, and the prints on cards of one species or none."""
        claims = {
            "cards": [
                (verdict.confidence, measures.claim_holds(verdict.species, card.species))
                for card in self.held_out
                if (verdict := card.reading.verdict).status in ("identified", "blank")
            ],
            "prints": [
                (each.confidence, measures.claim_holds([each.species], card.species))
                for card in self.held_out
                if len(card.species) < 2
                for each in card.reading.prints
            ],
        }
        rows = [
            (level, *row)
            for level, pairs in claims.items()
            for row in measures.calibration([stated for stated, _ in pairs], [held for _, held in pairs])
        ]
        return pd.DataFrame(rows, columns=["level", *measures.CalibrationBin._fields])

    @cached_property
    def summary(self) -> dict[str, float]:
        """Percentages of the cards: right, sent to review, and wrong without a review."""
        right, review = self.cards["right"], self.cards["review"]
        shares = {"right_pct": right, "review_pct": review, "wrong_unreviewed_pct": ~right & ~review}
        return {name: 100 * float(flags.mean()) for name, flags in shares.items()}

    def __repr__(self) -> str:
        return (
            f"<Evaluation of the {self.method} method: {self.summary['right_pct']:.1f}% of {len(self.known):,} right>"
        )


def evaluate(
    snapshot: Snapshot,
    runner: Runner,
    method: str = "default",
    folds: int = 5,
    hold_out: str = "card",
    selection: Selection | None = None,
) -> Evaluation:
    """No stored library and no promoted print takes part, since either may have come from a held-out card."""
    if method not in METHODS or hold_out not in ("card", "island") or folds < 2:
        raise IchnosError(f"Choose a method ({', '.join(METHODS)}), 2 or more folds, and hold out a card or an island.")
    cards, notes = known_cards(cards_with_truth(snapshot, selection))
    cards, refused = with_marks(snapshot, runner, cards, method)
    groups = _groups(cards, hold_out)
    if len(set(groups)) < 2 or (cards["truth"] == NONE).all():
        raise IchnosError(
            f"Cross-validation needs tracks of a known species, on at least two {hold_out}s. "
            "Give species in the sheet's `species` column, or review some cards."
        )
    cards = cards.assign(fold=[fold + 1 for fold in measures.assign_folds(groups, list(cards["truth"]), folds)])
    cards = cards.sort_values("fold", kind="stable")

    scans, species = list(cards["scan"]), list(map(names_in, cards["truth"]))
    graph = {
        f"fold-{fold}": (partial(_read_fold, snapshot.store, method, scans, species, list(cards["fold"] == fold)),)
        for fold in cards["fold"].unique()
    }
    results = runner.graph(
        graph, list(graph), label="Cross-validating", seconds=len(graph) * len(cards) * SECONDS_A_CARD
    )
    if causes := [result for result in results if isinstance(result, str)]:
        raise IchnosError(f"There are too few known cards to leave some out: without one fold, {causes[0]}.")

    confirmed = _confirmed(snapshot)
    held_out = {
        scan.card_id: measures.HeldOut(names, reading, tuple(confirmed[scan.scan_id]))
        for names, reading, scan in zip(species, (each for fold in results for each in fold), scans, strict=True)
    }
    cards = cards.assign(known_species=cards["truth"]).sort_values(["file", "page", "card_id"], ignore_index=True)
    return Evaluation(
        method,
        hold_out,
        cards[_NAMING],
        [held_out[at] for at in cards["card_id"]],
        notes + _lone(cards, hold_out),
        refused,
    )


def _groups(cards: pd.DataFrame, hold_out: str) -> list[str]:
    """What must stay together. The scans of one tunnel on one night are one card."""
    if hold_out == "island":
        if nameless := list(cards.loc[cards["island"] == "", "file"]):
            raise IchnosError(f"Islands cannot be held out, because {min(nameless)} has none. Give it in the sheet.")
        return list(cards["island"])
    tunnels = cards["island"].str.cat(cards[["site", "line", "tunnel"]], sep="\n")
    visits = cards["survey"].where(cards["survey"] != "", cards["date"].where(cards["date"] != "", cards["ingest"]))
    return list((tunnels + "\n" + visits).where(cards["tunnel"] != "", cards["scan_id"]))


def _read_fold(
    store: Store, method: str, scans: Sequence[Scan], species: Sequence[tuple[str, ...]], held: Sequence[bool]
) -> list[Reading] | str:
    marks = stored_marks(store, method, scans)
    rest = [index for index, out in enumerate(held) if not out]
    try:
        part = METHODS[method].train([marks[index] for index in rest], [species[index] for index in rest], None)
    except CannotFitError as error:
        return str(error)
    return METHODS[method].read(
        [each for each, out in zip(marks, held, strict=True) if out], Library("fold", {method: part})
    )


def _confirmed(snapshot: Snapshot) -> dict[str, list[tuple[float, float]]]:
    places = defaultdict(list)
    for row in snapshot.frame(PRINT_REVIEWS).to_dict("records"):
        if row["species"] != NONE:
            places[row["scan_id"]].append((row["x_mm"], row["y_mm"]))
    return places


def _lone(cards: pd.DataFrame, hold_out: str) -> list[str]:
    """Notes on the species that no fold could both learn and be tested on."""
    single = cards[[len(names_in(truth)) == 1 for truth in cards["truth"]]]
    return [
        f"{name} is known from one {hold_out} only, so it was unknown to the library that read it."
        for name, folds in single.groupby("truth")["fold"].nunique().items()
        if folds == 1
    ]
