"""From known cards, confirmed prints and sure prints to a new library, with a part for each method."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import pandas as pd

from ichnos.cluster.runner import Runner
from ichnos.flows.cards.catalogue import Selection
from ichnos.flows.cards.known import cards_with_truth, known_cards, names_in, stored_marks, with_marks
from ichnos.kernels.cards.library import Library, Part
from ichnos.kernels.cards.methods import METHODS
from ichnos.kernels.cards.records import Lesson, Print, Separation
from ichnos.kernels.cards.starter import starter_library
from ichnos.kernels.errors import CannotFitError
from ichnos.storage.card_tables import PRINT_REVIEWS
from ichnos.storage.errors import IchnosError, Refusal
from ichnos.storage.scan_batches import Scan
from ichnos.storage.snapshot import Snapshot
from ichnos.storage.species import NONE
from ichnos.storage.store import Store

MOST_CARDS_AN_UPDATE = 500  # the newest; each library keeps only so many prints of a species
SECONDS_A_CARD = 0.08


@dataclass(eq=False)
class Training:
    """A new library, and what went into it. ``base`` is the library that it grew from, if any."""

    library: Library
    base: Library | None
    known: int
    searched: int
    promoted: int
    notes: list[str]
    refused: list[Refusal]

    @cached_property
    def separation(self) -> pd.DataFrame:
        """A row for each trained species: how well it is told from the others, and whether it needs more cards."""
        from ichnos.kernels.cards.separation import separation

        return pd.DataFrame(separation(self.library), columns=list(Separation._fields))


class _Card(NamedTuple):
    scan: Scan
    species: tuple[str, ...] | None
    confirmed: tuple[Print, ...]
    teaches: bool  # by its card-level species
    searched: bool  # for sure prints


def train(
    snapshot: Snapshot,
    runner: Runner,
    name: str,
    base: Library | None = None,
    selection: Selection | None = None,
    *,
    update: bool = False,
) -> Training:
    """Learn from known cards and promoted prints, adding to ``base`` if there is one.

    With ``update``, only species that ``base`` lacks are trained; the newest cards are then searched for sure prints.
    """
    cards = cards_with_truth(snapshot, selection)
    known, notes = known_cards(cards)
    trained = base if base != starter_library() else None
    if update and trained:
        new = [truth for truth in known["truth"].unique() if not set(names_in(truth)) <= set(trained.species)]
        known = known[known["truth"].isin(new)]
    if (known["truth"] == NONE).all():
        known = known.iloc[:0]
        if not update:
            raise IchnosError(
                "No tracked card has a known species. Give it in the sheet's `species` column, or review some cards."
            )
    searched = cards.drop(known.index).tail(MOST_CARDS_AN_UPDATE if update else 0)
    done = _learn(snapshot, runner, name, trained, cards, known.index, searched.index)
    done.notes[:0] = notes
    return done


def promote(snapshot: Snapshot, runner: Runner, name: str, base: Library) -> Training:
    """Add the prints that people promoted, and nothing else."""
    cards = cards_with_truth(snapshot)
    if not _promoted(snapshot, cards):
        raise IchnosError("No print has been promoted. Confirm some as templates in `ichnos serve` first.")
    return _learn(snapshot, runner, name, base, cards, cards.index[:0], cards.index[:0])


def _learn(
    snapshot: Snapshot,
    runner: Runner,
    name: str,
    base: Library | None,
    cards: pd.DataFrame,
    known: pd.Index,
    searched: pd.Index,
) -> Training:
    confirmed = _promoted(snapshot, cards)
    cards = cards[cards.index.isin(known.union(searched)) | cards["scan_id"].isin(list(confirmed))].sort_values(
        "scan_id"
    )
    start = base or starter_library()
    graph, refused = {}, set()
    for method in METHODS:
        legible, lacking = with_marks(snapshot, runner, cards, method)
        refused |= set(lacking)
        lessons = [
            _Card(
                scan, names_in(truth) if truth else None, confirmed.get(scan.scan_id, ()), at in known, at in searched
            )
            for at, scan, truth in zip(legible.index, legible["scan"], legible["truth"], strict=True)
        ]
        graph[f"train-{method}"] = (partial(_learn_part, snapshot.store, method, base, start, lessons),)
    results = runner.graph(graph, list(graph), label="Learning", seconds=len(cards) * SECONDS_A_CARD)

    outcomes = dict(zip(METHODS, results, strict=True))
    if isinstance(outcomes["default"], str):
        raise IchnosError(f"Nothing could be learnt: {outcomes['default']}.")
    notes = [f"The {method} method learnt nothing: {why}." for method, why in outcomes.items() if isinstance(why, str)]
    parts = {method: part for method, part in outcomes.items() if not isinstance(part, str)}
    taught = {species for truth in cards["truth"][known] for species in names_in(truth)}
    for method, part in parts.items():
        if lacking_prints := sorted(taught - set(part["species"])):
            notes.append(f"The {method} method found no usable print of {', '.join(lacking_prints)} alone on a card.")
    library = Library(name, (base.parts if base else {}) | parts)
    promoted = sum(map(len, confirmed.values()))
    return Training(library, base, len(known), len(searched), promoted, notes, sorted(refused))


def _promoted(snapshot: Snapshot, cards: pd.DataFrame) -> dict[str, tuple[Print, ...]]:
    """By scan. Only a print's names and place are known; each method finds its toes again."""
    reviews = snapshot.frame(PRINT_REVIEWS)
    reviews = reviews[reviews["template"] & reviews["scan_id"].isin(cards["scan_id"])]
    prints = defaultdict(list)
    for row in reviews.to_dict("records"):
        prints[row["scan_id"]].append(Print(row["species"], row["foot"], row["x_mm"], row["y_mm"], 0, 0, 1, ()))
    return {scan_id: tuple(sorted(each)) for scan_id, each in prints.items()}


def _learn_part(store: Store, method: str, base: Library | None, start: Library, cards: Sequence[_Card]) -> Part | str:
    """One method's part, or why it has none."""
    pairs = list(zip(cards, stored_marks(store, method, [card.scan for card in cards]), strict=True))
    try:
        if known := [(marks, card.species or ()) for card, marks in pairs if card.teaches]:
            earlier = base if base and method in base.parts else None
            part = METHODS[method].train([marks for marks, _ in known], [names for _, names in known], earlier)
        else:
            part = start.part(method)
        for sure in (False, True):
            chosen = [pair for pair in pairs if (pair[0].searched if sure else pair[0].confirmed)]
            if lessons := [Lesson(marks, card.species, () if sure else card.confirmed) for card, marks in chosen]:
                part = METHODS[method].update(lessons, Library(start.name, {method: part}), sure)
    except CannotFitError as error:
        return str(error)
    return part
